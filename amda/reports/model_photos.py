"""The photos that the model report shows."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
import pandas as pd

from amda.reports.blocks import Photos, Shelf, cards
from amda.reports.model_tables import labels_of
from amda_model.evaluation import Evaluation

STRIP_LENGTH = 6
SHOWN = 6  # for each label
LEAST_ROWS_PER_CLUE = 10


def low_to_high(evaluations: Sequence[Evaluation]) -> Photos:
    """As in the paper's Figure 9."""
    shelves = []
    for evaluation in evaluations:
        scores = {f"predicted_{label}": label for label in evaluation.metrics}
        leading = next(iter(scores))
        ordered = evaluation.predictions.dropna(subset=leading).sort_values(leading, kind="stable")
        steps = np.linspace(0, len(ordered) - 1, min(STRIP_LENGTH, len(ordered))).round()
        title = evaluation.name if len(evaluations) > 1 else ""
        shelves.append(Shelf(cards(ordered.iloc[steps.astype(int)], scores), title))
    note = "The lowest, the highest, and photos at even steps between them."
    return Photos("Predicted scores, from low to high", shelves, note)


def worst_misses(evaluation: Evaluation) -> Photos:
    rows = evaluation.predictions.set_index("id", drop=False)
    shelves = []
    for label in evaluation.metrics:
        worst = rows.loc[_misses(evaluation, label).abs().nlargest(SHOWN).index]
        facts = {label: "rated", f"predicted_{label}": "predicted"}
        shelves.append(Shelf(cards(worst, facts), label))
    return Photos("The worst misses", shelves, f"{evaluation.name} is furthest off on these.")


def doubtful_ratings(evaluations: Sequence[Evaluation]) -> Photos:
    shelves = []
    for label in labels_of(evaluations):
        judges = (one for one in evaluations if label in one.metrics)
        _, best = max(
            ((one.metrics[label]["srocc"] or 0, one) for one in judges), key=itemgetter(0)
        )
        rows = _doubts(best, label).nlargest(SHOWN, "doubt")
        facts = {label: "rated", "expected": "expected", "votes": "votes"}
        shelves.append(Shelf(cards(rows, facts), label))
    note = (
        "Ratings furthest from what the predictions and the photo's other ratings lead one to "
        "expect, the more so with few votes. They are candidates to look at, not proven faults."
    )
    return Photos("The ratings most likely to be wrong", shelves, note)


def _misses(evaluation: Evaluation, label: str) -> pd.Series:
    """Rating minus prediction, by id."""
    rows = evaluation.predictions.set_index("id")[[label, f"predicted_{label}"]].dropna()
    rated, predicted = rows.to_numpy(float).T
    if evaluation.metrics[label]["mse"] is None:  # On a scale of its own, only the order counts.
        predicted = np.sort(rated)[predicted.argsort(kind="stable").argsort()]
    return pd.Series(rated - predicted, rows.index)


def _doubts(evaluation: Evaluation, label: str) -> pd.DataFrame:
    """The rated rows, with the rating to be `expected` and the `doubt` in the one given.

    A model that misjudges a photo misses its other labels the same way, and so does a source that
    rates high or low. What is left of a miss after those two points to the rating itself.
    """
    misses = _misses(evaluation, label)
    rows = evaluation.predictions.set_index("id", drop=False).loc[misses.index]
    others = [_misses(evaluation, other) for other in evaluation.metrics if other != label]
    clues = pd.concat([pd.get_dummies(rows["source"], dtype=float), *others], axis=1).loc[
        rows.index
    ]
    if len(clues) >= LEAST_ROWS_PER_CLUE * clues.shape[1]:
        known = clues.fillna(0).to_numpy()
        misses = misses - known @ np.linalg.lstsq(known, misses.to_numpy(), rcond=None)[0]

    votes = pd.Series(rows.get("votes"), rows.index, dtype=float)
    noise_share = (1 / (1 + votes / votes.median())).fillna(0.5)
    return rows.assign(
        expected=(rows[label] - misses).clip(0, 1),
        doubt=misses.abs() * noise_share,
        votes=votes.round().astype("Int64"),
    )
