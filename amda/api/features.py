from collections.abc import Iterable

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from feature_extractors.bulk.inputs import Inputs
from feature_extractors.bulk.run import run_bulk
from feature_extractors.groups import GROUPS, SIZE, named_groups
from feature_extractors.images.loader import MAX_PIXELS
from feature_extractors.runner.job import TIMEOUT


def features(
    inputs: Inputs,
    *,
    out: StrPath | None = None,
    groups: str | Iterable[str] = tuple(GROUPS),
    jobs: int | None = None,
    scheduler: str | None = None,
    part: str | tuple[int, int] | None = None,
    max_pixels: int = MAX_PIXELS,
    timeout: float = TIMEOUT,
) -> pd.DataFrame:
    """Measure the light, colour, composition and quality of photos.

    Args:
        inputs: A manifest, whose columns are kept; or one or many of: paths or URLs of photos,
            folders and zip or tar archives, globs, a file's bytes, RGB arrays and PIL images.
        out: A .parquet or .csv file to write, or a folder for one Parquet file per shard.
        groups: Any of light, color, composition and quality.
        jobs: Photos to work on at once; by default, the CPUs that this process may use.
        scheduler: The address of a Dask scheduler, to run on its cluster.
        part: "I/N" or (I, N), to do the I-th of N equal shares of the input.
        max_pixels: Larger images are refused, from their header.
        timeout: The seconds after which a photo is given up on.

    Returns:
        A row per photo: `path`, `error` (null, or why the photo could not be used), `sha256`,
        `width`, `height` and the features, with `shard` and `key` for photos from archives.
        If `out` is a folder, a row per file in it instead: `output`, `rows`, `errors` and
        `was_finished`.
    """
    if not (measurements := named_groups(groups)):
        raise AmdaError(f"Name at least one feature group: {', '.join(GROUPS)}.")
    return run_bulk(
        inputs,
        [SIZE, *measurements],
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        part=part,
        max_pixels=max_pixels,
        timeout=timeout,
        task="Features",
    )
