"""Training the presets `fast` and `best`.

The paths learn from the train and valid rows alike, and the network above them is fed each row's
held-out estimates. It thus trains on errors like those on new photos, and a valid row can check
it although the paths have used that row.
"""

from typing import Any

import numpy as np

from amda_model.graphs import Graph
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.closed_form import ClosedForm
from amda_model.training.examples import CLASSES, Examples, classes_of, srocc_by_label
from amda_model.training.frozen_network import FrozenHeads, Objective
from amda_model.training.layers import forward
from amda_model.training.stage import Batch, Stage, dropout_mask, random_for, run_stage
from amda_model.training.trained import Trained

STAGE = "branches"
CHECK_BATCH = 1024
ENOUGH_TO_CALIBRATE = 500  # 90% of this many valid ratings is right to about a point and a half


def train_frozen(
    examples: Examples, vectors: np.ndarray | None, graph: Graph | None, checkpoints: Checkpoints
) -> Trained:
    settings = examples.settings
    start = ClosedForm(examples, vectors)
    heads = FrozenHeads(start, random_for(settings.seed, "weights"))
    heads.update_parameters_name()
    train, valid = examples.split(examples.labels)
    targets = np.nan_to_num(start.targets).astype(np.float32)
    weights, estimates = examples.weights.astype(np.float32), start.estimates.astype(np.float32)
    classes = classes_of(start.ratings[:, heads.multitask.branches.overall or 0])

    def inputs(rows: np.ndarray) -> Batch:
        return start.components[rows], start.features[rows], estimates[rows]

    def batch(rows: np.ndarray, generator: np.random.Generator) -> Batch:
        components, *others = inputs(rows)
        components *= dropout_mask(components.shape, settings.dropout, generator)
        sources = examples.sources[rows]
        same_source = (sources[:, None] == sources) * (1 - np.eye(len(rows), dtype=np.float32))
        one_hot = np.eye(CLASSES, dtype=np.float32)[classes[rows]]
        return components, *others, targets[rows], weights[rows], same_source, one_hot

    def predict(rows: np.ndarray) -> np.ndarray:
        return forward(heads.multitask, inputs, rows, CHECK_BATCH)

    def validate() -> dict[str, Any]:
        predicted = predict(valid)
        return {
            "valid_loss": np.average((predicted - targets[valid]) ** 2, weights=weights[valid]),
            "valid_srocc": srocc_by_label(examples.labels, start.ratings[valid], predicted),
        }

    objective = Objective(heads.multitask, settings)
    stage = Stage(STAGE, objective, train, settings.batch_size, settings.epochs, batch, validate)
    history = run_stage(stage, settings, checkpoints)

    scores = (predict(np.arange(len(examples))) * start.spreads + start.means).clip(0, 1)
    too_few = examples.rated[examples.valid].sum(0) < ENOUGH_TO_CALIBRATE
    errors = np.where(examples.valid[:, None] | too_few, scores - start.ratings, np.nan)
    learnt = np.ones(len(examples), bool)
    return Trained(heads, vectors, graph, history, errors, learnt, start.source_scales)
