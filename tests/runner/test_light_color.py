import importlib.util

import cv2
import numpy as np
import pandas as pd
import pytest

import amda
from feature_extractors.images.photo import Photo
from feature_extractors.measures.light_color import COLOR, LIGHT
from feature_extractors.measures.pixel_census import census


def features_of(*colours_and_counts):
    pixels = np.array([[colour for colour, n in colours_and_counts for _ in range(n)]], np.uint8)
    return LIGHT.measure(Photo(pixels)) | COLOR.measure(Photo(pixels))


@pytest.mark.parametrize("reds", np.arange(256).reshape(8, -1), ids=lambda reds: reds[0])
def test_all_sixteen_million_colours_are_counted_as_opencv_counts_them(reds):
    for red in reds:
        rgb = np.dstack([np.full((256, 256), red), *np.indices((256, 256))]).astype(np.uint8)
        hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
        lightness = cv2.cvtColor(rgb, cv2.COLOR_RGB2HLS)[..., 1]
        saturated = cv2.inRange(hsv, (0, 51, 0), (255, 255, 255))
        counted = census(Photo(rgb))

        all_three = [0, 1, 2], None, [8] * 3
        assert (counted.rgb_bins == cv2.calcHist([rgb], *all_three, [0, 256] * 3)).all()
        assert (counted.hsv_bins == cv2.calcHist([hsv], *all_three, [0, 180] + [0, 256] * 2)).all()
        hues = cv2.calcHist([hsv], [0], saturated, [20], [0, 180])
        assert (counted.saturated_hues == hues.ravel()).all()
        assert counted.value == (hsv[..., 2].sum(), (hsv[..., 2].astype(np.int64) ** 2).sum())
        assert counted.lightness[0] / 2**16 == pytest.approx(lightness.mean(), abs=0.01)


def test_a_case_worked_by_hand():
    assert features_of(((200, 0, 0), 3), ((0, 0, 100), 1)) == pytest.approx(
        {
            "light_lightness_mean": 87.5,
            "light_lightness_std": 50 * 3**0.5 / 4,
            "light_value_mean": 175,
            "light_value_std": 100 * 3**0.5 / 4,
            "color_channel_weight": 1,
            "color_rgb_dominant_count": 2,
            "color_rgb_dominant_degree": 0.75,
            "color_hsv_dominant_count": 2,
            "color_hsv_dominant_degree": 0.75,
            "color_hue_count": 2,
            "color_hue_contrast": 126,  # bins 0 and 13 of 20, the short way round
        }
    )


@pytest.mark.parametrize(
    ("colour", "weight"), [((9, 9, 9), 0), ((100, 100, 114), 0.5), ((100, 100, 115), 1)]
)
def test_channel_weight(colour, weight):
    assert features_of((colour, 5000))["color_channel_weight"] == weight


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (1, 500), (500, 1), (300, 400)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 30, 30)])
def test_tiny_and_flat_images_have_finite_values_in_every_group(shape, colour):
    row = amda.features(np.full((*shape, 3), colour, np.uint8)).iloc[0]
    assert pd.isna(row["error"])
    assert np.isfinite(row["width":].to_numpy(float)).all()
    assert (row["light_value_mean"], row["light_value_std"]) == (max(colour), 0)


def test_real_photos_match_the_reference(real_data):
    script = real_data.parent / "bench" / "plain_features.py"
    spec = importlib.util.spec_from_file_location("plain_features", script)
    spec.loader.exec_module(plain := importlib.util.module_from_spec(spec))
    paths = sorted((real_data / "fcdb").rglob("*.jpg"))[:100]
    threads = cv2.getNumThreads()
    expected = pd.DataFrame(plain.extract(path, ["light", "color"]) for path in paths)
    cv2.setNumThreads(threads)
    measured = amda.features(paths, groups="light,color")
    for column in expected.columns.drop("path"):
        allowed = 0.05 if column.startswith("light") else 0.001
        assert measured[column].to_numpy() == pytest.approx(expected[column], abs=allowed), column
