import shutil

import numpy as np
import pytest

from amda import AmdaError
from amda_model.backbones import B0, DINOV2
from amda_model.backbones.weights import weights_file
from amda_model.embedding import PREPROCESSING, Embedding, backbone_pixels, embed
from amda_model.graphs import backbone_graph
from amda_model.network import Network
from feature_extractors.images.loader import load


def test_vectors_come_in_order_with_zeros_for_bad_photos(photos, tmp_path):
    good = sorted(photos.iterdir())[:2]
    (tmp_path / "empty.jpg").touch()
    vectors, errors = embed([tmp_path / "empty.jpg", *good, tmp_path / "gone.jpg"], B0.name)
    pixels = np.stack([backbone_pixels(load(path)) for path in good])
    assert isinstance(vectors, np.memmap)
    assert errors.isna().tolist() == [False, True, True, False]
    assert not vectors[[0, 3]].any()
    np.testing.assert_allclose(vectors[1:3], Network(backbone_graph(B0))(pixels=pixels), atol=1e-4)


def test_vectors_are_cached_by_content(photos, tmp_path, monkeypatch):
    first, _ = embed([photos / "coffee.jpg"], B0.name)
    monkeypatch.delattr(Embedding, "finish")  # A lone photo is measured in this process.
    again, errors = embed([shutil.copy(photos / "coffee.jpg", tmp_path)], B0.name)
    assert errors.isna().all()
    np.testing.assert_array_equal(again, first)


def test_precision_is_part_of_the_cache_key():
    keys = {Embedding(backbone_graph(DINOV2, precision=p), "cpu").key for p in DINOV2.precisions}
    assert len(keys) == 2


def test_a_precision_that_is_not_offered_is_refused():
    with pytest.raises(AmdaError, match="runs in float32"):
        backbone_graph(B0, precision="int8")


def test_a_damaged_graph_is_built_again_to_the_same_bytes(tmp_path, monkeypatch):
    sound = backbone_graph(B0)
    monkeypatch.setenv("AMDA_CACHE", str(tmp_path))
    (tmp_path / "graphs").mkdir()
    (tmp_path / "graphs" / sound.path.name).write_bytes(sound.path.read_bytes()[:-9] + b"damaged!!")
    assert backbone_graph(B0).path.read_bytes() == sound.path.read_bytes()


def test_a_folder_of_weights_gives_the_hubs_graph(tmp_path):
    shutil.copy(weights_file(B0), tmp_path / "model.safetensors")
    assert backbone_graph(B0, weights=tmp_path).digest == backbone_graph(B0).digest


def test_a_cache_that_cannot_be_written_names_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AMDA_CACHE", str(tmp_path / "file"))
    with pytest.raises(AmdaError, match="Set AMDA_CACHE"):
        backbone_graph(B0)


@pytest.mark.parametrize(
    ("shape", "roughness"), [((400, 500), 30.86), ((1001, 1499), 9.41), ((90, 60), 49.49)]
)
def test_photos_are_prepared_as_stored_models_expect(shape, roughness):
    """A change of resizing needs a new version. Noise shows it in how much grain is left."""
    noise = np.random.RandomState(0).randint(0, 256, (*shape, 3)).astype(np.uint8)
    assert PREPROCESSING["version"] == 1
    assert backbone_pixels(load(noise)).std() == pytest.approx(roughness, rel=0.003)
