"""How good each candidate crop looks, from maps of the whole photo: no crop is ever cut out."""

import cv2
import numpy as np

from amda_model.cropping.boxes import areas, sizes, sums_within
from feature_extractors.images.photo import Photo
from feature_extractors.measures.composition import GOLDEN
from feature_extractors.measures.subject import subject_map

# What each term adds to the overlap that a crop can expect with a person's own choice.
# The first seven are round values tuned on FCDB; `benchmarks.accuracy_crops` cross-validates that.
TUNED = {
    "too_tight": -0.7,
    "off_centre": -2.3,
    "odd_shape": -0.07,
    "subject": 0.5,
    "detail": 0.2,
    "cramped": -0.7,
    "headroom": 0.4,
}
SET_BY_HAND = {"misplaced": -0.1, "thirds": 0.03}
USUAL_OVERLAP = 0.75

SIDE = 64  # of the maps
ROOMY = 0.9  # the share of the photo from which a crop starts to be tight
USUAL_ASPECT = 1.5
RIM = 0.04  # of the photo
FAINT_SUBJECT = 0.02  # the mean of a subject map that is trusted by half
LEVEL = 0.15  # the most that a line may slope and still be a horizon, or an upright


def merit(terms: dict[str, np.ndarray], tuned: dict[str, float]) -> np.ndarray:
    weights = tuned | SET_BY_HAND
    return USUAL_OVERLAP + np.sum([weights[name] * terms[name] for name in weights], axis=0)


def crop_terms(photo: Photo, boxes: np.ndarray) -> dict[str, np.ndarray]:
    size = sizes(boxes)
    pixels = size * (photo.width, photo.height)
    subject = photo.derived(fine_subject_map)
    trust = subject.mean() / (subject.mean() + FAINT_SUBJECT)
    place = _subject_place(subject, boxes)
    return {
        "too_tight": (ROOMY - areas(boxes)) ** 2,
        "off_centre": ((boxes[:, :2] + size / 2 - 0.5) ** 2).sum(axis=1),
        "odd_shape": np.log(pixels[:, 0] / pixels[:, 1] / USUAL_ASPECT) ** 2,
        "subject": _concentration(subject**0.25, boxes),  # the root lets a faint subject count
        "detail": _concentration(_colour_edges(photo), boxes),
        "cramped": _at_the_rim(subject, boxes),
        "headroom": trust * (place[:, 1] - 0.5),
        "misplaced": trust * _misplacement(place, pixels),
        "thirds": _thirds(photo, boxes),
    }


def fine_subject_map(photo: Photo) -> np.ndarray:
    return cv2.resize(photo.derived(subject_map), (SIDE, SIDE))


def _concentration(grid: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The share of the map that each box keeps, beyond what any box of its size would."""
    return (sums_within(grid, boxes) - areas(boxes) * grid.mean()) / (grid.mean() + 1e-3)


def _at_the_rim(subject: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """How much of the subject lies against each box's edges."""
    rim = np.minimum(RIM, sizes(boxes) / 2)
    inner = boxes + np.hstack([rim, -rim])
    return (sums_within(subject, boxes) - sums_within(subject, inner)) / (subject.mean() + 0.05)


def _colour_edges(photo: Photo) -> np.ndarray:
    # Of colour alone: grass and gravel are full of edges of brightness that nobody misses.
    chroma = cv2.cvtColor(photo.resized(2 * SIDE, 2 * SIDE), cv2.COLOR_RGB2YCrCb)
    across, down = (cv2.Sobel(chroma, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    return cv2.resize(np.hypot(across, down), (SIDE, SIDE))[..., 1:].sum(axis=2)


def _subject_place(subject: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The centroid of what each box keeps of the subject, in shares of the box."""
    down, across = (np.indices(subject.shape, np.float32) + 0.5) / SIDE
    weight = subject + np.float32(1e-3)
    mass, *moments = sums_within(np.dstack([weight, weight * across, weight * down]), boxes)
    centroids = np.transpose(moments) / np.maximum(mass, 1e-9)[:, None]
    return ((centroids - boxes[:, :2]) / sizes(boxes)).clip(0, 1)


def _misplacement(place: np.ndarray, size: np.ndarray) -> np.ndarray:
    """1 less the better of each crop's `composition_center` and `composition_golden_section`."""
    from_centre = np.abs(place - 0.5)
    from_golden = from_centre - (0.5 - GOLDEN)
    distances = [np.hypot(*(offset * size).T) for offset in (from_centre, from_golden)]
    return np.min(distances, axis=0) / np.hypot(*size.T)


def _thirds(photo: Photo, boxes: np.ndarray) -> np.ndarray:
    """Each crop's `composition_thirds`, from the photo's level and upright lines."""
    # These import Numba, which a cached rerun does without.
    from feature_extractors.measures.shapes.edges import thumbnail_size
    from feature_extractors.measures.shapes.layouts import FARTHEST
    from feature_extractors.measures.shapes.lines import find_lines

    width, height = thumbnail_size(photo)
    best = np.zeros(len(boxes))
    for line in photo.derived(find_lines):
        middle, way = (line.start + line.end) / 2, line.direction
        for axis, at, slope in (
            (0, middle.real / width, way.real),
            (1, middle.imag / height, way.imag),
        ):
            if abs(slope) < LEVEL:
                place = (at + 0.5 - boxes[:, axis]) / sizes(boxes)[:, axis]
                apart = np.abs(np.abs(place - 0.5) - 1 / 6)
                best = np.maximum(best, line.strength * (1 - apart / FARTHEST))
    return best
