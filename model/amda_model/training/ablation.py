"""The paper's Tables 5, 6 and 7 on any manifest. All rows share one first stage."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.manifest import Manifest
from amda_core.progress import log
from amda_core.ranks import LEAST_PAIRS
from amda_model.framework import use_device
from amda_model.training.checkpoints import Checkpoints, checkpoints_beside
from amda_model.training.examples import Examples
from amda_model.training.layers import OVERALL, load_weights, weights_of
from amda_model.training.paper import as_trained, stage_order, train_branch
from amda_model.training.paper_backbone import Foundation, lay_foundation
from amda_model.training.paper_network import PaperHeads
from amda_model.training.photos import prepare
from amda_model.training.resources import Resources
from amda_model.training.settings import Settings

SOFT_WEIGHTS = (0.0, 0.1, 0.2, 0.3, 0.4)


def predict_variants(
    manifest: Manifest, out: Path, settings: Settings, resources: Resources, seeds: int
) -> pd.DataFrame:
    """A row for each seed, variant, label and test photo, with its rating and prediction."""
    in_test = manifest.rows.loc[manifest.rows["split"] == "test", manifest.info.labels]
    if in_test.count().max() < LEAST_PAIRS:
        raise AmdaError(
            f"An ablation is measured on the test split: it needs {LEAST_PAIRS} rated rows there."
        )
    use_device(resources.device)
    photos = prepare(manifest, settings, resources, with_test=True)
    examples, test = photos.examples(settings), photos.rows[photos.rows["split"] == "test"]
    features = examples.features_of(test)
    parts = []
    with checkpoints_beside(out, settings, examples.digest(), photos.origin) as checkpoints:
        foundation = lay_foundation(photos, examples, resources, checkpoints)
        for number in range(seeds):
            log.info(f"Seed {number + 1} of {seeds}.")
            seeded = _varied(examples, seed=settings.seed + number)
            for variant, labels, heads in _train_variants(seeded, foundation, checkpoints):
                trained = as_trained(heads, variant, foundation, [])
                scores = trained.scores(test.index.to_numpy(), features)
                facts = variant.settings.model_dump(include={"seed", "fusion", "soft_weight"})
                for label in labels:
                    predicted = scores[:, examples.labels.index(label)]
                    rows = test[["id", "group"]].assign(label=label, **facts)
                    parts.append(rows.assign(rated=test[label], predicted=predicted))
    return pd.concat(parts, ignore_index=True).dropna(subset="rated")


def _train_variants(
    examples: Examples, foundation: Foundation, checkpoints: Checkpoints
) -> Iterator[tuple[Examples, list[str], PaperHeads]]:
    """Give each variant's settings, the labels that it trained, and its network."""

    def trained(variant: Examples, labels: list[str], earlier: PaperHeads | None) -> PaperHeads:
        heads, settings = PaperHeads(variant, foundation.classes), variant.settings
        if earlier is not None:
            for place in earlier.branches.attributes:
                load_weights(heads.branches.each[place], weights_of(earlier.branches.each[place]))
        own = checkpoints.within(f"{settings.seed}-{settings.fusion}-{settings.soft_weight}")
        for label in labels:
            train_branch(heads, label, variant, foundation, own)
        return heads

    attributes = [label for label in stage_order(examples) if label != OVERALL]
    fused = None
    if attributes:
        plain = _varied(examples, fusion=False)
        yield plain, attributes, trained(plain, attributes, None)
        fused = trained(examples, attributes, None)
        yield examples, attributes, fused
    if OVERALL in examples.labels:
        for weight in SOFT_WEIGHTS:
            variant = _varied(examples, soft_weight=weight)
            yield variant, [OVERALL], trained(variant, [OVERALL], fused)


def _varied(examples: Examples, **changes: Any) -> Examples:
    """Other settings for the same train and valid rows."""
    splits = pd.Series(examples.valid, examples.rows.index).map({True: "valid", False: "train"})
    settings = examples.settings.model_copy(update=changes)
    return replace(examples, rows=examples.rows.assign(split=splits), settings=settings)
