"""PCCD: a professional's critique of each photo, with seven ratings."""

from pathlib import Path

import pandas as pd

from amda_builder.sources.kind import Kind, Reading

LABEL_FILES = ["raw.json", "guru.json"]
THIRD_PARTY_FILES = "guru_*.json"  # a split of somebody's own, which is not taken over
# In the order of the list `score`. The keys of these names hold the comments.
ASPECTS = [
    "general_impression",
    "subject_of_photo",
    "composition",
    "use_of_camera",
    "depth_of_field",
    "color_lighting",
    "focus",
]
CELLS = {aspect: f"score[{position}]" for position, aspect in enumerate(ASPECTS)}


def read(reading: Reading) -> pd.DataFrame:
    parts = [] if reading.files.find(*LABEL_FILES) else reading.files.find_all(THIRD_PARTY_FILES)
    files = parts if parts and reading.source.path.is_dir() else [reading.require(*LABEL_FILES)]
    return pd.concat(_read_file(reading, file) for file in files)


def _read_file(reading: Reading, file: Path) -> pd.DataFrame:
    table = reading.table(
        file,
        text=["title", "category"],
        numbers={CELLS.get(column, column): scale for column, scale in reading.scales.items()},
        optional=["category"],
        missing=["N"],
    )
    ratings = pd.DataFrame({column: table[CELLS.get(column, column)] for column in reading.scales})
    return reading.labels(ratings).assign(_name=table["title"], category=table.get("category"))


PCCD = Kind(
    name="pccd",
    read=read,
    scales=dict.fromkeys(["overall", *ASPECTS], (1, 10)),
    labels={
        "overall": ["overall"],
        "light": ["color_lighting"],
        "color": ["color_lighting"],
        "composition": ["composition"],
    },
    known_by=[*LABEL_FILES, THIRD_PARTY_FILES],
    image_folders=["full", "images"],
    ids_from="pccd",
    credit="PCCD: Chang, Lu and Chen, 2017",
    obtained_from="https://github.com/ivclab/DeepPhotoCritic-ICCV17",
)
