"""A training run from end to end."""

from pathlib import Path

from amda_core.manifest import Manifest
from amda_model.card import MODEL_FILES
from amda_model.framework import use_device
from amda_model.training.checkpoints import Checkpoints, checkpoints_beside
from amda_model.training.cross_validation import cross_validate
from amda_model.training.examples import Examples
from amda_model.training.folder import describe, write_model
from amda_model.training.frozen import train_frozen
from amda_model.training.outputs import check_holds_only
from amda_model.training.paper import train_paper
from amda_model.training.paper_backbone import lay_foundation
from amda_model.training.photos import prepare
from amda_model.training.resources import Resources
from amda_model.training.settings import Settings
from amda_model.training.trained import Trained


def train_model(
    manifest: Manifest, out: Path, settings: Settings, resources: Resources, folds: int | None
) -> None:
    check_holds_only(out, MODEL_FILES)
    use_device(resources.device)
    photos = prepare(manifest, settings, resources, with_test=folds is not None)
    examples = photos.examples(settings)

    def fit(examples: Examples, checkpoints: Checkpoints) -> Trained:
        if settings.preset == "paper":
            foundation = lay_foundation(photos, examples, resources, checkpoints)
            return train_paper(examples, foundation, checkpoints)
        return train_frozen(examples, photos.vectors, photos.graph, checkpoints)

    with checkpoints_beside(out, settings, examples.digest(), photos.origin) as checkpoints:
        summary, predictions = None, None
        if folds is not None:
            summary, predictions = cross_validate(photos, folds, settings, fit, checkpoints)
        trained = fit(examples, checkpoints)
        card = describe(photos, examples, trained)
        card.synthetic, card.cross_validation = manifest.info.synthetic, summary
        check_holds_only(out, MODEL_FILES)  # Hours may have passed.
        write_model(out, card, examples, trained, predictions)
