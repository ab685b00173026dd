"""From published weights to a backbone's graph."""

from pathlib import Path

import numpy as np

from amda_model.backbones import B0, SIDE, Backbone
from amda_model.backbones.efficientnet import AllDepths, EfficientNetB0
from amda_model.backbones.vit import VisionTransformer
from amda_model.framework import onnx
from amda_model.onnx_export import export_graph
from amda_model.quantize import quantize_dense_layers


def build_graph(backbone: Backbone, weights: Path, precision: str, path: Path) -> None:
    if backbone == B0:
        cell = AllDepths(EfficientNetB0.pretrained(weights))
    else:
        cell = VisionTransformer.pretrained(backbone, weights)
    export_graph(cell, {"pixels": np.zeros((1, SIDE, SIDE, 3), np.uint8)}, path)
    if precision == "int8":
        onnx.save(quantize_dense_layers(onnx.load(path)), path)
