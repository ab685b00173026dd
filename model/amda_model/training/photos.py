"""Getting a manifest's rows ready to train on: checked, with features, and with vectors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from amda_core.errors import AmdaError
from amda_core.folds import grouping_column
from amda_core.manifest import ATTRIBUTES, Manifest
from amda_core.progress import log
from amda_model.card import NO_BACKBONE, RELEASE_PREFIX
from amda_model.embedding import embed
from amda_model.graphs import Graph
from amda_model.training.examples import LEAST_RATINGS, Examples
from amda_model.training.settings import Settings
from feature_extractors.groups import FEATURES, GROUPS, SIZE, with_features
from feature_extractors.runner import measure

UNREADABLE = "unreadable"
NO_PHOTO = "without a photo"
NO_FEATURES = "without features"


@dataclass(frozen=True)
class Photos:
    """The usable rated rows. Their index is their position in `vectors`."""

    rows: pd.DataFrame
    labels: list[str]
    feature_columns: list[str]
    feature_versions: dict[str, str]
    vectors: np.ndarray | None
    left_out: dict[str, int]

    def examples(self, settings: Settings, rows: pd.DataFrame | None = None) -> Examples:
        """What a model learns from, out of these rows or else all."""
        rows = self.rows if rows is None else rows
        return Examples.of(rows, self.labels, self.feature_columns, settings)


def rated_rows(manifest: Manifest, settings: Settings, *, with_test: bool) -> Manifest:
    """The rows with a rating. A fault that would stop training later is raised here."""
    rows, labels = manifest.rows, [name for name in manifest.info.labels if name in manifest.rows]
    rows = rows.dropna(subset=labels, how="all")
    if rows.empty:
        raise AmdaError("The manifest has no ratings to learn from. Build one from a rated source.")
    if not with_test:
        rows = rows[rows["split"] != "test"]
    for label in labels:
        _check_range(rows, label, 1, "outside 0-1")
    if settings.weights == "manifest" and "weight" in rows:
        _check_range(rows, "weight", np.finfo(np.float32).max, "negative or not a finite number")
    if settings.group_by is not None:
        grouping_column(rows, settings.group_by)
    Examples.of(rows, labels, [], settings)
    return Manifest(rows, manifest.info.model_copy(update={"labels": labels}))


def prepare(
    manifest: Manifest, settings: Settings, graph: Graph | None, *, jobs: int | None, device: str
) -> Photos:
    """Embed with `graph` if there is one, compute missing features, and drop what is unusable."""
    manifest = Manifest(manifest.rows.reset_index(drop=True), manifest.info)
    labels = manifest.info.labels
    groups = [name for name in ATTRIBUTES if name in labels or set(labels) - set(ATTRIBUTES)]
    columns = [column for group in groups for column in FEATURES[group]]
    vectors = None
    if settings.backbone == NO_BACKBONE:
        columns = _stored_columns(manifest.rows)
        groups = [] if columns[0].startswith(RELEASE_PREFIX) else list(ATTRIBUTES)
    else:
        manifest, vectors = _read_photos(manifest, groups, graph, jobs, device)
    rows = with_features(manifest, groups, jobs=jobs).rows
    rows[columns] = rows[columns].astype(float).replace([np.inf, -np.inf], np.nan)

    reasons = pd.Series(None, rows.index, dtype="string")
    if settings.backbone == NO_BACKBONE:
        reasons[rows[columns].isna().all(axis=1)] = NO_FEATURES
    else:
        reasons[rows["path"].isna()] = NO_PHOTO
    reasons[rows["error"].notna()] = UNREADABLE
    left_out = {str(reason): int(count) for reason, count in reasons.value_counts().items()}
    for reason, count in left_out.items():
        first = rows[reasons.eq(reason).fillna(False)].iloc[0]
        example = f"{first['id']}: {first['error']}" if reason == UNREADABLE else first["id"]
        log.warning(f"Rated rows left out as {reason}: {count:,}, such as {example}.")
    versions = {group: GROUPS[group].version for group in groups}
    return Photos(rows[reasons.isna()], labels, columns, versions, vectors, left_out)


def warn_of_scarce_labels(photos: Photos, examples: Examples) -> None:
    for label in photos.labels:
        if label not in examples.labels and photos.rows[label].notna().any():
            log.warning(f"{label} gets no branch: it has under {LEAST_RATINGS} training ratings.")


def _read_photos(
    manifest: Manifest, groups: list[str], graph: Graph | None, jobs: int | None, device: str
) -> tuple[Manifest, np.ndarray | None]:
    """One decode finds the files that have gone bad, and caches the features that are missing."""
    rows, versions = manifest.rows, manifest.info.feature_versions
    missing = [GROUPS[group] for group in groups if versions.get(group) != GROUPS[group].version]
    usable = rows["path"].notna() & rows["error"].isna()
    paths = rows["path"].astype(object).where(usable, None).tolist()
    if graph is None:
        vectors, errors = None, measure(paths, [SIZE, *missing], jobs=jobs, task="Reading")["error"]
    else:
        vectors, errors = embed(paths, graph, jobs=jobs, device=device, also=missing)
    errors = rows["error"].astype(object).where(~usable, errors.to_numpy(object))
    return Manifest(rows.assign(error=errors), manifest.info), vectors


def _stored_columns(rows: pd.DataFrame) -> list[str]:
    """Our 21 features, or the release's where more rows have those. The two are never mixed."""
    ours = [column for group in ATTRIBUTES for column in FEATURES[group]]
    theirs = [RELEASE_PREFIX + column for column in ours]
    with_ours = rows.filter(["path", *ours]).notna().any(axis=1).sum()
    with_theirs = rows.filter(theirs).notna().any(axis=1).sum()
    if not (with_ours or with_theirs):
        raise AmdaError(
            "The manifest has neither photos nor stored features to train on. "
            "Build it without --labels-only."
        )
    return theirs if with_theirs > with_ours else ours


def _check_range(rows: pd.DataFrame, column: str, highest: float, fault: str) -> None:
    values = pd.to_numeric(rows[column], errors="coerce").astype(float)
    wrong = rows[rows[column].notna() & ~values.between(0, highest)]
    if len(wrong):
        first = wrong.iloc[0]
        raise AmdaError(
            f"In the manifest, {column} of {first['id']} is {first[column]}, which is {fault}. "
            "Mend its source and build again."
        )
