"""EVA: about 30 votes on each of 4,070 photos from AVA, a row per vote."""

import pandas as pd

from amda_builder.sources.kind import Kind, Reading
from amda_core.columns import is_among, look_up
from amda_core.progress import counted

FILTERED_VOTES, ALL_VOTES = "votes_filtered.csv", "votes.csv"
CATEGORY_FILE = "image_content_category.csv"
CATEGORIES = {
    "1": "animals",
    "2": "architecture and city",
    "3": "people",
    "4": "nature and rural",
    "5": "still life",
    "6": "other",
}


def read(reading: Reading) -> pd.DataFrame:
    file = reading.require(FILTERED_VOTES, ALL_VOTES)
    unfiltered = file.name.lower() == ALL_VOTES
    if unfiltered:
        reading.notes.append(f"These votes are unfiltered. Its authors advise {FILTERED_VOTES}.")
    # The unfiltered file ends each row with a browser's name, which may hold the separator.
    votes = reading.table(file, text=["image_id"], numbers=reading.scales, lenient=unfiltered)
    reading.row_per_vote = True

    names = _without_point(votes["image_id"])
    categories = read_categories(reading)
    if unrated := (~is_among(categories.index.to_series(), names)).sum():
        reading.notes.append(
            f"No votes, and so no row, for {counted(unrated, 'photo')} of {CATEGORY_FILE}."
        )
    return reading.labels(votes).assign(_name=names, category=look_up(names, categories))


def read_categories(reading: Reading) -> pd.Series:
    if not (file := reading.files.find(CATEGORY_FILE)):
        return pd.Series(dtype=object)
    table = reading.table(file, text=["image_id", "sort"]).drop_duplicates("image_id")
    return _without_point(table["sort"]).map(CATEGORIES).set_axis(_without_point(table["image_id"]))


def _without_point(whole_numbers: pd.Series) -> pd.Series:
    return whole_numbers.str.removesuffix(".0")


EVA = Kind(
    name="eva",
    read=read,
    scales={"score": (0, 10)}
    | dict.fromkeys(["visual", "composition", "quality", "semantic", "difficulty"], (1, 4)),
    # `visual` is one question on light and colour together.
    labels={
        "overall": ["score"],
        "light": ["visual"],
        "color": ["visual"],
        "composition": ["composition"],
    },
    known_by=[FILTERED_VOTES, ALL_VOTES, CATEGORY_FILE],
    label_folders=["data"],
    image_folders=["EVA_together", "EVA_category", "images"],
    ids_from="ava",
    credit="EVA: Kang, Valenzise and Dufaux, 2020",
    obtained_from="https://github.com/kang-gnak/eva-dataset",
)
