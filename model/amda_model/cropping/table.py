"""The table of crops."""

import numpy as np
import pandas as pd

from amda_model.cropping.measurement import BOX, FIELDS

NAMING_COLUMNS = ("path", "id", "shard", "key")


def row_per_crop(measured: pd.DataFrame) -> pd.DataFrame:
    """Unfold the runner's table, keeping its index. An unusable photo gets one row, of nulls."""
    unusable = np.full(len(FIELDS), np.nan)
    failed = measured["error"].notna()
    vectors = [
        unusable if bad else crops for crops, bad in zip(measured["crops"], failed, strict=True)
    ]
    index = measured.index.repeat([len(vector) // len(FIELDS) for vector in vectors])
    values = np.concatenate([unusable[:0], *vectors]).reshape(-1, len(FIELDS))
    crops = pd.DataFrame(values, index, FIELDS).astype(dict.fromkeys(BOX, "Int64"))
    rank = (crops.groupby(level=0).cumcount() + 1).astype("Int64").mask(crops["score"].isna())
    photos = measured.loc[index]
    return photos.filter(NAMING_COLUMNS).assign(rank=rank, **crops, error=photos["error"])
