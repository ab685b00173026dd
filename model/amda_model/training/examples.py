"""The rows that a model learns from, with their ratings, weights and features as arrays."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from amda_core.errors import AmdaError
from amda_core.folds import draw, inseparable
from amda_core.manifest import ATTRIBUTES, RELEASE_PREFIX
from amda_core.ranks import srocc
from amda_model.training.settings import Settings

LEAST_RATINGS = 5
VALID_SHARE = 0.1
ENOUGH_VALID = 1000
CLASSES = 10
RAREST_SHARE = 0.01  # Balancing counts a rarer class as this common, or one photo could rule.


@dataclass(frozen=True)
class Examples:
    """`rows` is indexed by position among all the photos that were prepared."""

    rows: pd.DataFrame
    labels: list[str]
    feature_columns: list[str]
    settings: Settings

    @classmethod
    def of(
        cls, rows: pd.DataFrame, labels: list[str], feature_columns: list[str], settings: Settings
    ) -> "Examples":
        """Keep the train and valid rows that count, and the labels that enough have."""
        rows = rows[rows["split"].isin(["train", "valid"])]
        if settings.weights == "manifest" and "weight" in rows:
            rows = rows[rows["weight"].fillna(1) > 0]
        counts = rows.loc[rows["split"] == "train", labels].count()
        learnable = [label for label in labels if counts[label] >= LEAST_RATINGS]
        if not learnable:
            raise AmdaError(
                f"Training needs {LEAST_RATINGS} usable photos in the train split that are rated "
                f"for one label, and there are {max(counts, default=0)}. "
                "`amda stats` shows the splits and the unreadable photos."
            )
        return cls(rows.dropna(subset=learnable, how="all"), learnable, feature_columns, settings)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def positions(self) -> np.ndarray:
        return self.rows.index.to_numpy()

    @cached_property
    def ratings(self) -> np.ndarray:
        """A column per label, NaN where it is not rated."""
        return self.rows[self.labels].to_numpy(np.float64, na_value=np.nan)

    @cached_property
    def rated(self) -> np.ndarray:
        return ~np.isnan(self.ratings)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each rating's weight: 1 on average, and 0 where there is none."""
        weights = self.rated.astype(np.float64)
        if self.settings.weights == "balanced":
            weights = np.column_stack([balanced_weights(column) for column in self.ratings.T])
        elif self.settings.weights == "manifest" and "weight" in self.rows:
            weights *= self.rows[["weight"]].to_numpy(np.float64, na_value=1.0)
        return weights * (self.rated.sum(0) / weights.sum(0))

    @cached_property
    def features(self) -> np.ndarray:
        return self.features_of(self.rows)

    def features_of(self, rows: pd.DataFrame) -> np.ndarray:
        """In natural units, with the examples' mean in place of a null."""
        values = rows[self.feature_columns].to_numpy(np.float32, na_value=np.nan)
        return np.where(np.isnan(values), np.array(self.feature_means, np.float32), values)

    @cached_property
    def feature_means(self) -> list[float]:
        return self.rows[self.feature_columns].astype(float).mean().fillna(0).tolist()

    @cached_property
    def sources(self) -> np.ndarray:
        return pd.factorize(self.rows["source"])[0]

    @cached_property
    def groups(self) -> np.ndarray:
        return inseparable(self.rows, self.settings.group_by)

    @cached_property
    def valid(self) -> np.ndarray:
        """The valid split, with rows borrowed from train for a label that has too few there."""
        valid = (self.rows["split"] == "valid").to_numpy(bool, copy=True)
        lots = pd.Series(draw(self.rows["id"], self.settings.seed, "valid"))
        turns = lots.groupby(self.groups).transform("min")
        for rated in self.rated.T:
            wanted = min(np.ceil(VALID_SHARE * rated.sum()), ENOUGH_VALID)
            present = (valid & rated).sum()
            if present < wanted / 2:
                places = turns[rated & ~valid].rank(method="max")
                borrowed = self.groups[places.index[places <= wanted - present]]
                more = valid | np.isin(self.groups, borrowed)
                if self.rated[~more].sum(0).min() >= LEAST_RATINGS - 1:
                    valid = more
        return valid

    def split(self, labels: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Which of these rows train the labels, and which check them."""
        rated = self.rated[:, [self.labels.index(label) for label in labels]].any(1)
        train, valid = np.flatnonzero(rated & ~self.valid), np.flatnonzero(rated & self.valid)
        return train, valid if len(valid) else train

    def fused_features(self, label: str) -> slice:
        """An attribute reads its own group of the features, and any other label reads all."""
        if not self.settings.fusion:
            return slice(0, 0)
        if label not in ATTRIBUTES:
            return slice(0, len(self.feature_columns))
        names = [column.removeprefix(RELEASE_PREFIX) for column in self.feature_columns]
        places = [place for place, name in enumerate(names) if name.startswith(f"{label}_")]
        return slice(places[0], places[-1] + 1) if places else slice(0, 0)

    def digest(self) -> str:
        """Changes with anything in the rows that could change the model."""
        names = self.rows.filter(["id", "sha256", "source"]).to_csv(index=False)
        digest = hashlib.sha256(f"{names}{self.labels}".encode())
        for values in (self.ratings, self.weights, self.features, self.groups, self.valid):
            digest.update(values.tobytes())
        return digest.hexdigest()


def classes_of(ratings: np.ndarray) -> np.ndarray:
    """The paper's ten classes, in steps of 0.1. 1 is in the last, and a null in the first."""
    # 0.3 on a scale of 1 to 11 may arrive as 0.29999999.
    return (np.nan_to_num(ratings) * CLASSES + 1e-6).astype(np.int32).clip(0, CLASSES - 1)


def balanced_weights(ratings: np.ndarray) -> np.ndarray:
    """Inverse to the frequency of each rating's class, and 0 for a null."""
    rated, classes = ~np.isnan(ratings), classes_of(ratings)
    shares = np.bincount(classes[rated], minlength=CLASSES) / rated.sum()
    return rated / np.maximum(shares, RAREST_SHARE)[classes]


def srocc_by_label(
    labels: list[str], rated: np.ndarray, predicted: np.ndarray
) -> dict[str, float | None]:
    return dict(zip(labels, map(srocc, rated.T, predicted.T), strict=True))
