"""The one place that imports the extra `train`: `from amda_model.framework import ms, nn, ops`."""

import os
import tempfile
import warnings
from functools import cache

from amda_core.errors import AmdaError
from amda_core.progress import log
from amda_model.remedies import INSTALL_MINDSPORE, MINDSPORE_ON_GPU

# MindSpore reads these once, on import. On AVX-512 its oneDNN picks a reference kernel for 3x3
# convolutions, four times slower than the AVX2 one.
os.environ.setdefault("ONEDNN_MAX_CPU_ISA", "AVX2")
os.environ.setdefault("GLOG_v", "3")  # errors only
os.environ.setdefault("MS_OM_PATH", tempfile.gettempdir())  # where it drops rank_0/ on an error

try:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import mindspore as ms
        import onnx
        from mindspore import nn, ops
except Exception as error:  # Beside NumPy 2 it fails with other errors than ImportError.
    raise AmdaError(
        f"This needs MindSpore, which does not import ({error}). {INSTALL_MINDSPORE}"
    ) from error

__all__ = ["has_gpu", "ms", "nn", "onnx", "ops", "use_device"]

ms.set_context(mode=ms.GRAPH_MODE)


@cache
def has_gpu() -> bool:
    gpu = ms.device_context.gpu
    return bool(gpu.is_available() and gpu.device_count())


def use_device(device: str = "auto") -> str:
    """Pick MindSpore's target before anything runs on it, and give it: "CPU" or "GPU"."""
    if device == "gpu" and not has_gpu():
        raise AmdaError(f"MindSpore finds no GPU to train on. {MINDSPORE_ON_GPU}")
    target = "GPU" if device != "cpu" and has_gpu() else "CPU"
    if target != ms.get_context("device_target"):
        try:
            ms.set_device(target)
        except RuntimeError as error:
            raise AmdaError(
                f"MindSpore keeps one device per process. Start a new one to train on the {target}."
            ) from error
    log.info(f"Training runs on the {target} (MindSpore).")
    return target
