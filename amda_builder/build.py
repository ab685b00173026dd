"""From a recipe to a manifest."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from amda_builder.account import log_account
from amda_builder.balance import balancing_weights, surplus_rows
from amda_builder.calibration import calibrate
from amda_builder.duplicates import group_copies, spare_copies
from amda_builder.labels import average_with_overall, described_as_averaged
from amda_builder.part import Part, count_left_out
from amda_builder.read_source import check_some_image, is_present, read_part, start_reading
from amda_builder.recipe import Recipe
from amda_builder.release import read_release
from amda_builder.selection import apply_filters, apply_lists
from amda_builder.sources.kind import Needs
from amda_builder.splits import assign_splits
from amda_core.columns import repeated
from amda_core.errors import AmdaError
from amda_core.manifest import (
    ATTRIBUTES,
    FIRST_COLUMNS,
    IMAGE_COLUMNS,
    STANDARD_LABELS,
    Manifest,
    ManifestInfo,
    SourceInfo,
)
from amda_core.tables import TEXT

if TYPE_CHECKING:
    from feature_extractors.measurement import Measurement

NO_IMAGE = "image file not found"
TEXT_COLUMNS = ("category", "path", "split", "sha256", "fingerprint", "error")
WHOLE_COLUMNS = ("votes", "width", "height")


def build_manifest(
    recipe: Recipe,
    *,
    labels_only: bool = False,
    jobs: int | None = None,
    also: Iterable["Measurement"] = (),
) -> Manifest:
    """Read, choose, measure, group, split, calibrate and balance.

    `also` are taken from the same decode of each photo, into the cache.
    """
    parts = _read_parts(recipe, Needs(not labels_only, recipe.group_columns))
    averaged = _settle_averaging(parts, recipe)
    sources = {part.info.name: part.info for part in parts}
    rows = _merge(parts)
    named = (label for info in sources.values() for label in info.label_origins)
    all_labels = list(dict.fromkeys([*STANDARD_LABELS, *named]))
    rows = _with_every_column(rows, all_labels)
    labels = [label for label in all_labels if rows[label].count()]

    if labels_only:
        rows["path"] = repeated(None, rows.index)
    else:
        rows = _with_image_columns(rows, jobs, also)
    rows["group"] = group_copies(rows, recipe.duplicates)
    rows, split_report = assign_splits(rows, recipe.split)
    if recipe.calibration:
        rows = calibrate(rows, labels, recipe.calibration, sources)
    if recipe.duplicates.drop:
        rows = _leave_out(rows, spare_copies(rows), "a copy of another row", sources)
    if recipe.balance and recipe.balance.by == "selection":
        surplus = surplus_rows(rows, recipe.balance, recipe.seed)
        rows = _leave_out(rows, surplus, "not selected by [balance]", sources)
    elif recipe.balance:
        rows["weight"] = rows.get("weight", 1.0) * balancing_weights(rows, recipe.balance)

    for name, count in rows["source"].value_counts().items():
        sources[name].rows_kept = int(count)
    info = ManifestInfo(
        labels=labels,
        recipe=recipe.as_written,
        sources=list(sources.values()),
        synthetic=any(
            each.synthetic for part in parts for each in (part.source, *part.source.join)
        ),
        averaged=averaged,
        splits=split_report.model_dump(),
    )
    manifest = Manifest(_in_order(rows, all_labels), info)
    log_account(manifest, split_report)
    return manifest


def _read_parts(recipe: Recipe, needs: Needs) -> list[Part]:
    by_source = []
    for source in filter(is_present, recipe.sources):
        reading = start_reading(source, needs)
        if source.kind == "amd-a":
            parts = read_release(reading, averaged=recipe.average_with_overall)
        else:
            parts = [read_part(reading)]
        check_some_image(parts, reading)
        by_source.append(parts)
    if not by_source:
        paths = ", ".join(str(source.path) for source in recipe.sources)
        raise AmdaError(f"None of the recipe's sources is there. It looks for {paths}.")

    every_part = [part for parts in by_source for part in parts]
    apply_lists(every_part, recipe.include, recipe.exclude)
    for parts in by_source:
        apply_filters(parts, recipe.seed)
    return every_part


def _settle_averaging(parts: list[Part], recipe: Recipe) -> bool:
    """Make sure that an attribute means one thing throughout, and say whether it is averaged."""
    rated = [part for part in parts if part.rows.filter(ATTRIBUTES).count().any()]
    plain = [part for part in rated if not part.averaged]
    if recipe.average_with_overall:
        for part in plain:
            if not part.rows.filter(["overall"]).count().any():
                raise AmdaError(
                    f"The source {part.info.name!r} has no overall score to average its attributes "
                    "with. Remove it, or set average_with_overall = false."
                )
            part.rows = average_with_overall(part.rows)
            part.info.label_origins = described_as_averaged(part.info.label_origins)
    elif plain and len(plain) < len(rated):
        raise AmdaError(
            "AMD-A's release averages each attribute with the overall score, and "
            f"{plain[0].info.name!r} does not, so their attributes cannot share a column. Put "
            "average_with_overall = true at the top of the recipe to average all alike, or "
            'recompute the release\'s with ratings = "raw" (see `amda init amd-a`).'
        )
    return bool(rated) and (recipe.average_with_overall or not plain)


def _merge(parts: list[Part]) -> pd.DataFrame:
    tables = [part.rows.filter(regex="^[^_]") for part in parts if len(part.rows)]
    if not tables:
        reasons = sorted({reason for part in parts for reason in part.info.left_out})
        raise AmdaError(f"No row is left ({'; '.join(reasons)}). Loosen the recipe's filters.")
    rows = pd.concat([table.dropna(axis=1, how="all") for table in tables], ignore_index=True)
    return rows.assign(weight=rows["weight"].fillna(1.0)) if "weight" in rows else rows


def _with_every_column(rows: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """Every manifest has the same columns in the same types, null where nothing is known."""
    for column in TEXT_COLUMNS:
        rows[column] = rows[column].astype(TEXT) if column in rows else repeated(None, rows.index)
    for column in (*labels, *(f"raw_{label}" for label in labels), "spread"):
        rows[column] = rows[column].astype(float) if column in rows else np.nan
    for column in WHOLE_COLUMNS:
        values = rows[column].to_numpy(float) if column in rows else np.full(len(rows), np.nan)
        unknown = np.isnan(values)
        rows[column] = pd.arrays.IntegerArray(
            np.where(unknown, 0, values).astype(np.int64), unknown
        )
    return rows


def _with_image_columns(
    rows: pd.DataFrame, jobs: int | None, also: Iterable["Measurement"]
) -> pd.DataFrame:
    # These import OpenCV and Pillow, which a build of labels alone does without.
    from feature_extractors.copies.fingerprint import FINGERPRINT
    from feature_extractors.measures.size import SIZE
    from feature_extractors.runner.measuring import measure_in_chunks

    paths = rows["path"].dropna()
    chunks = measure_in_chunks(paths, [SIZE, FINGERPRINT, *also], jobs=jobs, task="Reading photos")
    measured = pd.concat(chunk[list(IMAGE_COLUMNS)] for chunk in chunks).set_axis(paths.index)
    rows = rows.assign(**measured.astype(rows.dtypes[list(IMAGE_COLUMNS)]))
    return rows.assign(error=rows["error"].mask(rows["path"].isna(), NO_IMAGE))


def _leave_out(
    rows: pd.DataFrame, unwanted: pd.Series, reason: str, sources: dict[str, SourceInfo]
) -> pd.DataFrame:
    for name, count in rows["source"][unwanted].value_counts().items():
        count_left_out(sources[name], reason, int(count))
    return rows[~unwanted].reset_index(drop=True)


def _in_order(rows: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    raw = [f"raw_{label}" for label in labels]
    first = [*FIRST_COLUMNS, *labels, *raw, "votes", "spread", *IMAGE_COLUMNS]
    return rows[list(dict.fromkeys([*first, *rows]))]
