"""Writing the model folder."""

import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy

from amda_core.files import replacing_folder
from amda_core.progress import log
from amda_model import card as names
from amda_model.card import ModelCard, SourceScale
from amda_model.embedding import PREPROCESSING
from amda_model.graphs import Graph
from amda_model.onnx_export import export_graph
from amda_model.training.examples import Examples
from amda_model.training.layers import weights_of
from amda_model.training.photos import Photos
from amda_model.training.trained import Trained

COVERAGE = 0.9
SEEN_COLUMNS = ["id", "sha256", "fingerprint", "photo_key", "group"]


def describe(photos: Photos, examples: Examples, trained: Trained) -> ModelCard:
    settings, labels = examples.settings, examples.labels
    widths = dict(zip(labels, map(half_width, trained.errors.T), strict=True))
    if lacking := [label for label in labels if widths[label] is None]:
        log.warning(f"Too few validation ratings to give an interval for {', '.join(lacking)}.")
    valid = int(examples.valid.sum())
    return ModelCard(
        preset=settings.preset,
        labels=labels,
        backbone=settings.backbone,
        fine_tuned=trained.backbone is not None,
        precision=settings.precision or "float32",
        preprocessing=PREPROCESSING,
        feature_columns=examples.feature_columns,
        feature_means=examples.feature_means,
        feature_versions=photos.feature_versions,
        sources={label: _sources(label, examples, trained) for label in labels},
        interval_coverage=COVERAGE,
        intervals={label: width for label, width in widths.items() if width is not None},
        rows={"train": len(examples) - valid, "valid": valid} | photos.left_out,
        history=trained.history,
        settings=settings.in_use(),
    )


def half_width(errors: np.ndarray) -> float | None:
    """The error that a new photo stays within with a chance of `COVERAGE` (split conformal)."""
    sizes = np.sort(np.abs(errors[~np.isnan(errors)]))
    rank = math.ceil(COVERAGE * (len(sizes) + 1))
    return float(sizes[rank - 1]) if rank <= len(sizes) else None


def write_model(
    out: Path, card: ModelCard, examples: Examples, trained: Trained, folds: pd.DataFrame | None
) -> None:
    with replacing_folder(out, marker=names.CARD_FILE) as folder:
        example = trained.inputs(examples.positions[:2], examples.features[:2])
        export_graph(trained.heads, example, folder / names.HEADS_FILE, outputs=("scores",))
        if trained.graph is not None:
            shutil.copyfile(trained.graph.path, folder / names.BACKBONE_FILE)
        weights = weights_of(trained.heads, "heads.")
        if trained.backbone is not None:
            weights |= weights_of(trained.backbone, "backbone.")
        (folder / names.WEIGHTS_FILE).write_bytes(safetensors.numpy.save(weights))
        seen = examples.rows.reindex(columns=SEEN_COLUMNS).astype("string")
        seen["split"] = np.where(trained.learnt, "train", "valid")
        seen.to_parquet(folder / names.SEEN_FILE, index=False)
        if folds is not None:
            folds.to_parquet(folder / names.FOLDS_FILE, index=False)
        card.digests = {file.name: Graph.at(file).digest for file in sorted(folder.glob("*.onnx"))}
        card.write(folder)


def _sources(label: str, examples: Examples, trained: Trained) -> dict[str, SourceScale]:
    fitted = trained.source_scales.get(label, {})
    sources = {}
    for source, rows in examples.rows.dropna(subset=label).groupby("source", observed=True):
        in_train = rows["split"] == "train"
        ratings = rows[label][in_train] if in_train.any() else rows[label]
        scale, offset = fitted.get(str(source), (1.0, 0.0))
        sources[str(source)] = SourceScale(
            scale=scale, offset=offset, mean=ratings.mean(), rows=len(ratings)
        )
    return sources
