"""`amda build`: labels alone against pandas, growth with the number of rows, and a rebuild."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import amda
from benchmarks.harness import AMDA, Row, run, side_by_side
from benchmarks.photo_sets import photo_set

AVA_ROWS = 255_000
PHOTOS = 1_000
PANDAS = "pandas: read the file, write Parquet"
PANDAS_PROGRAM = (
    "import sys, pandas; "
    "pandas.read_csv(sys.argv[1], sep=' ', header=None).rename(columns=str).to_parquet(sys.argv[2])"
)
TABLE_RECIPE = """
[[source]]
kind = "table"
path = "ratings.csv"
image_column = "file"
labels.overall = { column = "score", scale = [1, 10] }
"""


def measure(scratch: Path) -> Iterator[Row]:
    yield from _against_pandas(scratch)
    yield _growth("ava", scratch)
    yield _growth("table", scratch)
    yield _rebuild(scratch)


def _against_pandas(scratch: Path) -> Iterator[Row]:
    folder, out = write_ava(scratch / "ava", AVA_ROWS), scratch / "out.parquet"
    file = folder / "AVA.txt"
    command = (*AMDA, "build", "--source", f"ava={folder}", "--labels-only", "--out", out)
    ways = {
        "command": {
            "amda": lambda: run(*command),
            "pandas": lambda: run(sys.executable, "-c", PANDAS_PROGRAM, file, out),
        },
        "function": {
            "amda": lambda: amda.build(source=f"ava={folder}", labels_only=True, out=out),
            "pandas": lambda: (
                pd.read_csv(file, sep=" ", header=None).rename(columns=str).to_parquet(out)
            ),
        },
    }
    for way, jobs in ways.items():
        seconds = side_by_side(jobs, rounds=5)
        job = f"build --labels-only, {AVA_ROWS:,} rows of AVA ({way})"
        yield Row(job, seconds["amda"], PANDAS, seconds["pandas"], target=1 / 3)


def _growth(kind: str, scratch: Path) -> Row:
    def job(rows: int) -> Callable[[], object]:
        folder = scratch / f"{kind}-{rows}"
        build = partial(amda.build, labels_only=True, out=scratch / "out.parquet")
        if kind == "ava":
            return partial(build, source=f"ava={write_ava(folder, rows)}")
        return partial(build, write_table(folder, rows))

    seconds = side_by_side({"small": job(100_000), "large": job(1_000_000)})
    name = f"build --labels-only, 1,000,000 rows of {kind} (function)"
    return Row(name, seconds["large"], "the same on 100,000 rows", seconds["small"], target=1 / 15)


def _rebuild(scratch: Path) -> Row:
    folder = photo_set("800 px", PHOTOS, scratch)
    command = (*AMDA, "build", "--source", f"folder={folder}", "--out", scratch / "out.parquet")
    run(*command, cache=scratch / "warm")
    seconds = side_by_side(
        {"cold": lambda: run(*command), "warm": lambda: run(*command, cache=scratch / "warm")}
    )
    job = f"build again, {PHOTOS:,} unchanged photos of 800 px (command)"
    return Row(job, seconds["warm"], "the first build", seconds["cold"])


def write_ava(folder: Path, rows: int) -> Path:
    """Invented votes in AVA's layout, with its tags and a test list of its share."""
    random = np.random.default_rng(0)
    ids = random.choice(4 * rows, rows, replace=False) + 1
    bell = np.exp(-0.5 * ((np.arange(1, 11) - random.normal(5.4, 0.7, (rows, 1))) / 1.4) ** 2)
    columns = [
        np.arange(1, rows + 1),
        ids,
        random.poisson(60 * bell),
        random.integers(0, 67, (rows, 2)),
        random.integers(1, 1399, rows),
    ]
    (folder / "aesthetics_image_lists").mkdir(parents=True)
    table = pd.DataFrame(np.column_stack(columns))
    table.to_csv(folder / "AVA.txt", sep=" ", header=False, index=False)
    np.savetxt(folder / "aesthetics_image_lists" / "generic_test.jpgl", ids[::13], "%d")
    (folder / "tags.txt").write_text("".join(f"{tag} Tag {tag}\n" for tag in range(1, 67)))
    return folder


def write_table(folder: Path, rows: int) -> Path:
    random = np.random.default_rng(0)
    names = [f"photos/{number:08}.jpg" for number in random.permutation(rows)]
    folder.mkdir()
    table = pd.DataFrame({"file": names, "score": random.uniform(1, 10, rows).round(3)})
    table.to_csv(folder / "ratings.csv", index=False)
    (folder / "recipe.toml").write_text(TABLE_RECIPE)
    return folder / "recipe.toml"
