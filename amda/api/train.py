from pathlib import Path
from typing import Any

from amda_core.files import StrPath
from amda_core.manifest import Manifest
from amda_model.training.resources import Resources
from amda_model.training.settings import Settings


def train(
    manifest: StrPath,
    *,
    out: StrPath,
    preset: str = "fast",
    epochs: int | None = None,
    seed: int = 0,
    folds: int | None = None,
    group_by: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
    backbone_weights: StrPath | None = None,
    **settings: Any,
) -> Path:
    """Train a scorer on the manifest's train and valid rows, and give its model folder `out`.

    `preset` is "fast", "best" or "paper". With `folds`, all rows are cross-validated as well,
    keeping together those that share a value in the column `group_by`. Every other option of
    `amda train` is a keyword too, such as `backbone="none"` or `weights="balanced"`.
    A run that was stopped resumes when it is called again with the same arguments.
    """
    data = Manifest.read(manifest)
    chosen = Settings.for_manifest(
        data, preset, epochs=epochs, seed=seed, group_by=group_by, **settings
    )

    from amda_model.training.trainer import train_model  # MindSpore takes seconds to import.

    train_model(data, Path(out), chosen, Resources(device, jobs, backbone_weights), folds)
    return Path(out)
