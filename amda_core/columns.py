"""Operations on columns of text that stay in Arrow, where pandas would visit each row in Python."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from amda_core.tables import TEXT


def is_among(values: pd.Series, others: pd.Series) -> np.ndarray:
    return np.asarray(pc.is_in(_arrow(values), _arrow(others), skip_nulls=True))


def look_up(keys: pd.Series, table: Mapping[str, str | None] | pd.Series) -> pd.Series:
    """The text that `table` has for each key, or null."""
    table = pd.Series(table, dtype=TEXT)
    positions = pc.index_in(_arrow(keys), _arrow(table.index.to_series()), skip_nulls=True)
    return pd.Series(_arrow(table).take(positions), keys.index, dtype=TEXT)


def repeated(text: str | None, index: pd.Index) -> pd.Series:
    return pd.Series(pa.repeat(pa.scalar(text, pa.large_string()), len(index)), index, dtype=TEXT)


def _arrow(values: pd.Series) -> pa.Array | pa.ChunkedArray:
    return pa.array(values.astype(TEXT))
