import math

import numpy as np
import pytest

from composition.scenes import cat_on_grass
from feature_extractors.images.photo import Photo
from feature_extractors.measures.composition import COMPOSITION, subject_placement
from feature_extractors.measures.subject import DETECTOR, subject_centre


@pytest.mark.parametrize(("x", "y"), [(0.5, 0.5), (0.18, 0.22), (0.8, 0.3), (0.3, 0.8)])
def test_the_subject_is_found_wherever_it_is(x, y):
    row = COMPOSITION.measure(Photo(cat_on_grass(x, y)))
    assert (row["subject_x"], row["subject_y"]) == pytest.approx((x, y), abs=0.04)


def test_golden_section_and_centre_follow_the_subject():
    golden, centred = (COMPOSITION.measure(Photo(cat_on_grass(at, at))) for at in (0.382, 0.5))
    assert golden["composition_golden_section"] > 0.96 > centred["composition_golden_section"]
    assert centred["composition_center"] > 0.96 > golden["composition_center"]


def test_placement_is_one_less_the_distance_over_the_diagonal():
    placement = subject_placement(1, 0.5, width=400, height=300)
    assert placement["composition_center"] == pytest.approx(1 - 200 / 500)
    golden = 1 - math.hypot(152.79, 35.41) / 500
    assert placement["composition_golden_section"] == pytest.approx(golden, abs=1e-4)


def test_the_centroid_weighs_each_cell_at_its_middle():
    subject = np.zeros((4, 8), np.float32)
    subject[0, 0], subject[2, 4] = 1, 1 / 3
    assert subject_centre(subject) == pytest.approx((1.5 / 8, 1 / 4))


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("size", [(1, 1), (1, 500), (300, 400)])
def test_without_a_subject_the_answer_is_the_middle(size, level):
    row = COMPOSITION.measure(Photo(np.full((*size, 3), level, np.uint8)))
    assert row.keys() == COMPOSITION.columns.keys()
    assert (row["subject_x"], row["subject_y"]) == pytest.approx((0.5, 0.5), abs=0.05)


def test_the_detector_is_small_and_credited():
    assert DETECTOR.stat().st_size <= 8_000_000
    assert "ECSSD" in DETECTOR.with_suffix(".md").read_text(encoding="utf-8")
