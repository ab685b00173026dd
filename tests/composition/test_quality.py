from itertools import pairwise

import cv2
import numpy as np
import pytest
import skimage.data

from feature_extractors.images.photo import Photo
from feature_extractors.measures.quality import QUALITY

PHOTO = skimage.data.coffee()


def measured(pixels):
    row = QUALITY.measure(Photo(np.ascontiguousarray(pixels)))
    assert row.keys() == QUALITY.columns.keys()
    return {name.removeprefix("quality_"): value for name, value in row.items()}


def as_jpeg(pixels):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 1)


def test_more_blur_is_less_sharp():
    blurred = [cv2.GaussianBlur(PHOTO, (0, 0), sigma) for sigma in (1, 2, 4, 8)]
    values = [measured(pixels)["sharpness"] for pixels in (PHOTO, *blurred)]
    assert all(softer < sharper for sharper, softer in pairwise(values))
    assert values[0] > 0.55
    assert values[3] < 0.25


@pytest.mark.parametrize("streak", [(21, 1), (1, 21)])
def test_a_shaken_camera_is_not_sharp(streak):
    assert measured(cv2.blur(PHOTO, streak))["sharpness"] < 0.3


def test_a_sharp_subject_on_a_soft_background_is_sharp():
    portrait = cv2.GaussianBlur(PHOTO, (0, 0), 8)
    portrait[100:300, 200:400] = PHOTO[100:300, 200:400]
    assert measured(portrait)["sharpness"] > 0.5


def test_sharpness_ignores_exposure_and_size():
    larger = cv2.resize(PHOTO, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    for pixels in (PHOTO // 4, larger):
        assert measured(pixels)["sharpness"] == pytest.approx(
            measured(PHOTO)["sharpness"], abs=0.05
        )


def test_a_smooth_ramp_is_not_sharp():
    ramp = np.broadcast_to(np.linspace(90, 130, 400).astype(np.uint8)[:, None], (300, 400, 3))
    assert measured(ramp)["sharpness"] < 0.2


@pytest.mark.parametrize("sigma", [3, 8, 15])
def test_noise_is_measured_in_levels(sigma):
    grain = np.random.default_rng(0).normal(0, sigma, (*PHOTO.shape[:2], 1))
    noisy = (cv2.GaussianBlur(PHOTO, (0, 0), 1) // 2 + 64 + grain).round().astype(np.uint8)
    assert measured(noisy)["noise"] == pytest.approx(sigma, rel=0.15)


def test_tones_of_four_even_bands():
    bands = np.repeat(np.uint8([0, 100, 100, 255]), 200)[:, None, None] * np.ones(
        (900, 3), np.uint8
    )
    expected = {"brightness": 113.75, "contrast": 1, "entropy": 1.5, "colorfulness": 0}
    expected |= {"clipped_shadows": 0.25, "clipped_highlights": 0.25}
    values = measured(bands)
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=0.02)


def test_colorfulness_of_half_red_and_half_blue():
    flag = np.zeros((100, 100, 3), np.uint8)
    flag[:50, :, 0] = flag[50:, :, 2] = 200
    # Red less green is 200 or 0; yellow less blue is 100 or -200.
    expected = np.hypot(100, 150) + 0.3 * np.hypot(100, 50)
    assert measured(flag)["colorfulness"] == pytest.approx(expected)


@pytest.mark.parametrize("colour", [0, 255])
@pytest.mark.parametrize("bars", [(100, 0), (0, 150), (40, 40)])
def test_the_share_of_padding_is_measured(bars, colour):
    padded = np.pad(PHOTO // 2 + 64, [(bar, bar) for bar in (*bars, 0)], constant_values=colour)
    share = 1 - PHOTO.size / padded.size
    assert measured(as_jpeg(padded))["flat_border"] == pytest.approx(share, abs=0.02)


def test_a_white_sky_and_a_studio_backdrop_are_no_padding():
    sky = np.pad(PHOTO, ((150, 0), (0, 0), (0, 0)), constant_values=255)
    studio = cv2.circle(np.full_like(PHOTO, 255), (300, 200), 120, (200, 40, 40), -1)
    assert [measured(pixels)["flat_border"] for pixels in (PHOTO, sky, studio)] == [0, 0, 0]


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("size", [(1, 1), (3, 3), (1, 500), (500, 1), (16, 16), (300, 400)])
def test_a_blank_image_has_nothing_but_its_level(size, level):
    values = measured(np.full((*size, 3), level, np.uint8))
    assert values.pop("brightness") == level
    assert values.pop("clipped_shadows") == (level == 0)
    assert values.pop("clipped_highlights") == (level == 255)
    assert not any(values.values())
