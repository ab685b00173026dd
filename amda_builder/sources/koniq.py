"""KonIQ-10k: photos rated for technical quality."""

import pandas as pd

from amda_builder.sources.kind import COUNT, Kind, Reading
from amda_builder.sources.table import split_names
from amda_core.tables import to_numbers

LABEL_FILES = ["koniq10k_distributions_sets.csv", "koniq10k_scores_and_distributions.csv"]
VOTE_SCALE = (1, 5)


def read(reading: Reading) -> pd.DataFrame:
    file = reading.require(*LABEL_FILES)
    extras = {"c_total": COUNT, "SD": COUNT}
    table = reading.table(
        file, text=["image_name", "set"], numbers=reading.scales | extras, optional=["set", *extras]
    )
    if "overall" not in reading.source.labels and table["MOS"].max() <= VOTE_SCALE[1]:
        # In the second file MOS is the mean vote, and MOS_zscore is what the first calls MOS.
        if "MOS_zscore" in table:
            scale = reading.kind.scales["MOS_zscore"]
            table["MOS_zscore"] = to_numbers(table["MOS_zscore"], file, scale)
            reading.feeds["overall"] = {"MOS_zscore": scale}
        else:
            reading.feeds["overall"] = {"MOS": VOTE_SCALE}
    reading.spread_scale = VOTE_SCALE
    return reading.labels(table).assign(
        _name=table["image_name"],
        split=split_names(table["set"], file) if "set" in table else None,
        votes=table.get("c_total"),
        spread=table.get("SD"),
    )


KONIQ = Kind(
    name="koniq",
    read=read,
    scales={"MOS": (1, 100), "MOS_zscore": (1, 100)},
    labels={"overall": ["MOS"]},
    known_by=LABEL_FILES,
    label_folders=["metadata"],
    image_folders=["1024x768", "512x384", "224x224"],
    ids_from="koniq",
    credit="KonIQ-10k: Hosu, Lin, Sziranyi and Saupe, 2020",
    obtained_from="https://github.com/subpic/koniq",
)
