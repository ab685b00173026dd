"""WebDataset: tar shards in which each sample is a `.jpg` and a `.json`."""

import io
import tarfile
from itertools import groupby
from pathlib import Path

import pandas as pd

from amda_builder.export.images import image_files
from amda_builder.export.selection import by_split, metadata, shuffled, with_photos
from amda_core.manifest import Manifest

USAGE = 'webdataset.WebDataset(glob("train-*.tar"), shardshuffle=100).decode("pil")'
DATA_FILES = "{split}-*.tar"
SAMPLES_PER_SHARD = 1000


def write(manifest: Manifest, folder: Path, jobs: int | None) -> pd.DataFrame:
    rows = with_photos(manifest.rows)
    for split, part in by_split(shuffled(rows)):
        table = metadata(part)
        # JPEG alone, because clients expect the same keys in every sample.
        images = enumerate(image_files(part, jobs, formats=("JPEG",)))
        for number, samples in groupby(images, lambda sample: sample[0] // SAMPLES_PER_SHARD):
            shard = table.iloc[number * SAMPLES_PER_SHARD : (number + 1) * SAMPLES_PER_SHARD]
            records = shard.to_json(orient="records", lines=True, double_precision=15).splitlines()
            with tarfile.open(folder / f"{split}-{number:06}.tar", "w") as archive:
                for (position, image), record in zip(samples, records, strict=True):
                    _add(archive, f"{split}{position:09}.jpg", image.data)
                    _add(archive, f"{split}{position:09}.json", record.encode())
    return rows


def _add(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))
