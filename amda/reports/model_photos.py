"""The photos that the model report shows."""

from collections.abc import Sequence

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
    note = "The lowest and the highest predicted, and photos at even steps between them."
    return Photos("From low to high", shelves, note)


def worst_misses(evaluations: Sequence[Evaluation]) -> Photos:
    shelves = []
    for evaluation in evaluations:
        for label in evaluation.metrics:
            worst = _misses(evaluation, label).abs().nlargest(SHOWN).index
            rows = evaluation.predictions.set_index("id", drop=False).loc[worst]
            facts = {label: "rated", f"predicted_{label}": "predicted"}
            title = f"{label}: {evaluation.name}" if len(evaluations) > 1 else label
            shelves.append(Shelf(cards(rows, facts), title))
    return Photos("The worst misses", shelves, "Where prediction and rating are furthest apart.")


def doubtful_ratings(evaluations: Sequence[Evaluation]) -> Photos:
    shelves = []
    for label in labels_of(evaluations):
        rows = _doubts(evaluations, label).nlargest(SHOWN, "doubt")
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


def _doubts(evaluations: Sequence[Evaluation], label: str) -> pd.DataFrame:
    """The rated rows, with the rating to be `expected` and the `doubt` in the one given.

    A model that misjudges a photo misses its other labels the same way, and so does a source that
    rates high or low. What is left of a miss after those two points to the rating itself.
    """
    judges = [one for one in evaluations if label in one.metrics]
    misses = pd.concat([_misses(one, label) for one in judges], axis=1).mean(axis=1)
    rows = pd.concat([one.predictions for one in judges]).drop_duplicates("id")
    rows = rows.set_index("id", drop=False).loc[misses.index]
    others = {other: _misses(judges[0], other) for other in judges[0].metrics if other != label}
    clues = pd.get_dummies(rows["source"]).join(pd.DataFrame(others).add_prefix("/")).astype(float)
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
