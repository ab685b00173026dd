"""What Datta's two lists, of Photo.net and of DPChallenge, have in common."""

import pandas as pd

from amda_builder.sources.kind import COUNT, Reading

FIRST_COLUMNS = ["index", "id", "votes", "mean"]
NOT_KNOWN = "-1"
COPY = "https://github.com/overwindows/FaceNote (a copy of the list; no images)"


def read_list(reading: Reading, file_name: str, more_columns: list[str]) -> pd.DataFrame:
    numbers = dict.fromkeys(["votes", *more_columns], COUNT) | reading.scales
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
    return max(table["id"], table["index"], key=lambda names: reading.images.find(names).count())
