from itertools import pairwise

import cv2
import numpy as np
import pytest
import skimage.data

from composition.scenes import HEIGHT, SHAPES, TEXTURES, WIDTH, filled, outlined, texture
from feature_extractors.images.photo import Photo
from feature_extractors.measures.shapes import shape_features
from feature_extractors.measures.shapes.circles import find_circle
from feature_extractors.measures.shapes.edges import thumbnail_size
from feature_extractors.measures.shapes.lines import find_lines

STYLES = pytest.mark.parametrize("style", [filled, outlined])


def measured(pixels):
    features = shape_features(Photo(np.ascontiguousarray(pixels)))
    return {name.removeprefix("composition_"): value for name, value in features.items()}


@STYLES
@pytest.mark.parametrize("ground", TEXTURES)
@pytest.mark.parametrize("name", SHAPES)
def test_a_drawn_scene_scores_its_feature(name, ground, style):
    scene = style(SHAPES[name](), texture(ground))
    for pixels in (scene, scene[::-1], scene.transpose(1, 0, 2)):
        assert measured(pixels)[name] >= 0.7


@STYLES
@pytest.mark.parametrize("name", SHAPES)
def test_a_feature_falls_as_its_lines_move_away(name, style):
    scenes = [style(SHAPES[name](away), texture("grass")) for away in (0, 0.6, 1)]
    scores = [measured(scene)[name] for scene in scenes]
    assert all(later < earlier or later == 0 for earlier, later in pairwise(scores))
    assert scores[-1] < 0.3


@pytest.mark.parametrize(
    ("name", "absent"),
    [
        ("thirds", "slant triangle guideline symmetry diagonal frame circle"),
        ("diagonal", "triangle guideline thirds symmetry frame circle"),
        ("triangle", "guideline frame circle"),
        ("frame", "slant triangle guideline diagonal circle"),
        ("circle", "triangle guideline frame"),
    ],
)
def test_a_scene_does_not_score_what_it_lacks(name, absent):
    scores = measured(filled(SHAPES[name](), texture("grass")))
    assert {other: scores[other] for other in absent.split() if scores[other] > 0.1} == {}


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("size", [(1, 1), (3, 3), (1, 500), (500, 1), (300, 400)])
def test_a_blank_image_scores_nothing(size, level):
    assert not any(measured(np.full((*size, 3), level, np.uint8)).values())


@pytest.mark.parametrize("height", [60, 150, 400, 900])
@pytest.mark.parametrize("channels", [1, 3])
def test_noise_scores_nothing(height, channels):
    noise = np.random.default_rng(0).integers(0, 256, (height, height * 4 // 3, channels), np.uint8)
    assert not any(measured(noise * np.ones(3, np.uint8)).values())


@pytest.mark.parametrize("ground", ["grass", "gravel"])
def test_a_texture_scores_nothing(ground):
    assert not any(measured(texture(ground)).values())


def test_the_joints_of_a_brick_wall_are_no_dominant_lines():
    assert all(line.strength < 0.3 for line in find_lines(Photo(texture("brick"))))


def test_a_horizon_counts_though_a_subject_hides_its_middle():
    scene = filled(SHAPES["thirds"](), texture("grass"))
    cv2.ellipse(scene, (WIDTH // 2, HEIGHT // 2), (60, 130), 0, 0, 360, (160, 30, 30), -1)
    assert measured(scene)["thirds"] > 0.9


def test_an_edge_between_two_colours_of_one_lightness_counts():
    scene = np.full((HEIGHT, WIDTH, 3), (200, 80, 80), np.uint8)
    scene[: HEIGHT // 3] = (60, 150, 90)
    assert measured(scene)["thirds"] > 0.9


def test_a_road_needs_only_its_two_edges():
    road = filled([[(0.5, 0.3), (-0.1, 1.1), (1.0, 1.1)]], texture("grass"))
    assert measured(road)["guideline"] >= 0.7


@pytest.mark.parametrize("photo", [skimage.data.chelsea, skimage.data.coffee, skimage.data.rocket])
def test_a_mirrored_half_is_symmetric(photo):
    half = photo()[:, :250]
    assert measured(np.hstack([half, half[:, ::-1]]))["symmetry"] > 0.9
    assert measured(np.hstack([half, half]))["symmetry"] < 0.3


def test_an_added_mount_is_neither_frame_nor_mirror():
    mounted = np.pad(texture("grass"), ((6, 6), (8, 8), (0, 0)), constant_values=255)
    scores = measured(mounted)
    assert scores["frame"] == scores["symmetry"] == 0


def test_a_circle_is_found_where_it_is():
    photo = Photo(cv2.circle(texture("gravel").copy(), (130, 220), 70, (230, 200, 60), -1))
    scale = WIDTH / thumbnail_size(photo)[0]
    circle = find_circle(photo)
    assert circle.centre * scale == pytest.approx(complex(130 - WIDTH / 2, 220 - HEIGHT / 2), abs=3)
    assert circle.radius * scale == pytest.approx(70, abs=3)


def test_a_circle_needs_a_radius_of_a_tenth_of_the_short_side():
    small, large = (
        cv2.circle(texture("grass").copy(), (200, 150), round(share * HEIGHT), (250, 250, 250), -1)
        for share in (0.08, 0.12)
    )
    assert measured(small)["circle"] == 0
    assert measured(large)["circle"] >= 0.7
