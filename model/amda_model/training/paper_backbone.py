"""The paper's first stage, which trains the backbone and the class branch, and what it leaves."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
import pandas as pd
import scipy.special

from amda_core.progress import progress
from amda_model.backbones import SIDE
from amda_model.backbones.efficientnet import LAST_CHANNELS, EfficientNetB0
from amda_model.card import BACKBONE_FILE, NO_BACKBONE, Epoch
from amda_model.embedding import Embedding, backbone_pixels
from amda_model.framework import nn
from amda_model.graphs import Graph
from amda_model.onnx_export import export_graph
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.examples import CLASSES, Examples, classes_of, srocc_by_label
from amda_model.training.layers import OVERALL, forward
from amda_model.training.paper_network import Classifier, ClassObjective, Pooled, summary
from amda_model.training.photos import Photos
from amda_model.training.resources import Resources
from amda_model.training.ridge import chunks
from amda_model.training.scaling import Scaling
from amda_model.training.stage import Batch, Stage, dropout_mask, random_for, run_stage
from amda_model.vector_file import on_disk
from feature_extractors.images.loader import load

STAGE = "classes"
EMBEDDING_BATCH = 64

# Gives the inputs of the photos at these positions: at random mirrored, if it has a generator.
Inputs = Callable[[np.ndarray, np.random.Generator | None], np.ndarray]


@dataclass(frozen=True)
class Foundation:
    """What the later stages build on and leave unchanged."""

    backbone: Pooled | None
    graph: Graph | None
    views: np.ndarray  # photos x orientations x vector; the standard features without a backbone
    classes: nn.Cell | None
    history: list[Epoch]


def lay_foundation(
    photos: Photos, examples: Examples, resources: Resources, checkpoints: Checkpoints
) -> Foundation:
    settings = examples.settings
    has_classes = OVERALL in examples.labels
    classes = summary(examples, random_for(settings.seed, STAGE)) if has_classes else None
    backbone, graph, history = None, None, []
    if settings.backbone == NO_BACKBONE:
        rows = photos.rows.reindex(range(photos.rows.index.max() + 1))
        features = examples.features_of(rows)
        views = Scaling.of(examples.features)(features)[:, None]
    else:
        backbone = Pooled(EfficientNetB0.pretrained(resources.backbone_weights))
        pixels = pixel_reader(photos.rows["path"], resources.jobs)
        if has_classes and settings.backbone_epochs:
            stage = class_stage(Classifier(backbone, classes), pixels, examples)
            history = run_stage(stage, settings, checkpoints)
        file = checkpoints.folder / BACKBONE_FILE
        export_graph(backbone, {"pixels": np.zeros((1, SIDE, SIDE, 3), np.uint8)}, file)
        graph = Graph.at(file)
        views = _embed_both_ways(photos, pixels, graph, resources)
    if has_classes and not history:
        stage = class_stage(Classifier(None, classes), view_reader(views), examples)
        history = run_stage(stage, settings, checkpoints)
    return Foundation(backbone, graph, views, classes, history)


def class_stage(classifier: Classifier, inputs: Inputs, examples: Examples) -> Stage:
    settings, column = examples.settings, examples.labels.index(OVERALL)
    train, valid = examples.split([OVERALL])
    classes = classes_of(examples.ratings[:, column])
    weights = examples.weights[:, [column]].astype(np.float32)
    size = min(settings.backbone_batch_size, len(train))

    def undropped(rows: np.ndarray) -> Batch:
        return inputs(examples.positions[rows], None), np.ones((len(rows), 1), np.float32)

    def batch(rows: np.ndarray, generator: np.random.Generator) -> Batch:
        one_hot = np.eye(CLASSES, dtype=np.float32)[classes[rows]]
        dropout = branch_dropout(len(rows), examples, generator)
        return inputs(examples.positions[rows], generator), dropout, one_hot, weights[rows]

    def validate() -> dict[str, Any]:
        logits = forward(classifier, undropped, valid, min(size, len(valid)))
        logs = scipy.special.log_softmax(logits, axis=1)
        losses = -logs[np.arange(len(valid)), classes[valid]]
        mean_class = np.exp(logs) @ np.arange(CLASSES)[:, None]
        return {
            "valid_loss": np.average(losses, weights=weights[valid, 0]),
            "valid_accuracy": np.mean(logits.argmax(1) == classes[valid]),
            "valid_srocc": srocc_by_label(
                [OVERALL], examples.ratings[valid][:, [column]], mean_class
            ),
        }

    epochs = settings.epochs if classifier.backbone is None else settings.backbone_epochs
    classifier.update_parameters_name()
    return Stage(STAGE, ClassObjective(classifier), train, size, epochs, batch, validate)


def branch_dropout(count: int, examples: Examples, generator: np.random.Generator) -> np.ndarray:
    """A mask for vectors. It spares their first half, which only feeds ECA's gate."""
    rate = examples.settings.dropout
    if examples.settings.backbone == NO_BACKBONE:
        return dropout_mask((count, len(examples.feature_columns)), rate, generator)
    mask = dropout_mask((count, LAST_CHANNELS), rate, generator)
    return np.hstack([np.ones_like(mask), mask])


def view_reader(views: np.ndarray) -> Inputs:
    def read(positions: np.ndarray, generator: np.random.Generator | None) -> np.ndarray:
        return np.asarray(views[positions, random_views(views, len(positions), generator)])

    return read


def random_views(
    views: np.ndarray, count: int, generator: np.random.Generator | None
) -> np.ndarray:
    return generator.integers(views.shape[1], size=count) if generator else np.zeros(count, int)


def pixel_reader(paths: pd.Series, jobs: int | None) -> Inputs:
    """Photos are decoded anew for each batch, so that memory does not grow with their number."""

    def read(positions: np.ndarray, generator: np.random.Generator | None) -> np.ndarray:
        with ThreadPoolExecutor(jobs or joblib.cpu_count()) as pool:
            batch = np.stack(
                list(pool.map(lambda p: backbone_pixels(load(p)), paths.loc[positions]))
            )
        if generator is not None:
            mirrored = generator.random(len(batch)) < 0.5
            batch[mirrored] = batch[mirrored, :, ::-1]
        return batch

    return read


def _embed_both_ways(
    photos: Photos, pixels: Inputs, graph: Graph, resources: Resources
) -> np.ndarray:
    """With the mirrored photo's vector too, the later stages keep the paper's augmentation."""
    positions = photos.rows.index.to_numpy()
    embedding = Embedding(graph, resources.device, threads=resources.jobs or joblib.cpu_count())

    def views() -> Iterator[tuple[int, np.ndarray]]:
        with progress("Embedding", len(positions)) as advance:
            for part in chunks(positions, EMBEDDING_BATCH):
                batch = pixels(part, None)
                both = [embedding.network(pixels=way) for way in (batch, batch[:, :, ::-1].copy())]
                yield from zip(part, np.stack(both, axis=1), strict=True)
                advance(len(part))

    return on_disk(views(), positions.max() + 1)
