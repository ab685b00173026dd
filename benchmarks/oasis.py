"""OASIS as a manifest to train on, and the ridge regression that the presets are held to."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import amda
from amda_core.folds import assign_folds, draw
from amda_core.manifest import ATTRIBUTES, STANDARD_LABELS, Manifest, ManifestInfo
from amda_model.card import ModelCard
from benchmarks.harness import DATA
from feature_extractors.groups import with_features

COLUMNS = {"overall": "beauty", "valence": "valence", "arousal": "arousal"}
SYNTHETIC = {
    "light": ("light_lightness_mean", "light_value_std"),
    "color": ("color_hue_count", "color_hue_contrast"),
    "composition": ("composition_golden_section", "composition_thirds"),
}


def oasis_manifest() -> Manifest:
    """Split about 8:1:1 with each theme kept whole."""
    table = pd.read_csv(DATA / "oasis" / "ratings.csv")
    ids, lots = "oasis/" + table["file"], draw(table["theme"], 0, "split")
    rows = pd.DataFrame(
        {
            "id": ids,
            "source": "oasis",
            "category": table["category"],
            "theme": table["theme"],
            "path": [str(DATA / "oasis" / "images" / name) for name in table["file"]],
            "split": np.select([lots < 0.8, lots < 0.9], ["train", "valid"], "test"),
            "group": ids,
            "error": None,
        }
        | {label: (table[column] - 1) / 6 for label, column in COLUMNS.items()}
    )
    return Manifest(rows, ManifestInfo(labels=list(COLUMNS)))


def with_synthetic_attributes(manifest: Manifest) -> Manifest:
    """Add light, colour and composition labels that are half beauty and half two features."""
    manifest = with_features(manifest, ATTRIBUTES)
    rows, noise = manifest.rows, np.random.default_rng(0)
    for label, columns in SYNTHETIC.items():
        values = rows[["overall", *columns]].astype(float)
        mixed = ((values - values.mean()) / values.std()) @ [1, 0.7, 0.7]
        rows[label] = (0.5 + 0.1 * mixed + noise.normal(0, 0.02, len(rows))).clip(0, 1)
    changes = {"labels": list(STANDARD_LABELS), "synthetic": True}
    return Manifest(rows, manifest.info.model_copy(update=changes))


def holding_out(manifest: Manifest, test: np.ndarray, most: int | None = None) -> Manifest:
    """These rows as the test split, and the others, or `most` of them, as the train split."""
    rows = manifest.rows.assign(split=np.where(test, "test", "train"))
    lots = pd.Series(draw(rows["id"], 0, "most"), rows.index)[~test]
    return Manifest(rows.drop(lots.sort_values().index[most or len(lots) :]), manifest.info)


def train_and_score(manifest: Manifest, folder: Path, **settings: Any) -> pd.DataFrame:
    """Train as a user would, and give the test rows with `predicted_` and `margin_` columns."""
    manifest.write(folder / "manifest.parquet")
    scorer = amda.load(amda.train(folder / "manifest.parquet", out=folder / "model", **settings))
    test = manifest.rows[manifest.rows["split"] == "test"]
    scores = scorer.score_manifest(Manifest(test, manifest.info)).add_prefix("predicted_")
    margins = ModelCard.read(folder / "model").intervals
    return test.join(scores).assign(**{f"margin_{name}": half for name, half in margins.items()})


def tuned_ridge(rows: pd.DataFrame, vectors: np.ndarray, label: str) -> np.ndarray:
    """Predict the test rows from standardised vectors. Inner folds by theme choose the penalty."""
    train = (rows["split"] != "test").to_numpy()
    ratings = rows[label].to_numpy()
    standard = (vectors - vectors[train].mean(0)) / (vectors[train].std(0) + 1e-6)
    kernel = (standard @ standard.T).astype(float) / vectors.shape[1]

    def predict(known: np.ndarray, wanted: np.ndarray, penalty: float) -> np.ndarray:
        square = kernel[np.ix_(known, known)] + penalty * np.eye(known.sum())
        mean = ratings[known].mean()
        return mean + kernel[np.ix_(wanted, known)] @ np.linalg.solve(square, ratings[known] - mean)

    inner = np.full(len(rows), -1)
    inner[train] = assign_folds(rows[train], 5, group_by="theme")

    def error(penalty: float) -> float:
        parts = (inner == fold for fold in range(5))
        return sum(((predict(train & ~p, p, penalty) - ratings[p]) ** 2).sum() for p in parts)

    return predict(train, ~train, min(np.logspace(-2.5, 1.5, 13), key=error))
