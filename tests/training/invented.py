"""Invented vectors and ratings, for tests that need no photo."""

import numpy as np
import pandas as pd

from amda_core.manifest import STANDARD_LABELS, Manifest, ManifestInfo
from amda_model.backbones import B0
from amda_model.training.examples import Examples
from amda_model.training.settings import Settings
from feature_extractors.groups import FEATURES, GROUPS

COLUMNS = [column for group in FEATURES.values() for column in group]


def invented_rows(count=200, seed=0, noise=0.03):
    """Four correlated labels. Each attribute also depends on the first feature of its group."""
    generator = np.random.default_rng(seed)
    content = generator.normal(size=(count, 12))
    vectors = (content @ generator.normal(size=(12, B0.width))).astype(np.float32)
    vectors += generator.standard_normal(vectors.shape, np.float32)
    rows = pd.DataFrame(generator.normal(size=(count, len(COLUMNS))), columns=COLUMNS)
    beauty = content[:, :4].sum(1) / 2
    for label in STANDARD_LABELS:
        own = rows[FEATURES[label][0]] if label in FEATURES else 0
        rows[label] = (0.5 + 0.1 * beauty + 0.08 * own + generator.normal(0, noise, count)).clip(
            0, 1
        )
    ids = [f"made/{number}" for number in range(count)]
    splits = np.resize(["train"] * 8 + ["valid", "test"], count)
    return rows.assign(
        id=ids, group=ids, source="made", category=None, split=splits, path=None, error=None
    ), vectors


def feature_rows(count=200, seed=0):
    """Rows whose labels the features alone explain, for training without a backbone."""
    rows, _ = invented_rows(count, seed)
    noise = np.random.default_rng(seed + 1).normal(0, 0.03, (count, len(STANDARD_LABELS)))
    drivers = rows[[group[0] for group in FEATURES.values()]].to_numpy()
    scores = np.column_stack([drivers.sum(1) / 3**0.5, drivers])
    rows[list(STANDARD_LABELS)] = (0.5 + 0.12 * scores + noise).clip(0, 1)
    return rows


def examples_of(rows, preset="fast", labels=STANDARD_LABELS, **settings):
    return Examples.of(rows, list(labels), COLUMNS, Settings.of(preset, **settings))


def write_manifest(rows, file, labels=STANDARD_LABELS):
    versions = {group: GROUPS[group].version for group in FEATURES} if COLUMNS[0] in rows else {}
    if versions:
        rows = rows.assign(subject_x=0.5, subject_y=0.5)  # or composition counts as missing
    Manifest(rows, ManifestInfo(labels=list(labels), feature_versions=versions)).write(file)
    return file
