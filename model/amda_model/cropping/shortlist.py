"""The best few different crops of a photo."""

from typing import NamedTuple

import cv2
import numpy as np

from amda_model.cropping.boxes import contain, free_boxes, in_pixels, overlap, shaped_boxes
from amda_model.cropping.merit import SIDE, TUNED, crop_terms, fine_subject_map, merit
from feature_extractors.images.photo import Photo

MOST_OVERLAP = 0.75  # between two crops that count as different
SURE = 0.5  # on the subject map
LEAST_PART = 0.2  # of the largest part's area: smaller ones are not the subject
LEAST_SUBJECT, MOST_SUBJECT = 0.002, 0.6  # of the photo; outside these it is a speck or a scene
CLEARANCE = 0.02  # round the subject, as a share of the photo
CUT_SUBJECT = 0.5  # what is left of a crop's score if it cuts a subject that it need not


class Crop(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    score: float
    cuts_subject: bool  # though another crop of this aspect keeps it whole


def shortlist(
    photo: Photo, aspect: float | None, count: int, weights: dict[str, float] = TUNED
) -> list[Crop]:
    """Up to `count` crops, best first. Those that keep the whole subject come before any other."""
    boxes, cutting = candidates(photo, aspect)
    scores = merit(crop_terms(photo, boxes), weights).clip(0, 1) * np.where(cutting, CUT_SUBJECT, 1)
    left = np.lexsort((-scores, cutting))
    crops: dict[tuple[int, ...], Crop] = {}  # by place, since boxes merge in a tiny photo
    while len(left) and len(crops) < count:
        best = left[0]
        x, y, width, height = in_pixels(boxes[best], photo.width, photo.height, aspect)
        crop = Crop(x, y, width, height, float(scores[best]), bool(cutting[best]))
        crops.setdefault(crop[:4], crop)
        left = left[overlap(boxes[left], boxes[best]) <= MOST_OVERLAP]
    return list(crops.values())


def candidates(photo: Photo, aspect: float | None) -> tuple[np.ndarray, np.ndarray]:
    """The boxes to choose from, and which of them cut the subject needlessly."""
    subject = _subject_box(photo.derived(fine_subject_map))
    ratio = aspect and aspect * photo.height / photo.width
    boxes = shaped_boxes(ratio, subject) if ratio else free_boxes()
    whole = np.ones(len(boxes), bool) if subject is None else contain(boxes, subject)
    return boxes, ~whole & whole.any()


def _subject_box(subject: np.ndarray) -> np.ndarray | None:
    _, _, stats, _ = cv2.connectedComponentsWithStats((subject > SURE).astype(np.uint8))
    parts, cells = stats[1:, :4] / SIDE, stats[1:, cv2.CC_STAT_AREA]
    if not LEAST_SUBJECT < cells.sum() / SIDE**2 < MOST_SUBJECT:
        return None
    corners, size = np.hsplit(parts[cells >= LEAST_PART * cells.max()], 2)
    box = [corners.min(axis=0) - CLEARANCE, (corners + size).max(axis=0) + CLEARANCE]
    return np.concatenate(box).clip(0, 1)
