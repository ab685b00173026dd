import numpy as np
import onnx
import pytest
from safetensors.numpy import load_file

from amda import AmdaError
from amda_model.backbones import B0, DINOV2, SIGLIP2
from amda_model.backbones.vit import VisionTransformer
from amda_model.backbones.weights import weights_file
from amda_model.framework import ms
from amda_model.graphs import backbone_graph
from amda_model.network import Network
from networks.make_references import REFERENCES, reference_pixels

each_vit = pytest.mark.parametrize("backbone", [DINOV2, SIGLIP2], ids=lambda each: each.name)


def vectors(backbone, precision, pixels):
    return Network(backbone_graph(backbone, precision=precision))(pixels=pixels)


@each_vit
def test_the_graph_gives_what_transformers_gives(backbone):
    expected = load_file(REFERENCES)[backbone.name]
    assert expected.shape == (2, backbone.width)
    np.testing.assert_allclose(
        vectors(backbone, "float32", reference_pixels()), expected, atol=1e-4, rtol=1e-4
    )


def test_the_cells_give_what_transformers_gives():
    found = VisionTransformer.pretrained(DINOV2)(ms.Tensor(reference_pixels())).asnumpy()
    np.testing.assert_allclose(found, load_file(REFERENCES)[DINOV2.name], atol=1e-4, rtol=1e-4)


@each_vit
def test_int8_errs_far_less_than_two_photos_differ(backbone):
    expected = load_file(REFERENCES)[backbone.name].reshape(2, 5, -1)
    found = vectors(backbone, "int8", reference_pixels()).reshape(2, 5, -1)
    error = np.linalg.norm(found - expected, axis=2)
    assert (error > 1e-3).all()
    assert (error < 0.2 * np.linalg.norm(expected[0] - expected[1], axis=1)).all()


@each_vit
def test_an_int8_vector_does_not_depend_on_its_batch(backbone):
    photo = reference_pixels()[0]
    noise = np.random.default_rng(0).integers(0, 256, photo.shape, np.uint8)
    alone = vectors(backbone, "int8", photo[None])[0]
    in_company = vectors(backbone, "int8", np.stack([noise, photo, np.zeros_like(photo)]))[1]
    np.testing.assert_allclose(in_company, alone, atol=1e-4, rtol=0)


def test_int8_products_cannot_overflow_without_vnni():
    tensors = onnx.load(backbone_graph(DINOV2, precision="int8").path).graph.initializer
    weights = [onnx.numpy_helper.to_array(t) for t in tensors if t.data_type == t.INT8]
    assert 0 < 2 * 255 * max(int(np.abs(each.astype(int)).max()) for each in weights) < 2**15


def test_another_networks_weights_are_refused():
    with pytest.raises(AmdaError, match="do not fit the network"):
        VisionTransformer.pretrained(DINOV2, weights_file(B0))
