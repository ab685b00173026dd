"""From published weights to a backbone's graph."""

from pathlib import Path

import numpy as np

from amda_model.backbones import SIDE, Backbone
from amda_model.backbones.efficientnet import AllDepths, EfficientNetB0
from amda_model.onnx_export import export_graph


def build_graph(backbone: Backbone, weights: Path, precision: str, path: Path) -> None:
    cell = AllDepths(EfficientNetB0.pretrained(weights))
    export_graph(cell, {"pixels": np.zeros((1, SIDE, SIDE, 3), np.uint8)}, path)
