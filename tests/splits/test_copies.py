import numpy as np
import pytest
from PIL import Image
from skimage import data

from amda_core.errors import AmdaError
from benchmarks.planted_copies import EDITS, nearly_blank, recompressed
from feature_extractors.copies import search as copies
from feature_extractors.copies.fingerprint import FINGERPRINT
from feature_extractors.copies.search import matching_pairs
from feature_extractors.images.loader import load


def fingerprint(image):
    return FINGERPRINT.measure(load(image))["fingerprint"]


def pairs(*lists):
    return list(zip(*(side.tolist() for side in matching_pairs(*lists)), strict=True))


@pytest.fixture(scope="module")
def photos():
    arrays = (data.astronaut(), data.coffee(), data.chelsea(), data.rocket(), data.camera())
    return [Image.fromarray(array).convert("RGB") for array in arrays]


@pytest.fixture(scope="module")
def originals(photos):
    return [fingerprint(photo) for photo in photos]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_is_paired_with_its_original_alone(photos, originals, edit):
    random = np.random.default_rng(0)
    edited = [fingerprint(edit(photo, random)) for photo in photos]
    assert pairs(originals + edited) == [(n, n + len(photos)) for n in range(len(photos))]


def test_between_two_lists_only_copies_across_count(originals):
    first, second, third, *_ = originals
    assert pairs([first, first, None, second], [None, third, third, second]) == [(3, 3)]


@pytest.mark.parametrize("lists", [([],), ([None, None],), ([None], []), ([], [np.nan])])
def test_nothing_matches_nothing(lists):
    assert pairs(*lists) == []


def test_nearly_blank_pictures_do_not_chain():
    random = np.random.default_rng(1)
    assert pairs([fingerprint(nearly_blank(random)) for _ in range(200)]) == []


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 3, 3), (1, 500, 3)])
def test_tiny_pictures_are_no_trouble(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (2, *shape), np.uint8)
    assert pairs([fingerprint(picture) for picture in pixels]) == []


def test_a_crowd_of_copies_is_one_group_without_comparing_every_pair(photos, monkeypatch):
    random = np.random.default_rng(0)
    small = photos[0].resize((96, 96))
    noisy = (np.asarray(small) + random.normal(0, 3, (96, 96, 3)) for _ in range(600))
    crowd = [
        fingerprint(recompressed(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), random))
        for pixels in noisy
    ]
    compared, likeness = [], copies.likeness
    monkeypatch.setattr(copies, "likeness", lambda a, b: compared.extend(a) or likeness(a, b))
    assert pairs(crowd) == [(0, n) for n in range(1, len(crowd))]
    assert len(compared) < 5 * len(crowd)


def test_fingerprints_of_another_version_are_refused():
    with pytest.raises(AmdaError, match="Build the manifest again"):
        matching_pairs(["abcd", "efgh"])


def test_recall_and_false_joins_on_real_photos(real_data):
    random = np.random.default_rng(0)
    files = sorted(real_data.glob("fcdb/images/*"))[:150]
    originals, edited = [], []
    for number, file in enumerate(files):
        photo = Image.fromarray(load(file).pixels).reduce(2)
        originals.append(fingerprint(photo))
        edited.append(fingerprint(EDITS[number % len(EDITS)](photo, random)))
    left, right = matching_pairs(originals + edited)
    assert (right - left == len(files)).all()
    assert len(left) >= 0.98 * len(files)
