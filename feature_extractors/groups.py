"""The feature groups by name, and how a manifest gets them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from amda_core.errors import AmdaError
from feature_extractors.manifest_columns import with_columns
from feature_extractors.measurement import Measurement
from feature_extractors.measures.composition import COMPOSITION
from feature_extractors.measures.light_color import COLOR, LIGHT
from feature_extractors.measures.quality import QUALITY
from feature_extractors.measures.size import SIZE
from feature_extractors.runner.measuring import measure

if TYPE_CHECKING:
    from amda_core.manifest import Manifest

__all__ = ["FEATURES", "GROUPS", "SIZE", "named_groups", "with_features"]

GROUPS: dict[str, Measurement] = {
    group.name: group for group in (LIGHT, COLOR, COMPOSITION, QUALITY)
}
# The paper's 21, by the label that they describe.
FEATURES: dict[str, tuple[str, ...]] = {
    group.name: tuple(column for column in group.columns if column.startswith(f"{group.name}_"))
    for group in (LIGHT, COLOR, COMPOSITION)
}


def named_groups(names: str | Iterable[str]) -> list[Measurement]:
    """The groups in a list or a comma-separated text, in their usual order."""
    listed = names.split(",") if isinstance(names, str) else names
    wanted = {name.strip().lower().replace("colour", "color") for name in listed} - {""}
    if unknown := wanted - GROUPS.keys():
        raise AmdaError(
            f"There is no feature group {min(unknown)!r}. Choose from {', '.join(GROUPS)}."
        )
    return [group for name, group in GROUPS.items() if name in wanted]


def with_features(
    manifest: "Manifest", groups: Iterable[str], *, also: Sequence[Measurement] = (), **options: Any
) -> "Manifest":
    """The manifest with these groups, computed where they are absent or of another version.

    `also` are taken from the same decode into the cache. The options are the runner's. A photo
    that can no longer be read gets an `error`; a row without a photo gets nulls.
    """
    rows, versions = manifest.rows, manifest.info.feature_versions
    needed = [
        group
        for group in named_groups(groups)
        if versions.get(group.name) != group.version or not set(group.columns) <= set(rows)
    ]
    if not needed:
        return manifest
    measured = measure(rows["path"].dropna(), [*needed, *also], task="Features", **options)
    columns = [column for group in needed for column in group.columns]
    rows = with_columns(rows, measured[["sha256", "error", *columns]])
    versions = versions | {group.name: group.version for group in needed}
    return type(manifest)(rows, manifest.info.model_copy(update={"feature_versions": versions}))
