"""Finding the copies among fingerprints, in time that grows about as their number does.

Gists become bit codes by the signs of fixed random projections, and Faiss hashes the codes by 16
bits at a time (locality-sensitive hashing). Nothing is learnt from the list, so whether two photos
match does not depend on what else is in it.
"""

from collections.abc import Iterable, Iterator

import faiss
import numpy as np
import pandas as pd

from amda_core.folds import Pairs, connect, equal_pairs
from amda_core.progress import progress
from feature_extractors.copies.fingerprint import (
    GIST_SIZE,
    MIRRORED_GIST,
    MIRRORED_SKETCH,
    unpack,
)
from feature_extractors.copies.likeness import likeness, richness

TABLES = 48
KEY_BYTES = 2
CODE_BYTES = 32  # what a table compares among the codes that share a key
MOST_BITS_APART = 60

# Copies agree (the mean of the gists' and the aligned sketches' correlations) by at least
# LEAST_AGREEMENT + PLAINNESS_MARGIN / richness: plain pictures are often alike by chance.
LEAST_GIST_AGREEMENT = 0.72
LEAST_AGREEMENT = 0.82
PLAINNESS_MARGIN = 0.24

CROWD = 16
CROWD_AGREEMENT = 0.97
BLOCK = 4096  # rows or pairs worked on at once
ALIGNED_AT_ONCE = 128

# The legacy generator, because its stream is frozen. Whole numbers keep the projections exact.
_PLANES = np.random.RandomState(0).choice([-1, 1], (GIST_SIZE, TABLES * KEY_BYTES * 8)).astype("f4")


def matching_pairs(
    fingerprints: Iterable[str | None], others: Iterable[str | None] | None = None
) -> Pairs:
    """Pair up the positions of copies. A null matches nothing.

    Within one list, each copy is paired with the first of its group (left). With `others`, each
    of `fingerprints` (left) that has a copy there is paired with the first such.
    """
    listed = list(fingerprints)
    count = len(listed)
    codes, distinct = pd.factorize(np.array([*listed, *(() if others is None else others)], object))
    known = np.flatnonzero(codes >= 0)
    groups = _groups(*unpack(distinct))[codes[known]]
    if others is None:
        first, later = equal_pairs(pd.Series(groups))
        return known[first], known[later]
    ours, theirs = known < count, known >= count
    first_there = pd.Series(known[theirs] - count).groupby(groups[theirs]).first()
    found = ours & np.isin(groups, first_there.index)
    return known[found], first_there[groups[found]].to_numpy()


def _groups(gists: np.ndarray, sketches: np.ndarray) -> np.ndarray:
    if len(gists) < 2:
        return np.arange(len(gists))
    codes, mirrored = _codes(gists, _PLANES), _codes(gists, _PLANES * MIRRORED_GIST[:, None])
    rows, links = _thin_crowds(codes, gists, sketches)
    found = []
    with progress("Looking for copies", TABLES) as advance:
        for table in range(TABLES):
            found.append(_search(table, rows, codes, mirrored))
            advance(1)
    candidates = np.divmod(pd.unique(np.concatenate(found)), len(gists))
    links.append(_confirmed(candidates, gists, sketches, LEAST_GIST_AGREEMENT))
    return connect(len(gists), links)


def _codes(gists: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """Bit codes, with their start repeated at the end so that every table has a full window."""
    codes = np.concatenate(
        [np.packbits(gists[block] @ planes > 0, axis=1) for block in _blocks(len(gists), BLOCK)]
    )
    return np.hstack([codes, codes[:, :CODE_BYTES]])


def _thin_crowds(
    codes: np.ndarray, gists: np.ndarray, sketches: np.ndarray
) -> tuple[np.ndarray, list[Pairs]]:
    """Let one row stand for a crowd of close copies, such as a site's "image not found".

    Searching would give every pair of them. Gives the rows left to search, and the links made.
    """
    rows, links = np.arange(len(codes)), []
    for keys in codes.view(np.uint32).T[: TABLES * KEY_BYTES // 4]:
        first, later = equal_pairs(pd.Series(keys[rows]))
        crowded = np.bincount(first)[first] >= CROWD
        if not crowded.any():
            break
        pairs = rows[first[crowded]], rows[later[crowded]]
        links.append(_confirmed(pairs, gists, sketches, CROWD_AGREEMENT))
        rows = np.setdiff1d(rows, links[-1][1], assume_unique=True)
    return rows, links


def _search(table: int, rows: np.ndarray, codes: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """The pairs that one hash table finds, each as the number left * len(codes) + right."""
    stored_rows, stored = _by_key(table, rows, codes)
    index = faiss.IndexBinaryHash(CODE_BYTES * 8, KEY_BYTES * 8)
    index.add_with_ids(stored, stored_rows)
    found = []
    for query_rows, queries in ((stored_rows, stored), _by_key(table, rows, mirrored)):
        limits, _, hits = index.range_search(queries, MOST_BITS_APART + 1)
        asked = np.repeat(query_rows, np.diff(limits).astype(np.int64))
        found.append(
            (np.minimum(asked, hits) * len(codes) + np.maximum(asked, hits))[asked != hits]
        )
    return pd.unique(np.concatenate(found))


def _by_key(table: int, rows: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and their codes in this table, in an order that keeps each bucket in CPU cache."""
    start = table * KEY_BYTES
    window = np.ascontiguousarray(codes[:, start : start + CODE_BYTES])
    keys = window.view(np.uint16)[:, 0].copy()
    rows = rows[np.argsort(keys[rows], kind="stable")].astype(np.int64, copy=False)
    return rows, window.take(rows, axis=0)


def _confirmed(pairs: Pairs, gists: np.ndarray, sketches: np.ndarray, least_gist: float) -> Pairs:
    left, right = pairs
    agreement, mirrored = np.empty(len(left), np.float32), np.empty(len(left), bool)
    for block in _blocks(len(left), BLOCK):
        products = _unit(gists[left[block]]) * _unit(gists[right[block]])
        straight, turned = products.sum(axis=1), products @ MIRRORED_GIST
        agreement[block], mirrored[block] = np.maximum(straight, turned), turned > straight

    close = np.flatnonzero(agreement >= least_gist)
    copies = np.zeros(len(left), bool)
    for block in _blocks(len(close), ALIGNED_AT_ONCE):
        at = close[block]
        first, second = sketches[left[at]], sketches[right[at]]
        second[mirrored[at]] *= MIRRORED_SKETCH
        needed = LEAST_AGREEMENT + PLAINNESS_MARGIN / richness(first)
        copies[at] = (agreement[at] + likeness(first, second)) / 2 >= needed
    return left[copies], right[copies]


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _blocks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))
