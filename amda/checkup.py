"""The checks of `amda doctor`. They import what they look at themselves, since it may be broken."""

import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module, metadata

from amda_core.files import cache_folder
from amda_model.backbones import BACKBONES
from amda_model.remedies import FORWARD_ON_GPU, INSTALL_MINDSPORE, MINDSPORE_ON_GPU, WRITABLE_CACHE

OK, ABSENT, BROKEN = "ok", "absent", "broken"  # Only optional parts are ever just absent.

# Each module that holds compiled code, and the distributions that can provide it.
LIBRARIES = {
    "numpy": ["numpy"],
    "pandas": ["pandas"],
    "pyarrow": ["pyarrow"],
    "scipy": ["scipy"],
    "numba": ["numba"],
    "cv2": [
        "opencv-python-headless",
        "opencv-python",
        "opencv-contrib-python",
        "opencv-contrib-python-headless",
    ],
    "PIL.Image": ["pillow"],
    "pillow_heif": ["pillow-heif"],
    "simplejpeg": ["simplejpeg"],
    "faiss": ["faiss-cpu", "faiss-gpu"],
    "safetensors": ["safetensors"],
    "onnxruntime": ["onnxruntime", "onnxruntime-gpu", "onnxruntime-directml"],
}
# What amda's own tests and measurements have covered, whatever this machine has.
GPU_PATHS_RUN = {
    "ONNX Runtime through WebGPU": "run on a software GPU only; its speed on a real one is unknown",
    "ONNX Runtime through CUDA": "never run",
    "MindSpore's GPU target": "never run",
}
ASK_MINDSPORE = "from amda_model.framework import has_gpu; print(has_gpu())"


@dataclass(frozen=True)
class Finding:
    name: str
    status: str
    detail: str
    remedy: str = ""


def findings() -> Iterator[Finding]:
    python = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    yield Finding("amda", OK, f"{_version('amda')}, {python}, {os.cpu_count()} CPUs")
    libraries = {module: _library(module, names) for module, names in LIBRARIES.items()}
    yield from libraries.values()
    yield from _training()
    dask = _version("distributed")
    remedy = "" if dask else "Install amda's extra `cluster`."
    yield Finding("dask", OK if dask else ABSENT, dask or "needed for --scheduler only", remedy)
    yield _cache()
    if all(libraries[module].status == OK for module in ("numpy", "cv2", "onnxruntime")):
        yield _forward_passes()
    if all(libraries[module].status == OK for module in ("numpy", "safetensors")):
        yield from _weights()


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _library(module: str, distributions: list[str]) -> Finding:
    installed = {name: version for name in distributions if (version := _version(name))}
    name = next(iter(installed), distributions[0])
    if len(installed) > 1:
        remedy = f"`pip uninstall {' '.join(installed)}`, then install only the one that you want."
        return Finding(name, BROKEN, f"{' and '.join(installed)} overwrite each other", remedy)
    try:
        import_module(module)
    except Exception as error:  # A build for another NumPy can raise almost anything.
        remedy = "Install amda again, in a new virtual environment."
        return Finding(name, BROKEN, f"does not import: {error}", remedy)
    return Finding(name, OK, installed.get(name, "version unknown"))


def _training() -> Iterator[Finding]:
    if not (version := _version("mindspore")):
        purpose = "needed to train, and to build a backbone's graph"
        yield Finding("mindspore", ABSENT, purpose, INSTALL_MINDSPORE)
        return
    # In a process of its own, because unsuitable CUDA libraries can crash it.
    asked = subprocess.run(
        [sys.executable, "-P", "-c", ASK_MINDSPORE], capture_output=True, text=True, check=False
    )
    if asked.returncode:
        reason = (asked.stderr.strip().splitlines() or ["it crashes on import"])[-1]
        reason = reason.removesuffix(INSTALL_MINDSPORE).rpartition("AmdaError: ")[-1].strip()
        yield Finding("mindspore", BROKEN, f"{version}: {reason}", INSTALL_MINDSPORE)
        return
    yield Finding("mindspore", OK, version)
    if asked.stdout.split()[-1] == "True":
        yield Finding("GPU for training", OK, "MindSpore's GPU target")
    else:
        yield Finding("GPU for training", ABSENT, "training runs on the CPU", MINDSPORE_ON_GPU)


def _forward_passes() -> Finding:
    from amda_model.devices import CPU, first_that_works, gpu_runtimes
    from feature_extractors.measures.subject import DETECTOR

    name = "GPU for backbones"
    runtime, failures = first_that_works(DETECTOR, "auto")
    if runtime != CPU:
        return Finding(name, OK, f"ONNX Runtime through {runtime}")
    if not failures and gpu_runtimes(software=True):
        failures = ["WebGPU has a software GPU only, which `--device auto` passes over."]
    if not failures and _version("onnxruntime-ep-webgpu"):
        failures = ["The WebGPU plug-in is installed, and finds no GPU."]
    detail = " ".join(failures) or "backbones run on the CPU"
    return Finding(name, ABSENT, detail, FORWARD_ON_GPU)


def _cache() -> Finding:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        detail = f"{folder} cannot be written: {error.strerror}"
        return Finding("cache", BROKEN, detail, WRITABLE_CACHE)
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    return Finding("cache", OK, f"{folder}, {size / 1e6:,.0f} MB, safe to delete")


def _weights() -> Iterator[Finding]:
    from amda_model.backbones.weights import FILE_NAME, cached_weights

    for backbone in BACKBONES.values():
        if file := cached_weights(backbone):
            yield Finding(backbone.name, OK, f"weights at {file}")
        else:
            remedy = (
                "They download on first use. To fetch them now: `hf download "
                f"{backbone.repository} {FILE_NAME} --revision {backbone.revision}`."
            )
            yield Finding(
                backbone.name, ABSENT, f"weights not cached ({backbone.megabytes:,} MB)", remedy
            )
