"""What Datta's two lists, of Photo.net and of DPChallenge, have in common."""

from pathlib import PurePosixPath

import pandas as pd

from amda_builder.sources.kind import COUNT, Reading
from amda_core.tables import TEXT

FIRST_COLUMNS = ["index", "id", "votes", "mean"]
NOT_KNOWN = "-1"
COPY = "https://github.com/overwindows/FaceNote (a copy of the list; no images)"


def read_list(reading: Reading, file_name: str, more_columns: list[str]) -> pd.DataFrame:
    numbers = dict.fromkeys(["index", "votes", *more_columns], COUNT) | reading.scales
    return reading.spaced(
        reading.require(file_name),
        [*FIRST_COLUMNS, *more_columns],
        numbers=numbers,
        missing=[NOT_KNOWN],
    )


def file_names(table: pd.DataFrame, reading: Reading) -> pd.Series:
    """Users name the images by id or by row. The two ranges overlap, so one way serves for all."""
    if not reading.needs.images:
        return table["id"]
    images = reading.images
    from_zero = images.find(pd.Series(["0"], dtype=TEXT)).count()
    by_row = (table["index"].astype(int) - from_zero).astype(TEXT)
    found = images.find(by_row).dropna()
    folders = {name.rpartition("/")[0] for name in found}
    beside = sum(name.rpartition("/")[0] in folders for name in images.paths if _is_number(name))
    # Images named by the other list's ids also fit some rows, but never most of their folder.
    if len(found) <= max(images.find(table["id"]).count(), beside / 2):
        return table["id"]
    reading.notes.append(f"Its images are named by row, counting from {1 - from_zero}.")
    return by_row


def _is_number(file: str) -> bool:
    return PurePosixPath(file).stem.isdecimal()
