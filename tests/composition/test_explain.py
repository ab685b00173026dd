import json

import cv2
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

import amda
from amda.explanation import overlays
from amda_model.occlusion import CELLS, region_gains
from composition.scenes import circle, filled, texture, thirds
from feature_extractors.groups import GROUPS
from feature_extractors.images.photo import Photo


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(filled(circle(), texture("grass"))).save(path := tmp_path / "café $1$.png")
    return path


def pixels_of(colour, picture):
    """Rows and columns of this colour in the photo's part of the picture, above the legend."""
    pixels = np.asarray(Image.open(picture).convert("RGB"))[:950, :1400]
    return np.nonzero(np.abs(pixels - np.multiply(to_rgb(colour), 255)).max(axis=2) < 4)


def test_it_prints_the_values_that_features_gives(cli, photo, tmp_path):
    result = cli("explain", photo, "--out", tmp_path / "out.png", "--json")
    columns = [column for group in GROUPS.values() for column in group.columns]
    row = amda.features(photo, groups=list(GROUPS), jobs=1).loc[0, columns]
    assert json.loads(result.stdout) == {"features": pytest.approx(row.to_dict())}
    _, columns = pixels_of(overlays.CIRCLE, tmp_path / "out.png")
    assert np.ptp(columns) > 400


def test_a_horizon_is_drawn_across_the_photo(tmp_path):
    amda.explain(filled(thirds(), texture("grass")), out=tmp_path / "out.png")
    rows, columns = pixels_of(overlays.LINE, tmp_path / "out.png")
    assert np.ptp(rows) < 15
    assert np.ptp(columns) > 1100
    assert not len(pixels_of(overlays.CIRCLE, tmp_path / "out.png")[0])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("size", [(1, 1), (1, 500), (900, 40)])
def test_any_shape_of_photo_can_be_drawn(size, tmp_path):
    amda.explain(np.zeros((*size, 3), np.uint8), out=tmp_path / "out.png")
    assert max(Image.open(tmp_path / "out.png").size) < 2500


def test_the_photo_is_never_overwritten(cli, photo):
    before = photo.read_bytes()
    assert "would be lost" in cli("explain", photo, "--out", photo).stderr
    assert "ends in .png" in cli("explain", photo, "--out", photo.with_suffix(".jpg")).stderr
    assert photo.read_bytes() == before


def test_a_file_that_is_no_photo_is_named(cli, tmp_path):
    (text := tmp_path / "notes.jpg").write_text("no photo")
    result = cli("explain", text, "--out", tmp_path / "out.png")
    assert result.exit_code == 1
    assert "notes.jpg" in result.stderr
    assert not (tmp_path / "out.png").exists()


class LikesRedDislikesBlue:
    labels = ("overall",)

    def score_photos(self, photos):
        shares = ((photo.pixels > 200).mean(axis=(0, 1)) for photo in photos)
        return [{"overall": 0.5 + red - blue} for red, _, blue in shares]


def test_the_map_shows_which_regions_raised_and_lowered_a_score():
    scene = np.full((CELLS * 80, CELLS * 120, 3), 100, np.uint8)
    cv2.circle(scene, (6 * 120 + 60, 1 * 80 + 40), 60, (255, 0, 0), -1)
    cv2.circle(scene, (2 * 120 + 60, 5 * 80 + 40), 60, (0, 0, 255), -1)
    gains = region_gains(LikesRedDislikesBlue(), Photo(scene))["overall"]
    assert gains[1, 6] == gains.max() > 0
    assert gains[5, 2] == gains.min() < 0
    assert gains[7, 7] == 0


def test_a_model_adds_its_scores_and_their_maps(cli, demo_run, photo, tmp_path):
    model = demo_run / "model"
    result = cli("explain", photo, "--out", tmp_path / "out.png", "--model", model, "--json")
    found, scorer = json.loads(result.stdout), amda.load(model)
    assert "synthetic" in result.stderr
    assert found["scores"] == pytest.approx(scorer(photo), abs=1e-5)
    assert list(found["regions"]) == scorer.labels
    assert np.ptp(found["regions"]["overall"]) > 0
