"""Training once per fold, to score every row by a model that has not seen it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from amda_core.folds import assign_folds
from amda_core.progress import log
from amda_core.ranks import srocc, within_source_srocc
from amda_model.card import CrossValidation
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.examples import Examples
from amda_model.training.photos import Photos
from amda_model.training.settings import Settings
from amda_model.training.trained import Trained

Fit = Callable[[Examples, Checkpoints], Trained]


def predict_fold(
    photos: Photos, held_out: np.ndarray, settings: Settings, fit: Fit, checkpoints: Checkpoints
) -> pd.DataFrame:
    """Train on all other rows, whatever their split, and score these on their source's scale."""
    others, rows = photos.rows[~held_out], photos.rows[held_out]
    examples = photos.examples(settings, others.assign(split="train"))
    trained = fit(examples, checkpoints.within(examples.digest()[:16]))
    features = examples.features_of(rows)
    scores = trained.scores(rows.index.to_numpy(), features)
    predictions = rows[["id", "source", *examples.labels]].copy()
    for label, column in zip(examples.labels, scores.T, strict=True):
        known = trained.source_scales.get(label, {})
        scale, offset = np.array([known.get(source, (1, 0)) for source in rows["source"]]).T
        predictions[f"predicted_{label}"] = (offset + scale * column).clip(0, 1)
    return predictions


def cross_validate(
    photos: Photos, k: int, settings: Settings, fit: Fit, checkpoints: Checkpoints
) -> tuple[CrossValidation, pd.DataFrame]:
    """Give the summary, and every row's fold, ratings and predictions."""
    folds = assign_folds(photos.rows, k, group_by=settings.group_by, seed=settings.seed)
    parts = []
    for fold in range(k):
        log.info(f"Fold {fold + 1} of {k}.")
        parts.append(
            predict_fold(photos, folds == fold, settings, fit, checkpoints).assign(fold=fold)
        )
    predictions = pd.concat(parts).sort_index()

    pooled: dict[str, list[float | None]] = {}
    within: dict[str, list[float | None]] = {}
    for _, rows in predictions.groupby("fold"):
        for label in predictions.columns.intersection(photos.labels):
            pair = rows[label], rows[f"predicted_{label}"]
            pooled.setdefault(label, []).append(srocc(*pair))
            within.setdefault(label, []).append(within_source_srocc(*pair, rows["source"]))
    summary = CrossValidation(
        folds=k,
        group_by=settings.group_by,
        srocc={label: _mean(values) for label, values in pooled.items()},
        fold_srocc=pooled,
        within_source_srocc={label: _mean(values) for label, values in within.items()},
    )
    return summary, predictions


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
