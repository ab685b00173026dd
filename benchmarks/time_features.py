"""`amda features` against plain OpenCV, decoding alone and cleanvision, with a cold cache.

Each side gets enough photos for ten seconds or more on two cores, from the same cycle of photos.
Rows are in seconds per 1,000 photos, less that side's own start-up, which has a row of its own.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    AMDA,
    PLAIN_FEATURES,
    RIVALS_PYTHON,
    Row,
    run,
    side_by_side,
    with_memory,
)
from benchmarks.photo_sets import photo_set

ALL_21, LIGHT_COLOR = "light,color,composition", "light,color"
START_UP_PHOTOS = 6

CLEANVISION = """
import os, sys
os.environ["TQDM_DISABLE"] = "1"
import cleanvision
if __name__ == "__main__":
    cleanvision.Imagelab(sys.argv[1], verbose=False).find_issues(verbose=False)
"""
DECODE_HEIC = """
import sys, pathlib, joblib, pillow_heif
pillow_heif.options.DECODE_THREADS = 1
decode = joblib.delayed(lambda path: len(pillow_heif.open_heif(path).data))
joblib.Parallel(-1, prefer="threads")(map(decode, pathlib.Path(sys.argv[1]).iterdir()))
"""


@dataclass(frozen=True)
class Tool:
    name: str
    run: Callable[[Path], object]  # on a folder of photos


def features(groups: str, name: str) -> Tool:
    def on(folder: Path) -> None:
        out = folder.parent / "features.parquet"
        run(*AMDA, "features", folder, "--groups", groups, "--out", out)

    return Tool(name, on)


def reference(groups: str, name: str = "plain OpenCV") -> Tool:
    return Tool(
        name, lambda folder: run(sys.executable, PLAIN_FEATURES, folder, "--groups", groups)
    )


def audit(folder: Path) -> None:
    work = folder.parent / "audit"
    built, measured, amda = work / "m.parquet", work / "f.parquet", partial(run, *AMDA, cache=work)
    amda("build", "--source", f"folder={folder}", "--out", built)
    amda("features", built, "--out", measured)
    amda("stats", measured, "--json")
    shutil.rmtree(work)


OURS_21, OURS_11 = features(ALL_21, "all 21"), features(LIGHT_COLOR, "light and colour")
PLAIN_21, PLAIN_11 = reference(ALL_21), reference(LIGHT_COLOR)
DECODING = reference("none", "decoding alone")
AUDIT = Tool("audit", audit)
FIND_ISSUES = Tool("cleanvision", partial(run, RIVALS_PYTHON, "-c", CLEANVISION))
HEIC_DECODING = Tool("decoding alone", partial(run, sys.executable, "-c", DECODE_HEIC))

# The photos; our tool and its number of photos; the rival and its number; the target.
COMPARISONS = (
    ("500x400", OURS_21, 12 * 597, PLAIN_21, 3 * 597, 2.0),
    ("500x400", OURS_11, 30 * 597, PLAIN_11, 15 * 597, 2.0),
    ("800 px", OURS_21, 4800, PLAIN_21, 1500, 2.0),
    ("800 px", OURS_11, 10_200, PLAIN_11, 3600, 2.5),
    ("800 px", AUDIT, 2400, FIND_ISSUES, 900, 3.0),
    ("7 MP", OURS_21, 432, PLAIN_21, 192, 2.0),
    ("7 MP", OURS_11, 432, DECODING, 432, 1 / 1.15),
    ("7 MP", AUDIT, 192, FIND_ISSUES, 48, 3.0),
    ("12 MP P3 JPEG", OURS_11, 432, DECODING, 432, None),
    ("12 MP P3 HEIC", OURS_11, 180, HEIC_DECODING, 180, None),
)


def measure(scratch: Path) -> Iterator[Row]:
    start_up = _start_up_seconds(scratch)
    yield Row("start-up, light and colour", start_up[OURS_11], PLAIN_11.name, start_up[PLAIN_11])
    yield Row("start-up, all 21", start_up[OURS_21], PLAIN_21.name, start_up[PLAIN_21])
    yield Row("start-up, audit", start_up[AUDIT], FIND_ISSUES.name, start_up[FIND_ISSUES])
    for comparison in COMPARISONS:
        yield _compare(scratch, start_up, *comparison)
    yield _rerun(scratch)
    yield from _memory(scratch)


def _start_up_seconds(scratch: Path) -> dict[Tool, float]:
    """The time for a handful of tiny photos, once the loops have been compiled."""
    folder = photo_set("tiny", START_UP_PHOTOS, scratch)
    AUDIT.run(folder)
    tools = {tool for _, ours, _, rival, _, _ in COMPARISONS for tool in (ours, rival)}
    slow = {AUDIT, FIND_ISSUES}
    seconds = {
        tool: _seconds(tool, folder, 1 if tool in slow else 3) for tool in tools - {HEIC_DECODING}
    }
    return seconds | {HEIC_DECODING: seconds[DECODING]}


def _seconds(tool: Tool, folder: Path, rounds: int = 1) -> float:
    return side_by_side({tool.name: partial(tool.run, folder)}, rounds)[tool.name]


def _compare(
    scratch: Path,
    start_up: dict[Tool, float],
    kind: str,
    ours: Tool,
    count: int,
    rival: Tool,
    rival_count: int,
    target: float | None,
) -> Row:
    folders = [photo_set(kind, each, scratch / "sets") for each in (count, rival_count)]
    whole, rival_whole = _seconds(ours, folders[0]), _seconds(rival, folders[1])
    shutil.rmtree(scratch / "sets")
    per_photo = (whole - start_up[ours]) / count
    rival_per_photo = (rival_whole - start_up[rival]) / rival_count
    with_start_up = (rival_per_photo * count + start_up[rival]) / whole
    return Row(
        f"{ours.name}, {kind}, per 1,000",
        1000 * per_photo,
        rival.name,
        1000 * rival_per_photo,
        target,
        f"{1 / per_photo:,.0f}/s; {with_start_up:.2f}x with start-up, on {count:,} photos",
    )


def _rerun(scratch: Path, count: int = 672) -> Row:
    folder, out = photo_set("7 MP", count, scratch), scratch / "features.parquet"
    job = partial(run, *AMDA, "features", folder, "--out", out, cache=scratch / "cache")
    cold = side_by_side({"cold": job}, rounds=1)["cold"]
    warm = side_by_side({"warm": job})["warm"]
    return Row(f"rerun, {count} photos of 7 MP", warm, "the cold run", cold, 20, "with start-up")


def _memory(scratch: Path) -> Iterator[Row]:
    for count in (10_000, 100_000):
        folder = photo_set("tiny", count, scratch)
        for output, out in (("one file", "all.parquet"), ("a folder", f"shards-{count}")):
            command = (*AMDA, "features", folder, "--groups", LIGHT_COLOR, "--out", scratch / out)
            yield with_memory(f"light and colour, {count:,} tiny photos to {output}", *command)
