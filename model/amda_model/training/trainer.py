"""A training run from end to end."""

from pathlib import Path

from amda_core.files import StrPath, check_replaceable
from amda_core.manifest import Manifest
from amda_model.backbones import find_backbone
from amda_model.card import CARD_FILE, NO_BACKBONE
from amda_model.framework import use_device
from amda_model.graphs import backbone_graph
from amda_model.training.checkpoints import Checkpoints, checkpoints_beside
from amda_model.training.cross_validation import cross_validate
from amda_model.training.examples import Examples
from amda_model.training.folder import describe, write_model
from amda_model.training.frozen import train_frozen
from amda_model.training.photos import prepare, rated_rows, warn_of_scarce_labels
from amda_model.training.settings import Settings
from amda_model.training.trained import Trained


def train_model(
    manifest: Manifest,
    out: Path,
    settings: Settings,
    *,
    folds: int | None = None,
    device: str = "auto",
    jobs: int | None = None,
    backbone_weights: StrPath | None = None,
) -> None:
    check_replaceable(out, marker=CARD_FILE)
    rated = rated_rows(manifest, settings, with_test=folds is not None)
    use_device(device)
    graph = None
    if settings.backbone != NO_BACKBONE:
        backbone = find_backbone(settings.backbone)
        graph = backbone_graph(backbone, weights=backbone_weights, precision=settings.precision)
    photos = prepare(rated, settings, graph, jobs=jobs, device=device)
    examples = photos.examples(settings)
    warn_of_scarce_labels(photos, examples)

    def fit(examples: Examples, checkpoints: Checkpoints) -> Trained:
        return train_frozen(examples, photos.vectors, graph, checkpoints)

    with checkpoints_beside(
        out, settings, examples.digest(), graph and graph.digest
    ) as checkpoints:
        summary, predictions = (
            cross_validate(photos, folds, settings, fit, checkpoints) if folds else (None, None)
        )
        trained = fit(examples, checkpoints)
        card = describe(photos, examples, trained)
        card.synthetic, card.cross_validation = manifest.info.synthetic, summary
        write_model(out, card, examples, trained, predictions)
