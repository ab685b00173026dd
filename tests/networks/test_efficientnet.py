import numpy as np
import pytest
import skimage.data
from safetensors.numpy import load_file, save_file

from amda import AmdaError
from amda_model.backbones import B0
from amda_model.backbones.efficientnet import AllDepths, EfficientNetB0
from amda_model.backbones.weights import weights_file
from amda_model.embedding import backbone_pixels
from amda_model.framework import ms
from amda_model.graphs import backbone_graph
from amda_model.network import Network
from feature_extractors.images.loader import load

# ImageNet's classes: three kinds of tabby cat; espresso; moped and motor scooter.
CLASSES = {"chelsea": {281, 282, 285}, "coffee": {967}, "stereo_motorcycle": {665, 670}}


@pytest.fixture(scope="module")
def pixels():
    images = [skimage.data.chelsea(), skimage.data.coffee(), skimage.data.stereo_motorcycle()[0]]
    return np.stack([backbone_pixels(load(image)) for image in images])


@pytest.fixture(scope="module")
def vectors(pixels):
    return Network(backbone_graph(B0))(pixels=pixels)


def test_the_graph_agrees_with_the_cells(pixels, vectors):
    cell = AllDepths(EfficientNetB0.pretrained())
    assert vectors.shape == (3, B0.width)
    np.testing.assert_allclose(vectors, cell(ms.Tensor(pixels)).asnumpy(), atol=1e-4, rtol=0)


def test_the_published_classifier_names_real_photos(vectors):
    weights = load_file(weights_file(B0))
    last = vectors[:, -B0.depths[-1] :]
    named = (last @ weights["classifier.weight"].T + weights["classifier.bias"]).argmax(1)
    for (photo, right), answer in zip(CLASSES.items(), named, strict=True):
        assert answer in right, photo


def test_no_parameter_is_left_out_of_loading():
    network = EfficientNetB0()
    assert {id(p) for _, p in network.published()} == {id(p) for p in network.get_parameters()}


def test_a_renamed_and_a_misshapen_weight_are_both_named(tmp_path):
    weights = load_file(weights_file(B0))
    weights["blocks.3.1.conv_x.weight"] = weights.pop("blocks.3.1.conv_dw.weight")
    weights["bn2.bias"] = weights["bn2.bias"][:-1]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(AmdaError) as caught:
        EfficientNetB0.pretrained(tmp_path)
    assert "1 missing: blocks.3.1.conv_dw.weight" in str(caught.value)
    assert "1 unexpected: blocks.3.1.conv_x.weight" in str(caught.value)
    assert "bn2.bias is (1279,), not (1280,)" in str(caught.value)


def test_weights_that_are_not_numbers_are_refused(tmp_path):
    weights = load_file(weights_file(B0))
    weights["bn1.running_var"] = np.full(32, np.nan, np.float32)
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(AmdaError, match=r"bn1\.running_var"):
        EfficientNetB0.pretrained(tmp_path)


def test_a_file_cut_short_is_refused(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(weights_file(B0).read_bytes()[:5_000_000])
    with pytest.raises(AmdaError, match="download it again"):
        EfficientNetB0.pretrained(tmp_path)
