"""PARA: photos with five aesthetic attributes, as means per image or as single votes."""

from pathlib import Path

import pandas as pd

from amda_builder.sources.kind import COUNT, Kind, Reading

SPLIT_FILES = {"train": "PARA-GiaaTrain.csv", "test": "PARA-GiaaTest.csv"}
VOTE_FILE = "PARA-Images.csv"
ASPECTS = ["aesthetic", "quality", "composition", "color", "dof", "light", "content"]
COUNTS = [f"aestheticScore_{half_steps / 2:.1f}" for half_steps in range(2, 11)]
SPREAD = "aestheticScore_std"
TEXT_COLUMNS = ["imageName", "sessionId", "semantic"]


def read(reading: Reading) -> pd.DataFrame:
    if not reading.files.find(*SPLIT_FILES.values()) and (file := reading.files.find(VOTE_FILE)):
        return _read_votes(reading, file)
    files = reading.require_each(list(SPLIT_FILES.values()))
    return pd.concat(
        _read_means(reading, file).assign(split=split)
        for split, file in zip(SPLIT_FILES, files, strict=True)
    )


def _read_means(reading: Reading, file: Path) -> pd.DataFrame:
    extras = dict.fromkeys([*COUNTS, SPREAD], COUNT)
    table = reading.table(
        file, text=TEXT_COLUMNS, numbers=reading.scales | extras, optional=["semantic", *extras]
    )
    votes = table.filter(COUNTS).sum(axis=1, min_count=len(COUNTS))
    return _rows(reading, table).assign(votes=votes, spread=table.get(SPREAD))


def _read_votes(reading: Reading, file: Path) -> pd.DataFrame:
    reading.row_per_vote = True
    reading.notes.append(f"{VOTE_FILE} has no split, so one is drawn. The two Giaa files have it.")
    single = {column.removesuffix("_mean"): column for column in reading.scales}
    numbers = {name: reading.scales[column] for name, column in single.items()}
    table = reading.table(file, text=TEXT_COLUMNS, numbers=numbers, optional=["semantic"])
    return _rows(reading, table.rename(columns=single))


def _rows(reading: Reading, table: pd.DataFrame) -> pd.DataFrame:
    return reading.labels(table).assign(
        _name=table["imageName"],
        _file=table["sessionId"] + "/" + table["imageName"],
        category=table.get("semantic"),
    )


PARA = Kind(
    name="para",
    read=read,
    scales={f"{aspect}Score_mean": (1, 5) for aspect in ASPECTS},
    labels={
        "overall": ["aestheticScore_mean"],
        "light": ["lightScore_mean"],
        "color": ["colorScore_mean"],
        "composition": ["compositionScore_mean"],
    },
    known_by=[*SPLIT_FILES.values(), VOTE_FILE],
    label_folders=["annotation"],
    image_folders=["imgs"],
    ids_from="para",
    credit="PARA: Yang et al., 2022",
    obtained_from="https://cv-datasets.institutecv.com/#/data-sets",
    terms="For research and learning only; no commercial use of the data or of results from it.",
)
