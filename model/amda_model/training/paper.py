"""The paper's later stages: one branch at a time, on the vectors of the frozen backbone."""

from typing import Any

import numpy as np

from amda_model.card import Epoch
from amda_model.framework import nn
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.examples import Examples, srocc_by_label
from amda_model.training.layers import OVERALL, Branch, forward
from amda_model.training.paper_backbone import Foundation, branch_dropout, random_views
from amda_model.training.paper_network import PaperHeads, RegressionObjective, Regressor
from amda_model.training.scaling import Scaling
from amda_model.training.stage import Batch, Stage, run_stage
from amda_model.training.trained import SCORING_BATCH, Trained


def train_paper(examples: Examples, foundation: Foundation, checkpoints: Checkpoints) -> Trained:
    heads = PaperHeads(examples, foundation.classes)
    history = list(foundation.history)
    for label in stage_order(examples):
        history += train_branch(heads, label, examples, foundation, checkpoints)

    trained = as_trained(heads, examples, foundation, history)
    valid = examples.valid
    if valid.any():
        scores = trained.scores(examples.positions[valid], examples.features[valid])
        trained.errors[valid] = scores - examples.ratings[valid]
    return trained


def as_trained(
    heads: PaperHeads, examples: Examples, foundation: Foundation, history: list[Epoch]
) -> Trained:
    vectors = None if foundation.graph is None else foundation.views[:, 0]
    errors = np.full_like(examples.ratings, np.nan)
    return Trained(
        heads, vectors, foundation.graph, history, errors, ~examples.valid, {}, foundation.backbone
    )


def stage_order(examples: Examples) -> list[str]:
    """The chosen order, then the user's own labels. `overall` reads them all, so it is last."""
    labels = dict.fromkeys([*examples.settings.order, *examples.labels])
    return sorted((label for label in labels if label in examples.labels), key=OVERALL.__eq__)


def train_branch(
    heads: PaperHeads,
    label: str,
    examples: Examples,
    foundation: Foundation,
    checkpoints: Checkpoints,
) -> list[Epoch]:
    """Train one label's branch. What it reads of the others is worked out once, beforehand."""
    views, branches = foundation.views, heads.branches
    features = Scaling.of(examples.features)(examples.features)
    context, teacher = np.repeat(features[:, None], views.shape[1], axis=1), None
    heads.update_parameters_name()
    if label == OVERALL:
        teacher = _units(heads.classes, examples, views)
        if units := [
            _units(branches.each[i].summary, examples, views) for i in branches.attributes
        ]:
            context = np.maximum(np.concatenate(units, axis=2), 0)
    branch = branches.each[examples.labels.index(label)]
    stage = _regression_stage(branch, label, examples, views, context, teacher)
    return run_stage(stage, examples.settings, checkpoints)


def _regression_stage(
    branch: Branch,
    label: str,
    examples: Examples,
    views: np.ndarray,
    context: np.ndarray,
    teacher: np.ndarray | None,
) -> Stage:
    settings, column = examples.settings, [examples.labels.index(label)]
    train, valid = examples.split([label])
    ratings = examples.ratings[:, column].astype(np.float32)
    weights = examples.weights[:, column].astype(np.float32)
    regressor = Regressor(branch)

    def batch(rows: np.ndarray, generator: np.random.Generator) -> Batch:
        view = random_views(views, len(rows), generator)
        vectors = views[examples.positions[rows], view]
        vectors = vectors * branch_dropout(len(rows), examples, generator)
        guide = () if teacher is None else (teacher[rows, view],)
        return vectors, context[rows, view], ratings[rows], weights[rows], *guide

    def upright(rows: np.ndarray) -> Batch:
        return views[examples.positions[rows], 0], context[rows, 0]

    def validate() -> dict[str, Any]:
        predicted = forward(regressor, upright, valid, min(len(valid), SCORING_BATCH))
        return {
            "valid_loss": np.average((predicted - ratings[valid]) ** 2, weights=weights[valid]),
            "valid_srocc": srocc_by_label([label], ratings[valid], predicted),
        }

    objective = RegressionObjective(branch, settings.soft_weight)
    return Stage(label, objective, train, settings.batch_size, settings.epochs, batch, validate)


def _units(summary: nn.Cell, examples: Examples, views: np.ndarray) -> np.ndarray:
    """A finished branch's ten units: examples x orientations x units."""
    count, orientations = len(examples), views.shape[1]

    def inputs(places: np.ndarray) -> Batch:
        return (views[examples.positions[places // orientations], places % orientations],)

    units = forward(summary, inputs, np.arange(count * orientations), SCORING_BATCH)
    return units.reshape(count, orientations, -1)
