"""Where ONNX Runtime runs a graph: on CUDA, through the WebGPU plug-in, or on the CPU."""

from functools import cache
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
TRIAL_PHOTOS = 2
FATAL_ONLY = 4  # Its errors reach us as exceptions anyway.


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise AmdaError(f"There is no device {device!r}. Choose from {', '.join(DEVICES)}.")


def choose_runtime(graph: Path, device: str) -> str:
    """Give the first runtime that `device` allows and that really runs this graph."""
    check_device(device)
    failures = []
    for runtime in [] if device == "cpu" else gpu_runtimes(software=device == "gpu"):
        try:
            seconds = _seconds_per_batch(graph, runtime)
        except Exception as error:  # ONNX Runtime's errors have no narrower common class.
            failures.append(f"{runtime} is installed but does not work ({error}).")
            continue
        # A card without a Vulkan driver is listed all the same, and then emulated in software.
        if device == "auto" and runtime == WEBGPU and seconds > _seconds_per_batch(graph, CPU):
            failures.append("WebGPU is slower here than one core of the CPU.")
        else:
            return runtime
    if device == "gpu":
        raise AmdaError(" ".join(["ONNX Runtime finds no working GPU.", *failures, FORWARD_ON_GPU]))
    for failure in failures:
        log.warning(failure)
    return CPU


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
    if runtime == CUDA:
        ort.preload_dlls()  # finds the CUDA libraries that pip installs
        providers = [(PROVIDERS[CUDA], {"use_tf32": 0})]  # TF32 keeps only three digits
    elif runtime == WEBGPU:
        options.add_provider_for_devices(_webgpu_adapters()[:1], {})
        providers = None
    # With its fallback on, ONNX Runtime moves to the CPU whenever a GPU fails.
    session = ort.InferenceSession(graph, options, providers, enable_fallback=False)
    if PROVIDERS[runtime] not in session.get_providers():
        raise AmdaError(f"{PROVIDERS[runtime]} could not load its libraries")
    return session


def _seconds_per_batch(graph: Path, runtime: str) -> float:
    session = open_session(graph, runtime)
    (pixels,) = session.get_inputs()
    batch = {pixels.name: np.zeros((TRIAL_PHOTOS, *pixels.shape[1:]), np.uint8)}
    session.run(None, batch)  # The first run compiles kernels.
    return timeit(lambda: session.run(None, batch), number=1)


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
