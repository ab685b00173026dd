"""Dividing rows so that what belongs together stays together, the same way on every machine."""

import hashlib
import heapq
import zlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from amda_core.errors import AmdaError

Pairs = tuple[np.ndarray, np.ndarray]  # positions: left[i] goes with right[i]

SCORE_BANDS = 5
LEAST_SHARE_PER_BAND = 0.05


def draw(names: pd.Series, seed: int, purpose: str) -> np.ndarray:
    """A number in [0, 1) for each name, which depends on nothing but these three arguments.

    CRC-32 and SplitMix64 are fixed by their definitions, so no library upgrade moves a row.
    """
    encoded = pa.array(names.astype("string[pyarrow]")).cast(pa.large_binary())
    checksums = map(zlib.crc32, encoded.to_numpy(zero_copy_only=False))
    salt = int.from_bytes(hashlib.sha256(f"{purpose}/{seed}".encode()).digest()[:8])
    bits = np.fromiter(checksums, np.uint64, len(names)) + np.uint64(salt)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (bits >> np.uint64(11)) / 2.0**53


def hash_of_ids(ids: Iterable[str]) -> str:
    """A short name for a set of rows. Two results with the same one were measured on the same."""
    return hashlib.sha256("\n".join(sorted(ids)).encode()).hexdigest()[:16]


def equal_pairs(keys: pd.Series) -> Pairs:
    """Pair each row with the first that has the same key. Null is equal to nothing."""
    codes, distinct = pd.factorize(keys)
    known = np.flatnonzero(codes >= 0)
    first = np.full(len(distinct), len(keys))
    np.minimum.at(first, codes[known], known)
    later = known[first[codes[known]] != known]
    return first[codes[later]], later


def connect(count: int, links: Iterable[Pairs]) -> np.ndarray:
    """Number `count` rows from 0 up so that those which any chain of links joins share a number."""
    links = [pairs for pairs in links if len(pairs[0])]
    if not links:
        return np.arange(count)

    # Slow to import, and a build of one source's labels never gets here.
    from scipy.sparse import coo_array, csgraph

    left, right = map(np.concatenate, zip(*links, strict=True))
    graph = coo_array((np.ones(len(left), bool), (left, right)), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]


def grouping_column(rows: pd.DataFrame, column: str) -> pd.Series:
    """The values to group by, as text. Blank ones are null, and tie a row to no other."""
    if column not in rows:
        raise AmdaError(
            f"There is no column {column!r} to group by. The columns are: {', '.join(rows)}."
        )
    # Through convert_dtypes, so that 7 stays "7" when missing values have made it a float.
    values = rows[column].convert_dtypes().astype("string[pyarrow]").str.strip()
    return values.mask(values.eq("").fillna(False))


def inseparable(rows: pd.DataFrame, group_by: str | None = None) -> np.ndarray:
    """Number the sets of rows that must not be parted: copies, and equal values of `group_by`."""
    keys = [rows["group"]] if "group" in rows else []
    if group_by is not None:
        keys.append(grouping_column(rows, group_by))
    return connect(len(rows), map(equal_pairs, keys))


def assign_folds(
    rows: pd.DataFrame, k: int, *, group_by: str | None = None, seed: int = 0
) -> np.ndarray:
    """Give each row one of `k` folds of about equal size, whatever the order of the rows.

    A manifest that was built with `k` folds keeps them, unless `group_by` asks for others.
    """
    if k < 2:
        raise AmdaError(f"Cross-validation needs at least 2 folds, not {k}.")
    if group_by is None and "fold" in rows and set(rows["fold"]) == set(range(k)):
        return rows["fold"].to_numpy(dtype=np.int64)

    units = inseparable(rows, group_by)
    lots = pd.Series(draw(rows["id"], seed, "fold")).groupby(units).agg(["size", "min"])
    if len(lots) < k:
        what = f"values of {group_by!r}" if group_by else "distinct photos"
        raise AmdaError(f"{k} folds need at least {k} separable {what}, and there are {len(lots)}.")

    # The largest units first, each to the fold that is smallest so far.
    sizes = lots.sort_values(["size", "min"], ascending=[False, True])["size"]
    loads = [(0, fold) for fold in range(k)]
    fold_of_unit = np.empty(len(lots), np.int64)
    for unit, size in zip(sizes.index.tolist(), sizes.tolist(), strict=True):
        load, fold = loads[0]
        fold_of_unit[unit] = fold
        heapq.heapreplace(loads, (load + size, fold))
    return fold_of_unit[units]


def evenly_distributed(
    values: ArrayLike, ids: ArrayLike | None = None, *, seed: int = 0
) -> np.ndarray:
    """Mark a subset in which low, middling and high scores are about equally common (an ED-test).

    The range from the 1st to the 99th percentile is cut into five equal bands. Each gives as many
    rows as the thinnest has, but at least 5% of all if it can. With `ids`, the choice does not
    depend on the order of the rows. Missing values are never chosen.
    """
    scores = np.asarray(values, dtype=np.float64)
    chosen = ~np.isnan(scores)
    if not chosen.any():
        return chosen
    rated = scores[chosen]
    low, high = np.percentile(rated, [1, 99])
    edges = np.linspace(low, high, SCORE_BANDS + 1)
    bands = np.digitize(rated, edges[1:-1])
    sizes = np.bincount(bands)
    quota = max(sizes[sizes > 0].min(), LEAST_SHARE_PER_BAND * len(rated))
    names = np.flatnonzero(chosen) if ids is None else np.asarray(ids)[chosen]
    turns = pd.Series(draw(pd.Series(names), seed, "even")).groupby(bands).rank(method="first")
    chosen[chosen.copy()] = turns <= quota
    return chosen
