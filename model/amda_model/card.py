"""`model.json`: what a model folder says about itself. Reading it needs no MindSpore."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.manifest import RELEASE_PREFIX

FORMAT_VERSION = 1

CARD_FILE = "model.json"
BACKBONE_FILE = "backbone.onnx"  # pixels -> `vectors`; absent without a backbone
HEADS_FILE = "heads.onnx"  # `vectors` and `features`, as far as the model has them -> `scores`
WEIGHTS_FILE = "weights.safetensors"
SEEN_FILE = "seen.parquet"
FOLDS_FILE = "folds.parquet"  # only after cross-validation
MODEL_FILES = (CARD_FILE, BACKBONE_FILE, HEADS_FILE, WEIGHTS_FILE, SEEN_FILE, FOLDS_FILE)

NO_BACKBONE = "none"


class SourceScale(BaseModel):
    """How one source rates one label: rating = offset + scale * score."""

    scale: float = 1.0
    offset: float = 0.0
    mean: float  # of its training ratings
    rows: int


class Epoch(BaseModel):
    """A point on the learning curves. Epoch 0 is the state before the stage's first step."""

    stage: str
    epoch: int
    learning_rate: float
    train_loss: float | None = None
    valid_loss: float | None = None
    valid_srocc: dict[str, float | None] = {}
    valid_accuracy: float | None = None  # over the ten classes
    kept: bool = False  # the stage ended with this epoch's weights


class CrossValidation(BaseModel):
    folds: int
    group_by: str | None = None
    srocc: dict[str, float | None]  # label -> mean over the folds
    fold_srocc: dict[str, list[float | None]]
    within_source_srocc: dict[str, float | None]  # label -> mean over the folds


class ModelCard(BaseModel):
    format_version: int = FORMAT_VERSION
    preset: str
    labels: list[str]  # in the order of `scores`
    backbone: str
    fine_tuned: bool = False  # the backbone's weights are this model's own
    precision: str = "float32"
    preprocessing: dict[str, Any] = {}
    digests: dict[str, str] = {}  # ONNX file -> the start of its SHA-256
    feature_columns: list[str] = []  # in the order of `features`
    feature_means: list[float] = []  # stand in for null features
    feature_versions: dict[str, str] = {}  # feature group -> version
    synthetic: bool = False
    sources: dict[str, dict[str, SourceScale]] = {}  # label -> source -> its scale
    interval_coverage: float = 0.9
    intervals: dict[str, float] = {}  # label -> half the width; absent with too few ratings
    rows: dict[str, int] = {}  # train, valid, and those left out, by reason
    history: list[Epoch] = []
    settings: dict[str, Any] = {}
    cross_validation: CrossValidation | None = None

    @classmethod
    def read(cls, folder: StrPath) -> "ModelCard":
        file = Path(folder) / CARD_FILE
        if not file.is_file():
            raise AmdaError(
                f"{folder} is not a model folder: it has no {CARD_FILE}. `amda train` makes one."
            )
        try:
            stored = json.loads(file.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise AmdaError(
                    f"{folder} has model format {stored['format_version']}, and this amda reads "
                    f"up to {FORMAT_VERSION}. Upgrade amda."
                )
            return cls.model_validate(stored)
        except (ValidationError, ValueError, KeyError, TypeError) as error:
            raise AmdaError(
                f"{file} is damaged ({error}). Copy the model folder again, or train again."
            ) from error

    def write(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")

    @property
    def reads_release_features(self) -> bool:
        """Whether it was trained on the release's stored values, which no photo can give."""
        return any(column.startswith(RELEASE_PREFIX) for column in self.feature_columns)

    def on_source_scale(self, label: str, scores: np.ndarray, sources: pd.Series) -> np.ndarray:
        """Scores as each row's source would give them. An unknown source keeps the mean scale."""
        known = self.sources[label]
        scale = sources.map({name: known[name].scale for name in known}).astype(float).fillna(1)
        offset = sources.map({name: known[name].offset for name in known}).astype(float).fillna(0)
        return np.clip(offset.to_numpy() + scale.to_numpy() * scores, 0, 1)
