"""Judging a model, or any other tool's scores, against the ratings of a manifest."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from amda_model.card import ModelCard


@dataclass(frozen=True)
class Evaluation:
    name: str
    card: ModelCard | None  # None where amda did not train the scorer
    predictions: pd.DataFrame  # the rows judged, with `<label>` and `predicted_<label>`
    metrics: dict[str, dict[str, Any]]  # by label
    left_out: dict[str, int]  # reason -> rows of the split that were not judged
