"""Training against PyTorch's fine-tuning of the same backbone."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amda_core.manifest import STANDARD_LABELS, Manifest, ManifestInfo
from benchmarks.harness import AMDA, RIVALS_PYTHON, Row, run, side_by_side
from benchmarks.photo_sets import photo_set

SIZES = (480, 2400)
RIVALS_EPOCHS = 10
STAGE_STEPS = 4
EXTRAPOLATED = "PyTorch is timed for 4 steps and extrapolated."


def measure(scratch: Path) -> Iterator[Row]:
    default, channels_last = _pytorch_seconds_per_photo()
    for count in SIZES:
        yield from _fast(count, scratch, default, channels_last)
    photos = 32 * STAGE_STEPS
    yield Row(
        f"the paper's stage 1, {photos} photos of an epoch",
        _stage_one_seconds_per_photo(scratch) * photos,
        "PyTorch",
        default * photos,
        target=0.7,
        note="Ours includes decoding the photos and writing the checkpoint.",
    )


def _fast(count: int, scratch: Path, default: float, channels_last: float) -> Iterator[Row]:
    file = scratch / f"rated-{count}.parquet"
    _rated_photos(count, scratch).write(file)
    command = (*AMDA, "train", file, "--out", scratch / "model")
    cache = scratch / f"train-cache-{count}"
    cold, warm = (side_by_side({"": lambda: run(*command, cache=cache)}, 1)[""] for _ in range(2))
    job, photos = f"`train --preset fast`, {count:,} photos", RIVALS_EPOCHS * count
    rival = "ten epochs of PyTorch fine-tuning"
    yield Row(f"{job}, empty cache", cold, rival, default * photos, 20, EXTRAPOLATED)
    yield Row(f"{job}, empty cache", cold, f"{rival}, channels-last", channels_last * photos)
    yield Row(f"{job}, vectors cached", warm)


def _rated_photos(count: int, scratch: Path) -> Manifest:
    """With four random labels, which take as long to learn as real ones."""
    paths = [str(path) for path in sorted(photo_set("500x400", count, scratch).iterdir())]
    labels = list(STANDARD_LABELS)
    rows = pd.DataFrame(np.random.default_rng(0).random((count, len(labels))), columns=labels)
    rows = rows.assign(
        id=paths, group=paths, path=paths, source="oasis", category=None, split="train", error=None
    )
    return Manifest(rows, ManifestInfo(labels=labels))


def _pytorch_seconds_per_photo() -> list[float]:
    script = Path(__file__).with_name("torch_train.py")
    return [float(word) for word in subprocess.check_output([RIVALS_PYTHON, script]).split()]


def _stage_one_seconds_per_photo(scratch: Path) -> float:
    """The second epoch, since the first compiles the graph."""
    from amda_model.backbones.efficientnet import EfficientNetB0
    from amda_model.training.checkpoints import Checkpoints
    from amda_model.training.examples import Examples
    from amda_model.training.paper_backbone import class_stage, pixel_reader
    from amda_model.training.paper_network import Classifier, Pooled, summary
    from amda_model.training.settings import Settings
    from amda_model.training.stage import run_stage

    ends: list[float] = []

    def note_the_time() -> dict[str, Any]:
        ends.append(time.perf_counter())
        return {"valid_loss": 1.0}

    rows, settings = _rated_photos(SIZES[0], scratch).rows, Settings.of("paper", epochs=2)
    examples = Examples.of(rows, ["overall"], [], settings)
    classes = summary(examples, np.random.default_rng(0))
    classifier = Classifier(Pooled(EfficientNetB0.pretrained()), classes)
    stage = class_stage(classifier, pixel_reader(rows["path"], None), examples)
    stage = replace(
        stage, rows=stage.rows[: STAGE_STEPS * stage.batch_size], validate=note_the_time
    )
    run_stage(stage, settings, Checkpoints(scratch / "checkpoints"))
    return (ends[-1] - ends[-2]) / len(stage.rows)
