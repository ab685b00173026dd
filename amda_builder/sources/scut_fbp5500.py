"""SCUT-FBP5500: portraits rated for facial beauty by 60 people."""

from pathlib import Path

import pandas as pd

from amda_builder.sources.kind import Kind, Reading
from amda_core.columns import look_up

LABEL_FILE, VOTE_FILE = "All_labels.txt", "All_Ratings.xlsx"
# The published 60:40 split, or else the first of the five published folds.
SPLIT_FILES = [("train.txt", "test.txt"), ("train_1.txt", "test_1.txt")]
GITHUB_PREFIXES = {"fty": "AF", "mty": "AM", "ftw": "CF", "mtw": "CM"}
RATERS = 60


def read(reading: Reading) -> pd.DataFrame:
    listed = _read_split(reading)
    if reading.source.path.is_file() or reading.files.find(LABEL_FILE, VOTE_FILE) or listed is None:
        rows = _read_labels(reading)
        if listed is not None:
            rows["split"] = look_up(rows["_name"], listed.set_index("_name")["split"])
        return rows
    return listed


def _read_labels(reading: Reading) -> pd.DataFrame:
    file = reading.require(LABEL_FILE, VOTE_FILE)
    if file.suffix.lower() != ".xlsx":
        return _read_list(reading, file)
    reading.row_per_vote = True
    votes = reading.table(file, text=["Filename"], numbers=reading.scales, lenient=True)
    return reading.labels(votes).assign(_name=_usual_names(votes["Filename"]))


def _read_split(reading: Reading) -> pd.DataFrame | None:
    for train, test in SPLIT_FILES:
        if reading.files.find(train, test):
            train_file, test_file = reading.require_each([train, test])
            # The test list first: a name in both is looked up there.
            return pd.concat(
                _read_list(reading, file).assign(split=split)
                for split, file in {"test": test_file, "train": train_file}.items()
            )
    return None


def _read_list(reading: Reading, file: Path) -> pd.DataFrame:
    table = reading.spaced(file, ["name", "Rating"], numbers=reading.scales)
    return reading.labels(table).assign(_name=_usual_names(table["name"]), votes=RATERS)


def _usual_names(names: pd.Series) -> pd.Series:
    for prefix, usual in GITHUB_PREFIXES.items():
        names = names.str.replace(f"^{prefix}", usual, regex=True)
    return names


SCUT_FBP5500 = Kind(
    name="scut-fbp5500",
    read=read,
    scales={"Rating": (1, 5)},
    labels={"overall": ["Rating"]},
    known_by=[LABEL_FILE, VOTE_FILE, "1/train_1.txt", "cross_validation_1/train_1.txt"],
    label_folders=["train_test_files"],
    image_folders=["Images"],
    ids_from="scut-fbp5500",
    credit="SCUT-FBP5500: Liang, Lin, Jin, Xie and Li, 2018",
    terms="For non-commercial research only.",
    obtained_from="https://github.com/HCIILAB/SCUT-FBP5500-Database-Release",
)
