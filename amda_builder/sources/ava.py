"""AVA: a histogram of votes for each of 255,000 photos from DPChallenge's contests."""

import pandas as pd

from amda_builder.sources.kind import COUNT, Kind, Reading
from amda_builder.sources.votes import summarise_counts
from amda_core.columns import is_among, look_up
from amda_core.tables import TEXT, read_text

LABEL_FILE, TEST_LIST, TAG_FILE = "AVA.txt", "generic_test.jpgl", "tags.txt"
RATINGS = range(1, 11)
COUNTS = [f"votes for {rating}" for rating in RATINGS]
COLUMNS = ["index", "image id", *COUNTS, "first tag", "second tag", "challenge"]


def read(reading: Reading) -> pd.DataFrame:
    numbers = dict.fromkeys(["index", *COUNTS], COUNT)
    table = reading.spaced(reading.require(LABEL_FILE), COLUMNS, numbers=numbers)
    votes = summarise_counts(table[COUNTS], RATINGS)
    return reading.labels(votes).assign(
        _name=table["image id"],
        votes=votes["votes"],
        spread=votes["spread"],
        split=_splits(table["image id"], reading),
        category=_tag_names(table["first tag"], reading),
    )


def _splits(ids: pd.Series, reading: Reading) -> pd.Series | None:
    if not (file := reading.files.find(TEST_LIST)):
        reading.notes.append(f"{TEST_LIST} is missing, so the splits are drawn.")
        return None
    # The published training lists are small samples; papers train on all but the test list.
    in_test = is_among(ids, reading.spaced(file, ["image id"])["image id"])
    return pd.Series(pd.array(["train", "test"], dtype=TEXT).take(in_test.astype(int)), ids.index)


def _tag_names(tags: pd.Series, reading: Reading) -> pd.Series | None:
    if not (file := reading.files.find(TAG_FILE)):
        return None
    lines = [line.split(None, 1) for line in read_text(reading.record(file)).splitlines()]
    return look_up(tags, {line[0]: line[1].strip() for line in lines if len(line) == 2})


AVA = Kind(
    name="ava",
    read=read,
    scales={"mean": (1, 10)},
    labels={"overall": ["mean"]},
    known_by=[LABEL_FILE, TEST_LIST],
    label_folders=["ava_dataset"],
    image_folders=["images", "image"],
    ids_from="ava",
    credit="AVA: Murray, Marchesotti and Perronnin, 2012",
    obtained_from="https://github.com/imfing/ava_downloader",
)
