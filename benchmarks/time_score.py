"""`amda score` with a `fast` model, against plain OpenCV features plus a PyTorch B0."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import amda
from benchmarks.harness import AMDA, PLAIN_FEATURES, RIVALS_PYTHON, Row, run, side_by_side
from benchmarks.oasis import oasis_manifest
from benchmarks.photo_sets import photo_set

COUNTS = {"500x400": 2000, "800 px": 2000}
ROUNDS = 2
RIVAL = "plain_features.py + PyTorch B0's forward pass"
TARGET = 2.0


def measure(scratch: Path) -> Iterator[Row]:
    oasis_manifest().write(scratch / "oasis.parquet")
    model = scratch / "model"
    run(*AMDA, "train", scratch / "oasis.parquet", "--out", model)
    score = partial(run, *AMDA, "score", model, "--out", scratch / "scores.parquet")

    for kind, count in COUNTS.items():
        photos = photo_set(kind, count, scratch)
        jobs = {
            "amda": partial(score, photos),
            "plain": partial(run, sys.executable, PLAIN_FEATURES, photos),
        }
        rounds = [side_by_side(jobs, 1) | {"b0": torch_seconds(count)} for _ in range(ROUNDS)]
        ours, plain, b0 = (statistics.median(each[name] for each in rounds) for name in rounds[0])
        note = f"{count / ours:.0f} photos/s with start-up; the rival's B0 takes {b0:.1f} s"
        yield Row(f"score, {count:,} photos of {kind}", ours, RIVAL, plain + b0, TARGET, note)

    photo = next(photo_set("500x400", 1, scratch).iterdir())
    yield Row("amda.load, then 100 photos one by one", loaded_seconds(model, photo.read_bytes()))


def torch_seconds(count: int) -> float:
    command = (RIVALS_PYTHON, Path(__file__).with_name("torch_b0.py"), str(count))
    return float(subprocess.check_output(command))


def loaded_seconds(model: Path, photo: bytes) -> float:
    scorer = amda.load(model)
    started = time.perf_counter()
    for _ in range(100):
        scorer(photo)
    return time.perf_counter() - started
