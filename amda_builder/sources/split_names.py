"""The words that label files use for the splits."""

from pathlib import Path

import pandas as pd

from amda_core.columns import look_up
from amda_core.tables import cell_error, plain_name

SPLIT_WORDS = {
    "train": "train",
    "training": "train",
    "valid": "valid",
    "validation": "valid",
    "val": "valid",
    "dev": "valid",
    "test": "test",
    "testing": "test",
}


def split_names(cells: pd.Series, file: Path) -> pd.Series:
    words = {cell: SPLIT_WORDS.get(plain_name(cell)) for cell in cells.dropna().unique()}
    splits = look_up(cells, words)
    if (unknown := (splits.isna() & cells.notna()).to_numpy()).any():
        problem = "not a split. Write train, valid or test, or empty the cell to have one drawn."
        raise cell_error(cells, unknown.argmax(), file, problem)
    return splits
