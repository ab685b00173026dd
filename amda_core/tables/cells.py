"""From the cells of a column to clean text or numbers."""

import math
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from amda_core.errors import AmdaError

Scale = tuple[float, float]

TEXT = pd.StringDtype("pyarrow")
ANY_NUMBER: Scale = (-math.inf, math.inf)
NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "<na>", "none", "null"}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
COMMA_BEFORE_THREE_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def plain_name(name: str) -> str:
    """What is left of a name once letter case, spaces, hyphens and underscores are ignored."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())


def to_text(cells: pd.Series) -> pd.Series:
    """Trimmed text with composed accents, and null for an empty cell."""
    text = cells.astype(TEXT).str.strip()
    unusual = pc.invert(pc.string_is_ascii(pa.array(text))).fill_null(False)
    if pc.any(unusual).as_py():
        mask = np.asarray(unusual)
        text[mask] = text[mask].str.normalize("NFC")
    return text.mask(text.eq("").fillna(False))


def to_numbers(
    cells: pd.Series, file: Path, scale: Scale = ANY_NUMBER, missing: Collection[str] = ()
) -> pd.Series:
    """Floats within `scale`, and NaN for no value. The index holds the rows' numbers in `file`."""
    values = None if missing else _plain_numbers(cells)
    if values is None:
        values = _written_numbers(cells, file, scale, missing)
    low, high = scale
    outside = (values < low) | (values > high)
    if outside.any():
        count = f" ({outside.sum():,} rows are)" if outside.sum() > 1 else ""
        problem = (
            f"below {low:g}{count}. Correct it."
            if high == math.inf
            else f"outside its scale of {low:g} to {high:g}{count}. Correct the value, or declare "
            "the right `scale` in the recipe."
        )
        raise cell_error(cells, outside.argmax(), file, problem)
    return pd.Series(values, index=cells.index, name=cells.name)


def _plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """The fast way, for a column that holds nothing but finite numbers with decimal points."""
    try:
        values = pa.array(cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None


def _written_numbers(
    cells: pd.Series, file: Path, scale: Scale, missing: Collection[str]
) -> np.ndarray:
    codes, distinct = pd.factorize(cells.astype(TEXT).fillna(""))
    spellings = [_plain_number(cell) for cell in distinct.tolist()]
    markers = {_plain_number(marker) for marker in missing}
    values = np.full(len(spellings), np.nan)
    for code, spelling in enumerate(spellings):
        if NUMBER.fullmatch(spelling) and math.isfinite(_float(spelling)):
            values[code] = _float(spelling)
        elif spelling not in NO_VALUE and spelling not in markers:
            problem = "not a number. Correct it, or empty the cell if there is no value."
            raise cell_error(cells, (codes == code).argmax(), file, problem)
    marker_values = [_float(marker) for marker in markers if NUMBER.fullmatch(marker)]
    values[np.isin(values, marker_values)] = np.nan
    if (doubtful := _ambiguous_comma(spellings, scale)) is not None:
        problem = "ambiguous: its comma may mark decimals or thousands. Write it without a comma."
        raise cell_error(cells, (codes == doubtful).argmax(), file, problem)
    return values[codes]


def _plain_number(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")


def _float(spelling: str) -> float:
    return float(spelling.replace(",", "."))


def _ambiguous_comma(spellings: list[str], scale: Scale) -> int | None:
    """Find a 1,234 that neither the scale nor the column's other commas show to be a decimal."""
    low, high = scale
    with_comma = [code for code, spelling in enumerate(spellings) if "," in spelling]
    could_be_thousands = all(
        COMMA_BEFORE_THREE_DIGITS.fullmatch(spellings[code])
        and low <= float(spellings[code].replace(",", "")) <= high
        for code in with_comma
    )
    return with_comma[0] if with_comma and could_be_thousands else None


def cell_error(cells: pd.Series, position: int | np.integer, file: Path, is_: str) -> AmdaError:
    row, cell = cells.index[position], str(cells.iloc[position]).strip()
    return AmdaError(f"{file}, row {row}: {cell[:60]!r} in column {cells.name!r} is {is_}")
