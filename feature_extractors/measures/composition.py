"""The ten composition features, each from 0 (absent) to 1, and where the subject is."""

import math
from itertools import product

from feature_extractors.images.photo import Photo
from feature_extractors.measurement import Measurement
from feature_extractors.measures.subject import subject_centre, subject_map

GOLDEN = (3 - math.sqrt(5)) / 2
GOLDEN_POINTS = tuple(product((GOLDEN, 1 - GOLDEN), repeat=2))
# In the paper's order.
COMPOSITION_FEATURES = (
    "composition_golden_section",
    "composition_center",
    "composition_slant",
    "composition_triangle",
    "composition_guideline",
    "composition_thirds",
    "composition_symmetry",
    "composition_diagonal",
    "composition_frame",
    "composition_circle",
)


class Composition(Measurement):
    name = "composition"
    version = "1"
    columns = dict.fromkeys((*COMPOSITION_FEATURES, "subject_x", "subject_y"), "float64")

    def measure(self, photo: Photo) -> dict[str, float]:
        # This imports Numba, which a cached rerun does without.
        from feature_extractors.measures.shapes import shape_features

        x, y = subject_centre(photo.derived(subject_map))
        placement = subject_placement(x, y, photo.width, photo.height)
        return placement | photo.derived(shape_features) | {"subject_x": x, "subject_y": y}


def subject_placement(x: float, y: float, width: float, height: float) -> dict[str, float]:
    """How near a subject at these shares of the frame is to a golden point, and to the centre."""

    def nearness(to_x: float, to_y: float) -> float:
        return 1 - math.hypot((x - to_x) * width, (y - to_y) * height) / math.hypot(width, height)

    return {
        "composition_golden_section": max(nearness(*point) for point in GOLDEN_POINTS),
        "composition_center": nearness(0.5, 0.5),
    }


COMPOSITION = Composition()
