"""One vision transformer (Dosovitskiy et al. 2021) for the weights of SigLIP2 and of DINOv2."""

import math
import re
from dataclasses import dataclass

import cv2
import numpy as np

from amda_core.files import StrPath
from amda_model.backbones import DINOV2, SIDE, SIGLIP2, Backbone
from amda_model.backbones.normalize import Normalize
from amda_model.backbones.transformer import (
    Activation,
    AttentionPool,
    Block,
    Gelu,
    GeluByTanh,
    LayerNorm,
    blank,
    for_each_photo,
)
from amda_model.backbones.weights import read_weights, weights_file
from amda_model.framework import ms, nn, ops

BLOCKS = 12
POOLED_EVERY = 3


@dataclass(frozen=True)
class Variant:
    width: int
    patch: int
    activation: Activation
    class_token: bool  # sums up the photo; without one, attention pooling does
    layer_scale: bool
    stored_positions: tuple[int, ...]  # their shape in the published file
    prefix: str  # of every name in that file
    renames: dict[str, str]  # from our parameters' names to that file's, as regular expressions
    unused: tuple[str, ...]


VARIANTS = {
    SIGLIP2: Variant(
        width=768,
        patch=16,
        activation=GeluByTanh,
        class_token=False,
        layer_scale=False,
        stored_positions=(196, 768),
        prefix="vision_model.",
        renames={
            r"^patches": "embeddings.patch_embedding",
            r"^positions": "embeddings.position_embedding.weight",
            r"^blocks": "encoder.layers",
            r"\.norm(\d)": r".layer_norm\1",
            r"(\d)\.(q|k|v)(uery|ey|alue)": r"\1.self_attn.\2_proj",
            r"(\d)\.output": r"\1.self_attn.out_proj",
            r"^norm": "post_layernorm",
            r"query_key_value\.": "attention.in_proj_",
            r"^head\.output": "head.attention.out_proj",
        },
        unused=("text_model.", "logit_"),
    ),
    DINOV2: Variant(
        width=384,
        patch=14,
        activation=Gelu,
        class_token=True,
        layer_scale=True,
        stored_positions=(1, 1 + 37 * 37, 384),
        prefix="",
        renames={
            r"^patches": "embeddings.patch_embeddings.projection",
            r"^positions": "embeddings.position_embeddings",
            r"^class_token": "embeddings.cls_token",
            r"^blocks": "encoder.layer",
            r"(query|key|value)": r"attention.attention.\1",
            r"output": "attention.output.dense",
            r"scale(\d)": r"layer_scale\1.lambda1",
            r"^norm": "layernorm",
        },
        unused=("mask_token",),
    ),
}


class VisionTransformer(nn.Cell):
    """From 8-bit pixels to the mean token after every third block, then the model's own summary."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        variant = VARIANTS[backbone]
        width, patch = variant.width, variant.patch
        self.width = width
        self.grid = SIDE // patch
        self.tokens = self.grid**2 + variant.class_token
        self.normalize = Normalize(backbone)
        self.patches = nn.Conv2d(3, width, patch, patch, pad_mode="valid", has_bias=True)
        self.class_token = blank(1, 1, width) if variant.class_token else None
        self.positions = blank(self.tokens, width)
        self.blocks = nn.CellList(
            [
                Block(width, self.tokens, variant.activation, variant.layer_scale)
                for _ in range(BLOCKS)
            ]
        )
        self.norm = LayerNorm(width)
        self.head = (
            None if variant.class_token else AttentionPool(width, self.tokens, variant.activation)
        )

    @classmethod
    def pretrained(cls, backbone: Backbone, folder: StrPath | None = None) -> "VisionTransformer":
        network, variant = cls(backbone), VARIANTS[backbone]
        parameters = {
            _published_name(name, variant): parameter
            for name, parameter in network.parameters_and_names()
        }
        positions = _published_name("positions", variant)
        shapes = {name: parameter.shape for name, parameter in parameters.items()}
        shapes[positions] = variant.stored_positions
        stored = read_weights(weights_file(backbone, folder), shapes, unused=variant.unused)
        stored[positions] = _on_grid(stored[positions], network.grid, variant)
        for name, parameter in parameters.items():
            parameter.set_data(ms.Tensor(stored.pop(name)))
        return network.set_train(False)

    def construct(self, pixels: ms.Tensor) -> ms.Tensor:
        x = self.to_tokens(pixels)
        parts = []
        for number, block in enumerate(self.blocks):
            x = block(x)
            if (number + 1) % POOLED_EVERY == 0:
                parts.append(ops.mean(self.by_photo(x), 1))
        x = self.by_photo(self.norm(x))
        parts.append(ops.gather(x, ms.Tensor(0), 1) if self.head is None else self.head(x))
        return ops.concat(parts, 1)

    def to_tokens(self, pixels: ms.Tensor) -> ms.Tensor:
        maps = self.patches(self.normalize(pixels))
        x = ops.transpose(ops.reshape(maps, (-1, self.width, self.grid**2)), (0, 2, 1))
        if self.class_token is not None:
            x = ops.concat((for_each_photo(self.class_token, x), x), 1)
        return ops.reshape(x + self.positions, (-1, self.width))

    def by_photo(self, x: ms.Tensor) -> ms.Tensor:
        return ops.reshape(x, (-1, self.tokens, self.width))


def _published_name(name: str, variant: Variant) -> str:
    for pattern, replacement in variant.renames.items():
        name = re.sub(pattern, replacement, name)
    return variant.prefix + name


def _on_grid(positions: np.ndarray, grid: int, variant: Variant) -> np.ndarray:
    """Resample the patches' position vectors, which may have been learnt on a larger photo."""
    leading, patches = np.split(positions.reshape(-1, variant.width), [int(variant.class_token)])
    side = math.isqrt(len(patches))
    planes = [
        cv2.resize(plane.reshape(side, side), (grid, grid), interpolation=cv2.INTER_CUBIC).ravel()
        for plane in patches.T
    ]
    return np.concatenate([leading, np.stack(planes, axis=1)])
