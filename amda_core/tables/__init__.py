"""The one reader of users' tables: CSV, TSV, workbooks, JSON, JSON Lines and Parquet."""

from amda_core.tables.cells import (
    ANY_NUMBER,
    TEXT,
    Scale,
    cell_error,
    plain_name,
    to_numbers,
    to_text,
)
from amda_core.tables.reader import read_list, read_table
from amda_core.tables.text import read_text

__all__ = [
    "ANY_NUMBER",
    "TEXT",
    "Scale",
    "cell_error",
    "plain_name",
    "read_list",
    "read_table",
    "read_text",
    "to_numbers",
    "to_text",
]
