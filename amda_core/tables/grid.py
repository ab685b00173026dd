"""What every file format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from amda_core.tables.cells import TEXT


@dataclass
class Grid:
    """Text cells in columns 0, 1, ..., indexed by the row numbers that the user sees."""

    header: list[str]
    cells: pd.DataFrame

    @classmethod
    def of_rows(
        cls, header: list[str], rows: Sequence[Sequence[str]], numbers: Sequence[int]
    ) -> "Grid":
        """Short rows are filled with empty cells, and cells beyond the header are dropped."""
        columns = list(zip_longest(header, *rows, fillvalue=""))[: len(header)]
        cells = {at: pd.array(column[1:], dtype=TEXT) for at, column in enumerate(columns)}
        return cls(header, pd.DataFrame(cells, index=pd.Index(numbers, dtype="int64")))

    def without_blank_rows(self) -> "Grid":
        blank = np.ones(len(self.cells), dtype=bool)
        for _, column in self.cells.items():
            blank[blank] = column[blank].fillna("").str.strip().eq("").to_numpy(dtype=bool)
            if not blank.any():
                return self
        return Grid(self.header, self.cells[~blank])
