"""A model folder, or the zero-shot model, opened for scoring. It needs no MindSpore."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.progress import log
from amda_model import zero_shot
from amda_model.backbones import SIDE, SIGLIP2
from amda_model.card import BACKBONE_FILE, CARD_FILE, HEADS_FILE, NO_BACKBONE, ModelCard
from amda_model.devices import check_device
from amda_model.embedding import PREPROCESSING, Embedding
from amda_model.graphs import Graph, backbone_graph
from amda_model.network import Network
from amda_model.scoring import Column, Heads, Scores, TrainedHeads
from feature_extractors.bulk.inputs import Inputs, as_list
from feature_extractors.groups import GROUPS
from feature_extractors.images.loader import ImageInput, UnusableImageError, load
from feature_extractors.images.padding import without_padding
from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement
from feature_extractors.runner.items import to_item
from feature_extractors.runner.measuring import measure_in_chunks

if TYPE_CHECKING:
    from amda_core.manifest import Manifest

MOST_THREADS = 8  # for one photo; more only wait on each other


class Scorer:
    """Scores photos from 0 to 1 for each of its `labels`; higher is better."""

    def __init__(
        self,
        model: StrPath,
        device: str = "auto",
        *,
        scale: str | None = None,
        backbone_weights: StrPath | None = None,
    ) -> None:
        check_device(device)
        self.name, self.device = os.fspath(model), device
        self.card: ModelCard | None = None  # The zero-shot model has none.
        self._heads: Heads
        self._backbone: Graph | None
        if self.name == zero_shot.NAME and not Path(model, CARD_FILE).exists():
            self._heads = zero_shot.ZeroShotHeads()
            self._outputs = _outputs(self._heads.labels, None, scale)
            self._backbone = backbone_graph(SIGLIP2, weights=backbone_weights)
        else:
            self.card = card = ModelCard.read(model)
            if backbone_weights is not None:
                raise AmdaError(f"{model} holds its own backbone. Leave out --backbone-weights.")
            self._heads, self._backbone = _open_folder(Path(model), card)
            self._outputs = _outputs(card.labels, card, scale)
            if card.synthetic:
                log.warning(
                    f"{model} was trained on synthetic ratings, made by a program and not by "
                    "people. Its scores say nothing about anyone's taste."
                )
        self.labels = self._heads.labels

    def __call__(self, image: ImageInput) -> dict[str, float]:
        """Score one photo: a path, a file's bytes, an RGB array or a PIL image."""
        return self.score_photos([_photo(image)])[0]

    def score(self, images: Inputs) -> pd.DataFrame:
        """Score one photo or many: a row each, with the reason in `error` if it is unusable."""
        errors: list[str | None] = []

        def usable() -> Iterator[Photo]:
            for image in as_list(images):
                try:
                    photo = _photo(image)
                except UnusableImageError as error:
                    errors.append(str(error))
                else:
                    errors.append(None)
                    yield photo

        scores = pd.DataFrame(self.score_photos(usable()), columns=list(self._in_process.columns))
        error = pd.Series(errors, dtype="string")
        scores = scores.set_axis(error.index[error.isna()]).reindex(error.index)
        return scores.astype(float).assign(error=error)

    def score_photos(self, photos: Iterable[Photo]) -> list[dict[str, float]]:
        """Score decoded photos in this process, holding one batch of them at a time."""
        scores = self._in_process
        rows: list[dict[str, float]] = []
        batch = []
        for photo in photos:
            batch.append(scores.measure(photo))
            if len(batch) == scores.batch_size:
                rows += scores.finish(batch)
                batch = []
        return rows + (scores.finish(batch) if batch else [])

    def warm_up(self) -> None:
        """Load the networks and kernels now, so that the first photo is as quick as the rest."""
        self(np.zeros((SIDE, SIDE, 3), np.uint8))

    @cached_property
    def _in_process(self) -> Scores:
        return self.measurement(threads=min(cpu_count(), MOST_THREADS))

    def measurement(self, *, threads: int = 1, remote: bool = False) -> Scores:
        """What the runner takes to score photos in bulk."""
        groups = self._groups_to_measure(stored=())
        return Scores(self._heads, self._embedding(threads, remote), groups, self._outputs)

    def score_manifest(self, manifest: "Manifest", *, jobs: int | None = None) -> pd.DataFrame:
        """A column per label on the mean scale, and `error`, with the index of the manifest's rows.

        Stored features of the model's version are used as they are, and vectors are cached.
        """
        rows = manifest.rows
        groups = self._groups_to_measure(self._stored_columns(manifest))
        embedding = self._embedding()
        measurements = [embedding, *groups] if embedding else groups
        result = pd.DataFrame(np.nan, rows.index, self.labels)
        result["error"] = rows["error"].astype("string")
        for chunk in self._inputs(rows[result["error"].isna()], measurements, jobs):
            result.loc[chunk.index, "error"] = chunk["error"].astype("string")
            if len(usable := chunk[chunk["error"].isna()]):
                result.loc[usable.index, self.labels] = self._score_rows(usable).astype(float)
        return result

    def _inputs(
        self, rows: pd.DataFrame, measurements: Sequence[Measurement], jobs: int | None
    ) -> Iterator[pd.DataFrame]:
        """Chunks of the rows, each with `error` and all that the heads need."""
        stored = rows.reindex(columns=self._heads.feature_columns)
        if not measurements:
            yield stored.assign(error=stored.isna().all(axis=1).map({True: "no stored features"}))
            return
        for chunk in measure_in_chunks(rows["path"], measurements, jobs=jobs, task="Scoring"):
            known = stored.iloc[chunk.index].drop(columns=chunk.columns, errors="ignore")
            yield pd.concat([known, chunk.set_axis(known.index)], axis=1)

    def _score_rows(self, rows: pd.DataFrame) -> np.ndarray:
        inputs = {"vectors": np.stack(rows["vector"].to_numpy())} if self._backbone else {}
        if columns := self._heads.feature_columns:
            inputs["features"] = rows[columns].to_numpy(np.float32, na_value=np.nan)
        return self._heads(**inputs)

    def _embedding(self, threads: int = 1, remote: bool = False) -> Embedding | None:
        if self._backbone is None:
            if self.device == "gpu":
                raise AmdaError(
                    f"{self.name} has no backbone for a GPU to run. Leave out --device."
                )
            return None
        return Embedding(self._backbone, self.device, threads=threads, remote=remote)

    def _stored_columns(self, manifest: "Manifest") -> set[str]:
        """The manifest's columns, but for features of another version than the model's."""
        trained_on = self.card.feature_versions if self.card else {}
        stale = [
            group
            for name, group in GROUPS.items()
            if manifest.info.feature_versions.get(name) != trained_on.get(name)
        ]
        return set(manifest.rows).difference(*(group.columns for group in stale))

    def _groups_to_measure(self, stored: Iterable[str]) -> list[Measurement]:
        missing = set(self._heads.feature_columns).difference(stored)
        if self.card is None or not missing:
            return []
        if self.card.reads_release_features:
            raise AmdaError(
                f"{self.name} was trained on the `release_` columns, which come from the AMD-A "
                "authors' own detectors, so it cannot score images. `amda evaluate` runs it on a "
                "manifest of the release. To score photos, train on photos."
            )
        groups = [group for group in GROUPS.values() if missing & set(group.columns)]
        for group in groups:
            if (version := self.card.feature_versions.get(group.name)) != group.version:
                raise AmdaError(
                    f"{self.name} was trained on version {version} of the {group.name} features, "
                    f"and this amda computes version {group.version}. Train it again, or use the "
                    "amda that trained it."
                )
        if unknown := missing.difference(*(group.columns for group in groups)):
            raise AmdaError(f"{self.name} needs the feature {min(unknown)}. Upgrade amda.")
        return groups


def _photo(image: ImageInput) -> Photo:
    """As the runner sees it: without the padding that a JSON file beside it declares."""
    photo, size = load(image), to_item(image).original_size
    return without_padding(photo, size) if size else photo


def _open_folder(folder: Path, card: ModelCard) -> tuple[TrainedHeads, Graph | None]:
    def graph(name: str) -> Graph:
        if not (folder / name).is_file():
            raise AmdaError(f"{folder} lacks {name}. Copy the whole model folder.")
        found = Graph.at(folder / name)
        if found.digest != card.digests.get(name):
            raise AmdaError(
                f"{folder / name} is damaged, or another model's. Copy the model folder again."
            )
        return found

    network = Network(graph(HEADS_FILE))
    network.open()
    means = dict(zip(card.feature_columns, card.feature_means, strict=True))
    heads = TrainedHeads(network, card.labels, means)
    if card.backbone == NO_BACKBONE:
        return heads, None
    if card.preprocessing.get("version") != PREPROCESSING["version"]:
        raise AmdaError(
            f"{folder} was trained on photos prepared in another way than this amda's. "
            "Train it again, or use the amda that trained it."
        )
    return heads, graph(BACKBONE_FILE)


def _outputs(labels: list[str], card: ModelCard | None, source: str | None) -> list[Column]:
    """The scores, then the ends of their intervals; on the scale of `source` if one is named."""
    scales = card.sources if card else {}
    known = sorted({name for by_source in scales.values() for name in by_source})
    if source is not None and source not in known:
        choice = f"Choose from {', '.join(known)}." if known else "Leave out --scale."
        raise AmdaError(f"The model was not trained on a source named {source!r}. {choice}")
    scores, ends = [], []
    for position, label in enumerate(labels):
        line: dict[str, Any] = {}
        if source is not None:
            if own := scales.get(label, {}).get(source):
                line = {"scale": own.scale, "offset": own.offset}
            else:
                log.warning(f"{source} did not rate {label}, which stays on the mean scale.")
        scores.append(Column(label, position, **line))
        if card and (margin := card.intervals.get(label)) is not None:
            ends.append(Column(f"{label}_low", position, -margin, **line))
            ends.append(Column(f"{label}_high", position, margin, **line))
    return scores + ends
