"""The layout of the official AMD-A release, with features scaled as its authors did."""

import json
from pathlib import Path

import pandas as pd

from amda_builder.export.images import file_names, save_images
from amda_builder.export.selection import with_photos, without
from amda_core.errors import AmdaError
from amda_core.manifest import RELEASE_PREFIX, SPLITS, Manifest
from amda_core.progress import log
from feature_extractors.groups import FEATURES, with_features

USAGE = 'pandas.read_csv("train_attributes.csv")'
DATA_FILES = None

ATTRIBUTES = {"color": "Color", "light": "Light", "composition": "Composition"}
LABELS = ["num", "score", *ATTRIBUTES.values()]
PLAIN_COLUMNS = [*LABELS, "color_feature", "light_feature", "composition_feature"]
MIX_COLUMNS = [*LABELS, "light_feature", "color_feature", "composition_feature"]
FILLER = 1  # every attribute in the `_mix` files
DIVISORS = dict.fromkeys(FEATURES["light"], 255) | {
    "color_rgb_dominant_count": 206,
    "color_hsv_dominant_count": 380,
    "color_hue_count": 20,
    "color_hue_contrast": 180,
}
ALL_FEATURES = [name for names in FEATURES.values() for name in names]


def write(manifest: Manifest, folder: Path, jobs: int | None) -> pd.DataFrame:
    unrated = manifest.rows.reindex(columns=["overall"])["overall"].isna()
    rows = without(manifest.rows, unrated, "have no overall score")
    rows, features = _scaled_features(Manifest(rows, manifest.info), jobs)

    table = rows.reindex(columns=["overall", *ATTRIBUTES]).set_axis(LABELS[1:], axis="columns")
    table["num"] = file_names(rows["id"])
    for group, names in FEATURES.items():
        table[f"{group}_feature"] = list(map(json.dumps, features[list(names)].to_numpy().tolist()))
    if (readable := rows["path"].notna() & rows["error"].isna()).any():
        wanted = table["num"][readable].tolist()
        table.loc[readable, "num"] = save_images(rows[readable], wanted, folder / "images", jobs)

    rated = table[list(ATTRIBUTES.values())].notna()
    if partly := (rated.any(axis=1) & ~rated.all(axis=1)).sum():
        log.warning(f"Rows that lack some attribute are in the _mix files only: {partly:,}.")
    for split in SPLITS:
        here = rows["split"] == split
        plain = table[here & rated.all(axis=1)][PLAIN_COLUMNS]
        mix = table[here].assign(**dict.fromkeys(ATTRIBUTES.values(), FILLER))[MIX_COLUMNS]
        for name, part in ((f"{split}_attributes", plain), (f"{split}_attributes_mix", mix)):
            part.to_csv(folder / f"{name}.csv", index=False, lineterminator="\r\n")
    return rows


def _scaled_features(manifest: Manifest, jobs: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that have features, and those: the release's own or ours, never some of each."""
    stored = manifest.rows.reindex(columns=[RELEASE_PREFIX + name for name in ALL_FEATURES])
    if stored.notna().all(axis=None):
        return manifest.rows, stored.set_axis(ALL_FEATURES, axis="columns")
    if manifest.rows["path"].isna().all():
        raise AmdaError(
            "This layout holds 21 features, and the manifest has no images to compute them from. "
            "Build it without --labels-only, or export to csv."
        )
    rows = with_photos(with_features(manifest, FEATURES, jobs=jobs).rows)
    divisors = [DIVISORS.get(name, 1) for name in ALL_FEATURES]
    return rows, rows[ALL_FEATURES].astype(float) / divisors
