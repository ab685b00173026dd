"""`amda crop` against `amda score` on the same photos: a crop may cost ten times a score."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import AMDA, Row, run, side_by_side
from benchmarks.oasis import oasis_manifest
from benchmarks.photo_sets import photo_set

COUNTS = {"800 px": 600, "7 MP": 60}
MOST_COST = 10


def measure(scratch: Path) -> Iterator[Row]:
    model, out = scratch / "model", scratch / "out.parquet"
    oasis_manifest().write(scratch / "oasis.parquet")
    run(*AMDA, "train", scratch / "oasis.parquet", "--out", model)
    for kind, count in COUNTS.items():
        photos = photo_set(kind, count, scratch)
        crop = partial(run, *AMDA, "crop", photos, "--out", out, "--top", 3)
        jobs = {
            "score": partial(run, *AMDA, "score", model, photos, "--out", out),
            "crop": crop,
            "crop --model": partial(crop, "--model", model),
        }
        seconds = side_by_side(jobs, rounds=2)
        for job in ("crop", "crop --model"):
            name = f"{job}, {count} photos of {kind}"
            yield Row(name, seconds[job], "amda score", seconds["score"], target=1 / MOST_COST)
