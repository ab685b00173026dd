"""KonIQ-10k: photos rated for technical quality."""

import pandas as pd

from amda_builder.sources.kind import COUNT, Kind, Reading
from amda_builder.sources.split_names import split_names
from amda_core.tables import to_numbers

LABEL_FILES = ["koniq10k_distributions_sets.csv", "koniq10k_scores_and_distributions.csv"]
MOS_SCALE, VOTE_SCALE = (1, 100), (1, 5)


def read(reading: Reading) -> pd.DataFrame:
    file = reading.require(*LABEL_FILES)
    extras = {"c_total": COUNT, "SD": COUNT}
    table = reading.table(
        file, text=["image_name", "set"], numbers=reading.scales | extras, optional=["set", *extras]
    )
    if reading.feeds.get("overall") == {"MOS": MOS_SCALE} and table["MOS"].max() <= VOTE_SCALE[1]:
        # In the second file MOS is the mean vote, and MOS_zscore is what the first calls MOS.
        if "MOS_zscore" in table:
            table["MOS_zscore"] = to_numbers(table["MOS_zscore"], file, MOS_SCALE)
            reading.feeds["overall"] = {"MOS_zscore": MOS_SCALE}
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
    scales={"MOS": MOS_SCALE, "MOS_zscore": MOS_SCALE},
    labels={"overall": ["MOS"]},
    known_by=LABEL_FILES,
    label_folders=["metadata"],
    image_folders=["1024x768", "512x384", "224x224"],
    ids_from="koniq",
    credit="KonIQ-10k: Hosu, Lin, Sziranyi and Saupe, 2020",
    obtained_from="https://github.com/subpic/koniq",
)
