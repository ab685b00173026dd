import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from amda import AmdaError
from amda_model.backbones import B0, SIGLIP2, find_backbone
from amda_model.backbones.weights import weights_file

FIND_WEIGHTS = """
from amda import AmdaError
from amda_model.backbones import B0
from amda_model.backbones.weights import weights_file
try:
    print(weights_file(B0))
except AmdaError as error:
    print(error)
"""


@pytest.fixture
def empty_hub():
    """Stands in for the hub: it has no files, and lists what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_cached_weights_cost_no_request(python, empty_hub):
    address, asked = empty_hub
    cached = weights_file(B0)
    assert python("-c", FIND_WEIGHTS, HF_ENDPOINT=address).stdout.strip() == str(cached)
    assert asked == []


def test_other_weights_are_asked_for_at_the_pinned_revision(python, empty_hub, tmp_path):
    address, asked = empty_hub
    python("-c", FIND_WEIGHTS, HF_ENDPOINT=address, HF_HUB_CACHE=tmp_path, HF_HUB_OFFLINE=0)
    assert f"/{B0.repository}/resolve/{B0.revision}/model.safetensors" in asked


def test_offline_the_message_names_the_remedy(python, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        told = python("-c", FIND_WEIGHTS, HF_ENDPOINT=address, HF_HUB_CACHE=tmp_path).stdout
    assert "could not be downloaded" in told
    assert B0.revision in told
    assert "--backbone-weights" in told


def test_a_folder_without_weights_is_named(tmp_path):
    with pytest.raises(AmdaError, match="no weights at") as caught:
        weights_file(B0, tmp_path)
    assert str(tmp_path / "model.safetensors") in str(caught.value)


def test_backbones_go_by_either_name():
    assert (
        find_backbone("google/siglip2-base-patch16-224") is find_backbone("siglip2-base") is SIGLIP2
    )
    with pytest.raises(AmdaError, match="Choose from efficientnet-b0"):
        find_backbone("resnet")
