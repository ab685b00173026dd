"""Photo.net: Datta's list of 20,000 photos with their mean rating."""

import numpy as np
import pandas as pd

from amda_builder.sources import datta
from amda_builder.sources.kind import Kind, Reading

LABEL_FILE = "photonet_dataset.txt"
# The counts often disagree with the mean, which is the column to trust.
MORE_COLUMNS = ["variance", *(f"votes for {rating}" for rating in range(1, 8))]


def read(reading: Reading) -> pd.DataFrame:
    table = datta.read_list(reading, LABEL_FILE, MORE_COLUMNS)
    return reading.labels(table).assign(
        _name=table["id"],
        _file=datta.file_names(table, reading),
        votes=table["votes"],
        spread=np.sqrt(table["variance"]),
    )


PHOTONET = Kind(
    name="photonet",
    read=read,
    scales={"mean": (1, 7)},
    labels={"overall": ["mean"]},
    known_by=[LABEL_FILE],
    image_folders=["photonet", "images"],
    ids_from="photonet",
    credit="Photo.net list: Datta et al.",
    obtained_from=datta.COPY,
)
