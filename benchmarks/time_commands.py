"""Every command on a small input, beside its function, and on large ones, with peak memory."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import numpy as np
import pandas as pd

import amda
from benchmarks.harness import AMDA, Row, side_by_side, with_memory
from benchmarks.photo_sets import photo_set
from benchmarks.time_stats import write_manifest

PHOTO, MANIFEST, MODEL = "photo.jpg", "demo/manifest.parquet", "demo/model"
# On one photo or on the demo's 406.
SMALL: dict[str, Callable[[], object]] = {
    f"features {PHOTO} -o t.csv": lambda: amda.features(PHOTO, out="t.csv"),
    f"score {MODEL} {PHOTO} -o t.csv": lambda: amda.score(MODEL, PHOTO, out="t.csv"),
    f"crop {PHOTO} -o t.csv": lambda: amda.crop(PHOTO, out="t.csv"),
    f"explain {PHOTO} -o e.png": lambda: amda.explain(PHOTO, out="e.png"),
    "build demo/recipe.toml -o m.parquet": lambda: amda.build("demo/recipe.toml", out="m.parquet"),
    f"stats {MANIFEST} --html r.html": lambda: amda.stats(MANIFEST, html="r.html"),
    f"export {MANIFEST} --to webdataset -o w": (
        lambda: amda.export(MANIFEST, to="webdataset", out="w")
    ),
    f"evaluate {MODEL} {MANIFEST}": lambda: amda.evaluate(MODEL, MANIFEST),
    "doctor": lambda: amda.doctor(),
}
HUGE_PHOTOS, TINY_PHOTOS, ROWS = 12, 100_000, 1_000_000


def measure(scratch: Path) -> Iterator[Row]:
    with chdir(scratch):
        yield from _small(scratch)
        yield from _large(scratch)


def _timed(command: str, on: str = "", cache: Path | None = None) -> Row:
    return with_memory(f"`{command}`{on and ', '}{on}", *AMDA, *shlex.split(command), cache=cache)


def _small(scratch: Path) -> Iterator[Row]:
    next(photo_set("800 px", 1, scratch).iterdir()).rename(PHOTO)
    yield _timed("--help")
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(scratch / "compiled")):
        yield _timed(next(iter(SMALL)), "first run after installing")
    yield _timed("demo", cache=scratch / "cache")
    yield _timed("demo", "again", cache=scratch / "cache")
    for command, function in SMALL.items():
        row = _timed(command)
        for _ in range(2):  # The first pays for the imports and the workers.
            with patch.dict(os.environ, AMDA_CACHE=mkdtemp(dir=scratch)):
                seconds = side_by_side({"": function}, rounds=1)[""]
        yield replace(row, note=f"{row.note}; the function, once imported: {seconds:.2f} s")


def _large(scratch: Path) -> Iterator[Row]:
    photo_set("50 MP", HUGE_PHOTOS, scratch).rename("huge")
    for command in ("features", f"score {MODEL}", "crop"):
        yield _timed(f"{command} huge -o t.csv", f"{HUGE_PHOTOS} photos of 50 MP")

    photo_set("tiny", TINY_PHOTOS, scratch).rename("tiny")
    for on in (f"{TINY_PHOTOS:,} tiny photos", "again"):
        yield _timed("build -s folder=tiny -o m.parquet", on, cache=scratch / "cache")

    manifest = write_manifest(scratch / "rows", ROWS).relative_to(scratch)
    scores = pd.read_parquet(manifest, columns=["id"])
    scores.assign(score=np.random.default_rng(0).random(ROWS)).to_csv("scores.csv", index=False)
    for command in (
        f"stats {manifest}",
        f"export {manifest} --to csv -o t.csv",
        f"evaluate --predictions scores.csv {manifest}",
    ):
        yield _timed(command, f"{ROWS:,} rows")
    manifest = write_manifest(scratch / "fewer", ROWS // 10).relative_to(scratch)
    yield _timed(f"train {manifest} --backbone none -o model", f"{ROWS // 10:,} rows")
