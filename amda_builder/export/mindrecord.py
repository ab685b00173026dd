"""MindRecord: a file and its index per split, with the encoded photo in the field `image`."""

import re
from pathlib import Path

import pandas as pd
from mindspore.mindrecord import FileWriter

from amda_builder.export.images import image_files
from amda_builder.export.selection import by_split, metadata, with_photos
from amda_core.errors import AmdaError
from amda_core.manifest import Manifest

USAGE = 'mindspore.dataset.MindDataset("train.mindrecord")'
DATA_FILES = None
PAGE_BYTES = 2**27  # a record must fit in a page, and the default of 32 MiB is one large photo
BATCH_BYTES = 2**25


def write(manifest: Manifest, folder: Path, jobs: int | None) -> pd.DataFrame:
    rows = with_photos(manifest.rows)
    table, schema = _fields(metadata(rows))
    for split, part in by_split(rows):
        writer = FileWriter(str(folder / f"{split}.mindrecord"))
        writer.set_page_size(PAGE_BYTES)
        writer.add_schema(schema | {"image": {"type": "bytes"}})
        writer.add_index(["id"])  # By default every field is indexed, and a NaN then aborts Python.
        batch, size = [], 0
        records = table.loc[part.index].itertuples(index=False, name=None)
        for values, image in zip(records, image_files(part, jobs), strict=True):
            batch.append(dict(zip(schema, values, strict=True), image=image.data))
            size += len(image.data)
            if size >= BATCH_BYTES:
                writer.write_raw_data(batch)
                batch, size = [], 0
        if batch:
            writer.write_raw_data(batch)
        writer.commit()
    return rows


def _fields(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, dict[str, str]]]:
    """MindRecord has no nulls, and its names are ASCII words: numbers get NaN and text gets ""."""
    columns, schema = {}, {}
    for column, values in table.items():
        name = re.sub(r"\W", "_", str(column), flags=re.ASCII)
        if name in columns or name == "image":
            raise AmdaError(f"MindRecord has no free name for the column {column!r}. Rename it.")
        if not pd.api.types.is_numeric_dtype(values):
            kind, values = "string", values.astype("string").fillna("")
        elif pd.api.types.is_integer_dtype(values) and values.notna().all():
            kind, values = "int64", values.astype("int64")
        else:
            kind, values = "float64", values.astype("float64")
        columns[name], schema[name] = values, {"type": kind}
    return pd.DataFrame(columns), schema
