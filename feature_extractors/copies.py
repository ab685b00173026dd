"""Finding the copies among fingerprints."""

import base64
from collections.abc import Iterable

import numpy as np
import pandas as pd

from amda_core.folds import Pairs
from feature_extractors.fingerprint import SIDE

COARSE = 8
LEAST_LIKENESS = 0.8


def matching_pairs(
    fingerprints: Iterable[str | None], others: Iterable[str | None] | None = None
) -> Pairs:
    """The positions of copies, within one list or between two. A null matches nothing."""
    import faiss

    here, queries = _vectors(fingerprints)
    there, stored = (here, queries) if others is None else _vectors(others)
    index = faiss.IndexFlatIP(COARSE**2)
    index.add(stored)
    found = []
    for signs in (1, np.resize(np.float32([1, -1]), COARSE**2)):
        limits, _, right = index.range_search(queries * signs, LEAST_LIKENESS)
        found.append([np.repeat(here, np.diff(limits).astype(int)), there[right]])
    left, right = np.unique(np.hstack(found), axis=1)
    wanted = (left < right) | (others is not None)
    return left[wanted], right[wanted]


def _vectors(fingerprints: Iterable[str | None]) -> tuple[np.ndarray, np.ndarray]:
    known = pd.Series(list(fingerprints), dtype=object).dropna()
    levels = np.frombuffer(base64.b64decode("".join(known)), np.int8).reshape(-1, SIDE, SIDE)
    vectors = levels[:, :COARSE, :COARSE].reshape(-1, COARSE**2).astype(np.float32)
    return known.index.to_numpy(), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
