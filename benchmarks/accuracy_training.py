"""The tables of docs/training.md, all on OASIS.

python -m benchmarks.accuracy_training [presets] [intervals] [backbones] [sources] [fusion]
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import amda
from amda_core.folds import assign_folds
from amda_core.manifest import ATTRIBUTES, Manifest
from amda_core.ranks import srocc
from amda_model.backbones import BACKBONES
from amda_model.embedding import embed
from amda_model.graphs import backbone_graph
from amda_model.scorer import Scorer
from amda_model.training.settings import Settings
from benchmarks.oasis import (
    COLUMNS,
    holding_out,
    oasis_manifest,
    train_and_score,
    tuned_ridge,
    with_synthetic_attributes,
)
from feature_extractors.groups import FEATURES, with_features

FOLDS = 5
SEEDS = range(10, 13)  # The design was chosen with the folds of seeds 0 to 2.


def theme_folds(manifest: Manifest, seed: int) -> Iterator[np.ndarray]:
    folds = assign_folds(manifest.rows, FOLDS, group_by="theme", seed=seed)
    return (folds == fold for fold in range(FOLDS))


def presets(oasis: Manifest, scratch: Path) -> pd.DataFrame:
    results = []
    for preset in ("fast", "best"):
        vectors, _ = embed(oasis.rows["path"].tolist(), Settings.of(preset).backbone)
        for most, seed in product((300, None), SEEDS):
            for test in theme_folds(oasis, seed):
                part = holding_out(oasis, test, most)
                scored = train_and_score(part, scratch, preset=preset, seed=seed)
                for label, name in COLUMNS.items():
                    rated, predicted = scored[label], scored[f"predicted_{label}"]
                    ridge = tuned_ridge(part.rows, vectors[part.rows.index], label)
                    results.append(
                        {"preset": preset, "photos": most or 478, "label": name}
                        | {"ridge": srocc(rated, ridge), "amda": srocc(rated, predicted)}
                    )
    return pd.DataFrame(results).groupby(["preset", "photos", "label"], sort=False).mean()


def intervals(oasis: Manifest, scratch: Path) -> pd.DataFrame:
    """The share of held-out ratings, of all three labels, that the 90% intervals cover."""
    cases = {
        "new photos": (None, None),
        "new themes, --group-by theme": ("theme", "theme"),
        "new themes, without it": ("theme", None),
    }
    covered: dict[str, list[bool]] = {case: [] for case in cases}
    for case, (held_out_by, group_by) in cases.items():
        folds = assign_folds(oasis.rows, FOLDS, group_by=held_out_by, seed=SEEDS[0])
        for fold in range(FOLDS):
            scored = train_and_score(holding_out(oasis, folds == fold), scratch, group_by=group_by)
            for label in COLUMNS:
                errors = (scored[label] - scored[f"predicted_{label}"]).abs()
                covered[case] += (errors <= scored[f"margin_{label}"]).tolist()
    return pd.DataFrame(covered).mean().to_frame("covered")


def backbones(oasis: Manifest, scratch: Path) -> pd.DataFrame:
    """SROCC for beauty: of ridge on each backbone in each precision, and of the zero-shot model."""
    tests = [test for seed in SEEDS for test in theme_folds(oasis, seed)]
    beauty, paths, results = oasis.rows["overall"], oasis.rows["path"].tolist(), {}
    for backbone in BACKBONES.values():
        for precision in backbone.precisions:
            vectors, _ = embed(paths, backbone_graph(backbone, precision=precision))
            results[f"{backbone.name}, {precision}"] = [
                srocc(beauty[test], tuned_ridge(holding_out(oasis, test).rows, vectors, "overall"))
                for test in tests
            ]
    scores = Scorer("zero-shot").score_manifest(oasis)["overall"]
    results["zero-shot"] = [srocc(beauty[test], scores[test]) for test in tests]
    return pd.DataFrame(results).mean().to_frame("srocc")


def sources(oasis: Manifest, scratch: Path) -> pd.DataFrame:
    """SROCC against the true beauty, and how much higher the first source is scored."""
    rows, truth = oasis.rows, oasis.rows["overall"]
    nature = rows["category"].isin(["Animal", "Scenery"])
    picked = truth + np.random.default_rng(0).normal(0, 0.1, len(rows)) > truth.median()
    cases = {
        "nature, true ratings": (nature, truth),
        "nature, ratings x 0.6": (nature, truth.mask(nature, 0.6 * truth)),
        "picked for beauty, true ratings": (picked, truth),
    }
    info, results = oasis.info.model_copy(update={"labels": ["overall"]}), []
    for (case, (first, ratings)), scales in product(cases.items(), (False, True)):
        mixed = Manifest(rows.assign(source=np.where(first, "a", "b"), overall=ratings), info)
        for test in theme_folds(oasis, 0):
            scored = train_and_score(holding_out(mixed, test), scratch, source_scales=scales)
            both = pd.concat([truth[test], scored["predicted_overall"]], axis=1)
            gaps = both[first[test]].mean() - both[~first[test]].mean()
            results.append(
                {"case": case, "scales": scales, "srocc": srocc(*both.to_numpy().T)}
                | {"true gap": gaps["overall"], "scored gap": gaps["predicted_overall"]}
            )
    return pd.DataFrame(results).groupby(["case", "scales"], sort=False).mean()


def fusion(oasis: Manifest, scratch: Path) -> pd.DataFrame:
    """Each attribute's SROCC on one fold, with one group of features shuffled among its photos."""
    manifest = with_synthetic_attributes(oasis)
    test = train_and_score(holding_out(manifest, next(theme_folds(oasis, 0))), scratch)
    scorer, results = amda.load(scratch / "model"), {}
    for group in ("none", *ATTRIBUTES):
        shuffled = test.sample(frac=1, random_state=0).set_axis(test.index)
        rows = test.assign(**shuffled[list(FEATURES.get(group, ()))])
        scores = scorer.score_manifest(Manifest(rows, manifest.info))
        results[f"shuffled: {group}"] = {
            name: srocc(test[name], scores[name]) for name in ATTRIBUTES
        }
    return pd.DataFrame(results).T


if __name__ == "__main__":
    tables = {table.__name__: table for table in (presets, intervals, backbones, sources, fusion)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or tables:
            table = tables[name](with_features(oasis_manifest(), ATTRIBUTES), Path(folder))
            print(table.round(4).to_string(), end="\n\n", flush=True)
