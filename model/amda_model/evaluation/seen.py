"""Which photos of a manifest a model has already seen."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from amda_core.columns import is_among
from amda_core.errors import AmdaError
from amda_model.card import SEEN_FILE


def seen_rows(
    model: Path, rows: pd.DataFrame, wanted: pd.Index, splits: Collection[str]
) -> pd.Index:
    """Those of `wanted` that were in these splits when the model was trained, or are copies of one.

    `rows` is the whole manifest, whose groups can tie a wanted row to a seen one.
    """
    seen = _read_seen(model / SEEN_FILE)
    seen = seen[seen["split"].isin(splits)]
    # Two datasets may use one id for different photos, so an id counts only without a checksum.
    same_id = is_among(rows["id"], seen["id"][seen["sha256"].isna()]) | (
        rows["sha256"].isna() & is_among(rows["id"], seen["id"])
    )
    known = same_id | is_among(rows["sha256"], seen["sha256"])
    known[_look_alikes(rows["fingerprint"][wanted][~known[wanted]], seen["fingerprint"])] = True
    return wanted[is_among(rows["group"][wanted], rows["group"][known])]


def _look_alikes(fingerprints: pd.Series, others: pd.Series) -> pd.Index:
    if fingerprints.isna().all() or others.isna().all():
        return fingerprints.index[:0]
    from feature_extractors.copies.search import matching_pairs

    return fingerprints.index[np.unique(matching_pairs(fingerprints, others)[0])]


def _read_seen(file: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(file)
    except (OSError, pa.ArrowException) as error:
        raise AmdaError(
            f"{file} cannot be read ({error}), so there is no telling which photos the model has "
            "seen. Copy the model folder again, or train again."
        ) from error
