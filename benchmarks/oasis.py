"""OASIS as a manifest, and the ridge regression that the presets are held to."""

import numpy as np
import pandas as pd

from amda_core.folds import draw
from amda_core.manifest import Manifest, ManifestInfo
from benchmarks.harness import DATA

COLUMNS = {"overall": "beauty", "valence": "valence", "arousal": "arousal"}


def oasis_manifest() -> Manifest:
    """Split about 8:1:1 with each theme kept whole."""
    table = pd.read_csv(DATA / "oasis" / "ratings.csv")
    ids, lots = "oasis/" + table["file"], draw(table["theme"], 0, "split")
    rows = pd.DataFrame(
        {
            "id": ids,
            "source": "oasis",
            "category": table["category"],
            "theme": table["theme"],
            "path": [str(DATA / "oasis" / "images" / name) for name in table["file"]],
            "split": np.select([lots < 0.8, lots < 0.9], ["train", "valid"], "test"),
            "group": ids,
            "error": None,
        }
        | {label: (table[column] - 1) / 6 for label, column in COLUMNS.items()}
    )
    return Manifest(rows, ManifestInfo(labels=list(COLUMNS)))
