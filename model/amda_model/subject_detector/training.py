"""Fitting the detector's head to masks."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from amda_core.progress import log, progress
from amda_model.backbones.efficientnet import EfficientNetB0
from amda_model.devices import open_session
from amda_model.framework import ms, nn, ops
from amda_model.onnx_export import export_graph
from amda_model.subject_detector.examples import read_example, varied
from amda_model.subject_detector.network import CHANNELS, GRID, MAP_SIDE, Detector, Head, Trunk
from feature_extractors.images.photo import Photo
from feature_extractors.measures.subject import INPUT_SIDE

BATCH = 32
LEARNING_RATE = 5e-3
WEIGHT_DECAY = 0.3
CENTROID_WEIGHT = 4.0  # of the centroid's error, beside the cross-entropy of the cells
EXAMPLE_INPUT = {"pixels": np.zeros((1, INPUT_SIDE, INPUT_SIDE, 3), np.uint8)}


class Loss(nn.Cell):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head, self.cross_entropy = head, nn.BCEWithLogitsLoss()
        cells = (np.indices((MAP_SIDE, MAP_SIDE)).reshape(2, -1).T + 0.5) / MAP_SIDE
        self.positions = ms.Tensor(cells, ms.float32)

    def construct(self, maps: ms.Tensor, masks: ms.Tensor) -> ms.Tensor:
        logits = self.head(maps)
        miss = self.centroids(ops.sigmoid(logits)) - self.centroids(masks)
        distance = ops.sqrt((miss * miss).sum(1) + 1e-8)
        return self.cross_entropy(logits, masks) + CENTROID_WEIGHT * distance.mean()

    def centroids(self, weights: ms.Tensor) -> ms.Tensor:
        weights = ops.reshape(weights, (-1, MAP_SIDE * MAP_SIDE)) + 1e-6
        return ops.matmul(weights, self.positions) / weights.sum(1, keepdims=True)


def train_detector(photos: Sequence[Path], out: Path, *, copies: int, epochs: int) -> None:
    """Train on this many copies of each photo, and write the whole detector as ONNX."""
    ms.set_seed(0)
    random = np.random.default_rng(0)
    trunk = Trunk(EfficientNetB0.pretrained())
    head = _fit(*_maps_and_masks(trunk, photos, copies, random), epochs, random)
    export_graph(Detector(trunk, head).set_train(False), EXAMPLE_INPUT, out, outputs=["subject"])


def _maps_and_masks(
    trunk: Trunk, photos: Sequence[Path], copies: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        export_graph(trunk, EXAMPLE_INPUT, graph := Path(folder, "trunk.onnx"))
        session = open_session(graph)
    maps = np.empty((len(photos) * copies, CHANNELS, GRID, GRID), np.float16)
    masks = np.empty((len(maps), MAP_SIDE, MAP_SIDE), np.float32)
    with progress("Varying the photos", len(photos)) as advance:
        for number, photo in enumerate(photos):
            example = read_example(photo)
            for row in range(number * copies, (number + 1) * copies):
                pixels, mask = varied(example, random)
                small = Photo(pixels).resized(INPUT_SIDE, INPUT_SIDE)
                maps[row] = session.run(None, {"pixels": small[None]})[0][0]
                masks[row] = cv2.resize(mask, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
            advance(1)
    return maps, masks


def _fit(maps: np.ndarray, masks: np.ndarray, epochs: int, random: np.random.Generator) -> Head:
    head, batches = Head(), len(maps) // BATCH
    rates = np.interp(np.linspace(0, 1, epochs * batches), (0, 0.15, 1), (0, LEARNING_RATE, 0))
    optimizer = nn.AdamWeightDecay(
        head.trainable_params(), rates.tolist(), weight_decay=WEIGHT_DECAY
    )
    step = nn.TrainOneStepCell(Loss(head), optimizer).set_train()
    for epoch in range(epochs):
        order = random.permutation(len(maps))[: batches * BATCH].reshape(batches, BATCH)
        losses = [
            float(step(ms.Tensor(maps[rows].astype(np.float32)), ms.Tensor(masks[rows])))
            for rows in order
        ]
        log.info(f"Epoch {epoch + 1} of {epochs}: loss {np.mean(losses):.4f}")
    return head
