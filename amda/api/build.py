import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from amda_builder.build import build_manifest
from amda_builder.recipe import Recipe
from amda_core.errors import AmdaError
from amda_core.files import StrPath, check_not_an_input


def build(
    recipe: StrPath | None = None,
    *,
    source: StrPath | Sequence[StrPath] = (),
    out: StrPath | None = None,
    labels_only: bool = False,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Merge rating datasets into a manifest, and return its rows.

    Args:
        recipe: A TOML file, such as `init` writes.
        source: Downloads to add, each as "KIND=PATH", or as a path in a known layout.
        out: The Parquet file to write, if any.
        labels_only: Read no images. `path` is null, and copies show only by their ids.
        jobs: Photos to work on at once. By default, the CPUs that this process may use.
    """
    sources = [source] if isinstance(source, str | os.PathLike) else source
    if recipe is None and not sources:
        raise AmdaError("Give a recipe, or --source KIND=PATH. `amda init` writes a recipe.")
    parsed = Recipe.read(recipe, sources)
    if out is not None:
        _check_output(Path(out), parsed)
    manifest = build_manifest(parsed, labels_only=labels_only, jobs=jobs)
    if out is not None:
        manifest.write(out)
    return manifest.rows


def _check_output(out: Path, recipe: Recipe) -> None:
    if out.suffix.lower() != ".parquet":
        raise AmdaError(
            f"A manifest is a Parquet file, so {out} should end in .parquet. `amda export` turns "
            "it into other formats."
        )
    check_not_an_input(out, [source.path for source in recipe.all_sources()])
