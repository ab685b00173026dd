"""Getting a manifest's rows ready to train on: checked, with features, and with vectors."""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from amda_core.errors import AmdaError
from amda_core.folds import grouping_column
from amda_core.manifest import ATTRIBUTES, RELEASE_PREFIX, Manifest, check_some_usable
from amda_core.progress import log
from amda_model.backbones import find_backbone
from amda_model.card import NO_BACKBONE
from amda_model.embedding import embed
from amda_model.graphs import Graph, backbone_graph
from amda_model.training.examples import LEAST_RATINGS, Examples
from amda_model.training.resources import Resources
from amda_model.training.settings import Settings
from feature_extractors.groups import FEATURES, GROUPS, SIZE, with_features
from feature_extractors.runner.measuring import measure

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
    graph: Graph | None  # of a frozen backbone
    vectors: np.ndarray | None
    origin: str  # tells one set of pretrained weights from another
    left_out: dict[str, int]

    def examples(self, settings: Settings, rows: pd.DataFrame | None = None) -> Examples:
        """What a model learns from, out of these rows or else all."""
        rows = self.rows if rows is None else rows
        return Examples.of(rows, self.labels, self.feature_columns, settings)


def prepare(
    manifest: Manifest, settings: Settings, resources: Resources, *, with_test: bool
) -> Photos:
    """Embed with a frozen backbone, compute missing features, and drop what is unusable."""
    manifest = _rated_rows(manifest, settings, with_test)
    labels = manifest.info.labels
    graph, vectors, origin = None, None, ""
    if settings.backbone == NO_BACKBONE:
        columns = _stored_columns(manifest.rows)
        groups = [] if columns[0].startswith(RELEASE_PREFIX) else list(ATTRIBUTES)
    else:
        groups = [name for name in ATTRIBUTES if name in labels or set(labels) - set(ATTRIBUTES)]
        columns = [column for group in groups for column in FEATURES[group]]
        backbone, weights = find_backbone(settings.backbone), resources.backbone_weights
        if settings.preset != "paper":
            graph = backbone_graph(backbone, weights=weights, precision=settings.precision)
        origin = graph.digest if graph else str(weights)
        manifest, vectors = _read_photos(manifest, groups, graph, resources)
    rows = with_features(manifest, groups, jobs=resources.jobs).rows
    rows[columns] = rows[columns].astype(float).replace([np.inf, -np.inf], np.nan)
    check_some_usable(rows)
    rows, left_out = _usable(rows, columns, settings)

    versions = {group: GROUPS[group].version for group in groups}
    photos = Photos(rows, labels, columns, versions, graph, vectors, origin, left_out)
    learnable = photos.examples(settings).labels
    for label in (label for label in labels if label not in learnable):
        log.warning(f"{label} gets no branch: it has under {LEAST_RATINGS} ratings to train on.")
    return photos


def _rated_rows(manifest: Manifest, settings: Settings, with_test: bool) -> Manifest:
    """Whatever would stop training later is raised here, before any photo is read."""
    rows = manifest.rows
    labels = [label for label in manifest.info.labels if rows[label].notna().any()]
    if not labels:
        raise AmdaError("The manifest has no ratings to learn from. Build one from a rated source.")
    rows = rows.dropna(subset=labels, how="all")
    if not with_test:
        rows = rows[rows["split"] != "test"]
    for label in labels:
        _check_range(rows, label, 1, "outside 0-1")
    if settings.weights == "manifest" and "weight" in rows:
        _check_range(rows, "weight", sys.float_info.max, "negative or not a finite number")
    if settings.group_by is not None:
        grouping_column(rows, settings.group_by)
    Examples.of(rows, labels, [], settings)
    return Manifest(
        rows.reset_index(drop=True), manifest.info.model_copy(update={"labels": labels})
    )


def _usable(
    rows: pd.DataFrame, columns: list[str], settings: Settings
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows that can be trained on, and how many cannot, by reason."""
    reasons = pd.Series(None, rows.index, dtype="string")
    if settings.backbone == NO_BACKBONE:
        reasons[rows[columns].isna().all(axis=1)] = NO_FEATURES
    else:
        reasons[rows["path"].isna()] = NO_PHOTO
    reasons[rows["error"].notna()] = UNREADABLE
    left_out = {}
    for reason, unusable in rows.groupby(reasons):
        first, left_out[str(reason)] = unusable.iloc[0], len(unusable)
        example = f"{first['id']} ({first['error']})" if reason == UNREADABLE else first["id"]
        log.warning(f"Rated rows left out as {reason}: {len(unusable):,}, such as {example}.")
    return rows[reasons.isna()], left_out


def _read_photos(
    manifest: Manifest, groups: list[str], graph: Graph | None, resources: Resources
) -> tuple[Manifest, np.ndarray | None]:
    """One decode finds the files that have gone bad, and caches the features that are missing."""
    rows, versions, jobs = manifest.rows, manifest.info.feature_versions, resources.jobs
    missing = [GROUPS[group] for group in groups if versions.get(group) != GROUPS[group].version]
    usable = rows["path"].notna() & rows["error"].isna()
    paths = rows["path"].astype(object).where(usable, None).tolist()
    if graph is None:
        vectors, errors = None, measure(paths, [SIZE, *missing], jobs=jobs, task="Reading")["error"]
    else:
        vectors, errors = embed(paths, graph, jobs=jobs, device=resources.device, also=missing)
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
