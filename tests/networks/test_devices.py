import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import amda
from amda import AmdaError
from amda_model import devices, framework
from amda_model.backbones import DINOV2
from amda_model.graphs import backbone_graph
from feature_extractors.measures.subject import DETECTOR

CHROMIUM = Path("/usr/lib/chromium")  # Debian's ships a software GPU and a Vulkan loader.
SOFTWARE_GPU = {
    "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
    "VK_ICD_FILENAMES": CHROMIUM / "vk_swiftshader_icd.json",
    "LD_LIBRARY_PATH": CHROMIUM,
}
# A card that is listed as real, while Vulkan emulates it.
CHOOSE_WITH_A_DRIVERLESS_CARD = """
from amda_model import devices
from feature_extractors.measures.subject import DETECTOR
devices.gpu_runtimes = lambda software: [devices.WEBGPU]
print(devices.choose_runtime(DETECTOR, "auto"))
"""
SAVE_THE_PLACED_GRAPH = """
import sys, onnxruntime
from amda_model import devices
options = onnxruntime.SessionOptions()
options.optimized_model_filepath = "placed.onnx"
onnxruntime.SessionOptions = lambda: options
devices.open_session(sys.argv[1], devices.WEBGPU)
"""


@pytest.fixture
def software_gpu():
    pytest.importorskip("onnxruntime_ep_webgpu")
    if not SOFTWARE_GPU["VK_ICD_FILENAMES"].exists():
        pytest.skip("needs the software GPU in Debian's chromium-common")
    return SOFTWARE_GPU


@pytest.fixture
def no_gpu():
    if devices.gpu_runtimes(software=True) or framework.has_gpu():
        pytest.skip("needs a machine without a GPU")


def test_webgpu_scores_equal_the_cpus(python, software_gpu, model, photos, cold_cache, tmp_path):
    two = sorted(photos.iterdir())[:2]
    command = ("-m", "amda", "score", model, *two, "--out", "gpu.parquet", "--device", "gpu")
    result = python(*command, **software_gpu | {"AMDA_CACHE": tmp_path / "gpu-cache"})
    assert result.returncode == 0, result.stderr
    assert "runs on WebGPU" in result.stderr
    on_cpu = amda.score(model, two, device="cpu").select_dtypes(float)
    on_gpu = pd.read_parquet(tmp_path / "gpu.parquet")[on_cpu.columns]
    np.testing.assert_allclose(on_gpu, on_cpu, atol=1e-3, rtol=0)


def test_an_int8_graph_stays_on_the_gpu(python, software_gpu, tmp_path):
    result = python("-c", SAVE_THE_PLACED_GRAPH, backbone_graph(DINOV2).path, **software_gpu)
    assert result.returncode == 0, result.stderr
    operators = {node.op_type for node in onnx.load(tmp_path / "placed.onnx").graph.node}
    assert "MatMul" in operators
    assert not {name for name in operators if "Memcpy" in name or "uantize" in name}


def test_auto_passes_over_a_software_gpu(python, software_gpu, model, photos):
    result = python("-m", "amda", "score", model, photos, "--out", "s.csv", **software_gpu)
    assert "runs on the CPU" in result.stderr


def test_auto_passes_over_an_emulated_card(python, software_gpu):
    result = python("-c", CHOOSE_WITH_A_DRIVERLESS_CARD, **software_gpu)
    assert result.stdout.strip() == devices.CPU
    assert "WebGPU is slower here" in result.stderr


def test_gpu_without_one_fails_with_the_remedy(no_gpu, cli, model, photos, tmp_path):
    result = cli("score", model, photos, "--out", tmp_path / "s.csv", "--device", "gpu")
    assert result.exit_code == 1
    assert "onnxruntime-ep-webgpu" in result.stderr
    assert not (tmp_path / "s.csv").exists()
    with pytest.raises(AmdaError, match="CUDA 11"):
        framework.use_device("gpu")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_cuda_that_cannot_start_is_never_replaced_in_silence(no_gpu, monkeypatch, caplog):
    """ONNX Runtime itself would go on with the CPU."""
    offered = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: offered)
    with pytest.raises(AmdaError, match="CUDA is installed but does not work"):
        devices.choose_runtime(DETECTOR, "gpu")
    assert devices.choose_runtime(DETECTOR, "auto") == devices.CPU
    assert "CUDA is installed but does not work" in caplog.text


def test_an_unknown_device_is_refused(model):
    with pytest.raises(AmdaError, match="Choose from auto, cpu, gpu"):
        amda.load(model, device="cuda")


def test_doctor_finds_this_installation_sound(cli, model):
    report = json.loads(cli("doctor", "--json").stdout)
    status = {check["name"]: check["status"] for check in report["checks"]}
    assert report["ok"]
    assert status["mindspore"] == status["cache"] == status["efficientnet-b0"] == "ok"
    assert report["gpu_paths_run"]["ONNX Runtime through CUDA"] == "never run"


def test_doctor_says_how_to_mend_a_broken_one(python, tmp_path):
    second = tmp_path / "shadows" / "onnxruntime_gpu-1.23.0.dist-info"
    second.mkdir(parents=True)
    (second / "METADATA").write_text("Name: onnxruntime-gpu\nVersion: 1.23.0\n")
    (tmp_path / "file").touch()
    variables = {"AMDA_CACHE": tmp_path / "file", "HF_HUB_CACHE": tmp_path / "hub"}
    result = python("-m", "amda", "doctor", without=("mindspore", "numba"), **variables)
    told = " ".join(result.stdout.split())
    assert "onnxruntime and onnxruntime-gpu overwrite each other" in told
    assert "broken numba does not import" in told
    assert "broken mindspore" in told
    assert "Set AMDA_CACHE" in told
    assert "weights not cached (21 MB)" in told
    assert "Something is broken" in told
