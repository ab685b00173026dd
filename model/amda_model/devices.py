"""Where ONNX Runtime runs a graph: on CUDA, through the WebGPU plug-in, or on the CPU."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from timeit import timeit

import numpy as np
import onnxruntime as ort

from amda_core.errors import AmdaError
from amda_core.progress import log
from amda_model.remedies import FORWARD_ON_GPU

DEVICES = ("auto", "cpu", "gpu")
CPU, CUDA, WEBGPU = "the CPU", "CUDA", "WebGPU"
PROVIDERS = {
    CPU: "CPUExecutionProvider",
    CUDA: "CUDAExecutionProvider",
    WEBGPU: "WebGpuExecutionProvider",
}
CUDA_OPTIONS = {
    "use_tf32": "0",  # TF32 keeps only three digits.
    "cudnn_conv_algo_search": "HEURISTIC",  # The default tries them all for each size of batch.
}
TRIALS = 3
FATAL_ONLY = 4  # Its errors reach us as exceptions anyway.

Trial = Callable[[], object]


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise AmdaError(f"There is no device {device!r}. Choose from {', '.join(DEVICES)}.")


def choose_runtime(graph: Path, device: str) -> str:
    """Give the runtime for this graph. With "gpu" it is never the CPU."""
    check_device(device)
    runtime, failures = first_that_works(graph, device)
    if runtime == CPU and device == "gpu":
        raise AmdaError(" ".join(["ONNX Runtime finds no working GPU.", *failures, FORWARD_ON_GPU]))
    for failure in failures:
        log.warning(failure)
    return runtime


def first_that_works(graph: Path, device: str) -> tuple[str, list[str]]:
    """Try the graph on each GPU runtime that `device` allows; say why any was passed over."""
    failures = []
    for runtime in [] if device == "cpu" else gpu_runtimes(software=device == "gpu"):
        try:
            trial = _warmed_up(graph, runtime)
        except Exception as error:  # ONNX Runtime's errors have no narrower common class.
            failures.append(f"{runtime} is installed but does not work ({str(error).strip()}).")
            continue
        # A card without a Vulkan driver is listed all the same, and then emulated in software.
        if device == "auto" and runtime == WEBGPU and _slower(trial, _warmed_up(graph, CPU)):
            failures.append("WebGPU is slower here than one core of the CPU.")
        else:
            return runtime, failures
    return CPU, failures


def gpu_runtimes(*, software: bool) -> list[str]:
    """Those that are installed, best first. A GPU emulated in software is slower than the CPU."""
    offered = {
        CUDA: PROVIDERS[CUDA] in ort.get_available_providers(),
        WEBGPU: any(
            software or adapter.device.type == ort.OrtHardwareDeviceType.GPU
            for adapter in _webgpu_adapters()
        ),
    }
    return [runtime for runtime, found in offered.items() if found]


def open_session(graph: Path, runtime: str = CPU, *, threads: int = 1) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = FATAL_ONLY
    providers: list[object] | None = [PROVIDERS[CPU]]
    if runtime != CPU:
        # GPUs have no kernels for the integer products, so they skip rounding the tokens.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        options.add_session_config_entry("session.enable_quant_qdq_cleanup", "1")
    if runtime == CUDA:
        with redirect_stdout(sys.stderr):
            ort.preload_dlls()  # finds the CUDA libraries that pip installs
        providers = [(PROVIDERS[CUDA], CUDA_OPTIONS)]
    elif runtime == WEBGPU:
        options.add_provider_for_devices(_webgpu_adapters()[:1], {})
        providers = None
    # With its fallback on, ONNX Runtime moves to the CPU whenever a GPU fails.
    session = ort.InferenceSession(graph, options, providers, enable_fallback=False)
    if PROVIDERS[runtime] not in session.get_providers():
        raise AmdaError(f"{PROVIDERS[runtime]} could not load its libraries")
    return session


def _warmed_up(graph: Path, runtime: str) -> Trial:
    """Run the graph on one blank photo, and give a function that does so again."""
    session = open_session(graph, runtime)
    blank = np.zeros((1, *session.get_inputs()[0].shape[1:]), np.uint8)
    trial = partial(session.run, None, {"pixels": blank})
    trial()
    return trial


def _slower(first: Trial, second: Trial) -> bool:
    return timeit(first, number=TRIALS) > timeit(second, number=TRIALS)


@cache
def _webgpu_adapters() -> list["ort.OrtEpDevice"]:
    if not find_spec("onnxruntime_ep_webgpu"):
        return []
    import onnxruntime_ep_webgpu

    try:
        ort.register_execution_provider_library("webgpu", onnxruntime_ep_webgpu.get_library_path())
    except Exception as error:
        log.warning(f"The WebGPU plug-in is installed but does not load ({error}).")
        return []
    return [found for found in ort.get_ep_devices() if found.ep_name == PROVIDERS[WEBGPU]]
