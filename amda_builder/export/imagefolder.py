"""Hugging Face's ImageFolder: a folder per split, with its images and `metadata.parquet`."""

from pathlib import Path

import pandas as pd

from amda_builder.export.images import file_names, save_images
from amda_builder.export.selection import by_split, metadata, with_photos
from amda_core.manifest import Manifest

USAGE = 'datasets.load_dataset("path/to/this/folder")'
DATA_FILES = "{split}/*"


def write(manifest: Manifest, folder: Path, jobs: int | None) -> pd.DataFrame:
    rows = with_photos(manifest.rows)
    for split, part in by_split(rows):
        names = save_images(part, file_names(part["id"]), folder / split, jobs)
        # Parquet, since a label that is null throughout one split has no type in CSV or JSON.
        table = metadata(part).assign(file_name=pd.Series(names, part.index, object))
        table.to_parquet(folder / split / "metadata.parquet", index=False)
    return rows
