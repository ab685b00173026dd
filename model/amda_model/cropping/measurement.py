"""A photo's crops as a measurement, so that the runner shares out the work and caches it."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from amda_model.cropping.shortlist import Crop, shortlist
from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement
from feature_extractors.measures.composition import COMPOSITION

VERSION = "1"
BOX = Crop._fields[:4]
FIELDS = (*BOX, "score")  # the vector `crops` holds these for each crop, best first
# A scorer gets this many crops, which keeps a photo under ten times the cost of scoring it.
SHORTLIST = 7
# It gets none that is this far behind the first: scorers are trained on whole photos, and cannot
# see what a crop has lost.
MOST_BEHIND = 0.12


class Crops(Measurement):
    name = "crops"
    columns = {"crops": "vector"}  # noqa: RUF012

    def __init__(
        self, aspect: float | None, top: int, scores: Measurement | None = None, label: str = ""
    ) -> None:
        """`scores` is a scorer's measurement, whose column `label` then ranks the shortlist."""
        self.aspect, self.top, self.scores, self.label = aspect, top, scores, label
        self.version = repr(
            (VERSION, COMPOSITION.version, aspect, top, scores and scores.key, label)
        )
        if scores:
            self.batch_size = max(1, scores.batch_size // SHORTLIST)
            self.finishes_centrally = scores.finishes_centrally

    def measure(self, photo: Photo) -> tuple[list[Crop], list[Any]]:
        crops = shortlist(photo, self.aspect, max(self.top, SHORTLIST if self.scores else 0))
        crops[self.top :] = [
            crop
            for crop in crops[self.top :]
            if not crop.cuts_subject and crop.score >= crops[0].score - MOST_BEHIND
        ]
        inputs = []
        if self.scores:
            inputs = [self.scores.measure(Photo(cut(photo, *crop[:4]))) for crop in crops]
        left, top = photo.origin
        return [crop._replace(x=crop.x + left, y=crop.y + top) for crop in crops], inputs

    def finish(self, measured: Sequence[tuple[list[Crop], list[Any]]]) -> list[Mapping[str, Any]]:
        shortlists = [crops for crops, _ in measured]
        if self.scores:
            rows = iter(self.scores.finish([each for _, inputs in measured for each in inputs]))
            shortlists = [
                self._ranked(crops, list(islice(rows, len(crops)))) for crops in shortlists
            ]
        return [{"crops": np.array(crops)[:, : len(FIELDS)].ravel()} for crops in shortlists]

    def _ranked(self, crops: list[Crop], rows: list[Mapping[str, Any]]) -> list[Crop]:
        scored = [
            crop._replace(score=row[self.label]) for crop, row in zip(crops, rows, strict=True)
        ]
        return sorted(scored, key=lambda crop: (crop.cuts_subject, -crop.score))[: self.top]


def cut(photo: Photo, x: int, y: int, width: int, height: int) -> np.ndarray:
    return np.ascontiguousarray(photo.pixels[y : y + height, x : x + width])
