"""DPChallenge: Datta's list of 16,500 contest photos with their votes."""

import pandas as pd

from amda_builder.sources import datta
from amda_builder.sources.kind import Kind, Reading
from amda_builder.sources.votes import summarise_counts

LABEL_FILE = "dpchallenge_dataset.txt"
RATINGS = range(1, 11)
COUNTS = [f"votes for {rating}" for rating in RATINGS]


def read(reading: Reading) -> pd.DataFrame:
    table = datta.read_list(reading, LABEL_FILE, COUNTS)
    return reading.labels(table).assign(
        _name=table["id"],
        _file=datta.file_names(table, reading),
        votes=table["votes"],
        spread=summarise_counts(table[COUNTS], RATINGS)["spread"],
    )


DPCHALLENGE = Kind(
    name="dpchallenge",
    read=read,
    scales={"mean": (1, 10)},
    labels={"overall": ["mean"]},
    known_by=[LABEL_FILE],
    image_folders=["dpchallenge", "images"],
    ids_from="ava",  # AVA was drawn from the same site, and kept its ids
    credit="DPChallenge list: Datta et al.",
    obtained_from=datta.COPY,
)
