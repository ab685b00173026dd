"""How grouping and splitting grow with the number of fingerprints."""

import base64
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from amda_builder.duplicates import DuplicateSettings, group_copies
from amda_builder.splits import SplitSettings, assign_splits
from benchmarks.harness import DATA, Row, side_by_side
from feature_extractors.copies.fingerprint import FINGERPRINT, GIST_SIZE, SIZE, unpack
from feature_extractors.runner.measuring import measure as measure_photos

COUNTS = (10_000, 100_000, 1_000_000)
MOST_GROWTH = 15
COPY_EVERY = 20
BLOCK = 10_000


def invented_fingerprints(count: int) -> list[str]:
    """Distinct fingerprints, and one rough copy in twenty.

    The gists have the mean and covariance of real photos', so they crowd the index unevenly.
    """
    photos = sorted(DATA.glob("*/images/*.jpg"))
    real, _ = unpack(measure_photos(photos, [FINGERPRINT])["fingerprint"].dropna().tolist())
    random = np.random.default_rng(0)
    fingerprints = []
    for _ in range(count // BLOCK):
        levels = random.normal(0, 35, (BLOCK, SIZE))
        levels[:, :GIST_SIZE] = random.multivariate_normal(real.mean(0), np.cov(real.T), BLOCK)
        levels[1::COPY_EVERY] = random.normal(levels[::COPY_EVERY], 10)
        packed = levels.clip(-127, 127).astype(np.int8)
        fingerprints += [base64.b64encode(row).decode() for row in packed]
    return fingerprints


def measure(scratch: Path) -> Iterator[Row]:
    ids = [f"web/{number}" for number in range(max(COUNTS))]
    fingerprints = invented_fingerprints(len(ids))
    rows = pd.DataFrame({"id": ids, "source": "web", "split": None, "fingerprint": fingerprints})
    found = {}

    def group_and_split(count: int) -> None:
        some = rows[:count]
        groups = group_copies(some, DuplicateSettings())
        assign_splits(some.assign(group=groups), SplitSettings())
        found[count] = count - groups.nunique()

    seconds = side_by_side({str(count): lambda n=count: group_and_split(n) for count in COUNTS})
    for fewer, more in pairwise(COUNTS):
        yield Row(
            f"group and split {more:,} fingerprints",
            seconds[str(more)],
            f"10 times {fewer:,}",
            10 * seconds[str(fewer)],
            target=10 / MOST_GROWTH,
            note=f"found {found[more]:,} of {more // COPY_EVERY:,} planted copies",
        )
