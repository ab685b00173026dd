"""Scores without training: is a photo nearer to praise or to blame in SigLIP2's joint space?"""

import hashlib
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

NAME = "zero-shot"
LABELS = ("overall", "light", "color", "composition")
# Per label, the mean text vector of its good prompts minus that of its bad ones.
DIRECTIONS = "zero_shot.safetensors"  # written by model/make_zero_shot.py
# Spreads the scores over 0-1, and changes no ranking. SigLIP2's own temperature would pin most
# photos to either end.
STEEPNESS = 40.0


class ZeroShotHeads:
    def __init__(self) -> None:
        stored = files("amda_model").joinpath(DIRECTIONS).read_bytes()
        directions = load(stored)
        self.labels = list(LABELS)
        self.feature_columns: list[str] = []
        self.directions = np.stack([directions[label] for label in LABELS], axis=1)
        self.version = f"{hashlib.sha256(stored).hexdigest()} {STEEPNESS}"

    def __call__(self, **inputs: np.ndarray) -> np.ndarray:
        # The last part of the vector is the one that SigLIP2 compares with text.
        images = inputs["vectors"][:, -len(self.directions) :].astype(np.float64)
        leaning = images @ self.directions / np.linalg.norm(images, axis=1, keepdims=True)
        return 1 / (1 + np.exp(-STEEPNESS * leaning))
