"""What to do about a missing part. Error messages and `amda doctor` give the same advice."""

INSTALL_MINDSPORE = (
    "Install amda's extra `train` under Python 3.11 or 3.12: `pip install '.[train]'` in a clone."
)
WRITABLE_CACHE = "Set AMDA_CACHE to a folder that you can write to."
MINDSPORE_ON_GPU = (
    "It needs Linux with CUDA 11.1 or 11.6 and cuDNN 8 on LD_LIBRARY_PATH. Without them, "
    "`--device auto` trains on the CPU and still runs the backbone on a GPU where it can."
)
FORWARD_ON_GPU = (
    "For any GPU, `pip install onnxruntime-ep-webgpu` (Linux also needs libvulkan.so.1). "
    "For CUDA, `pip uninstall onnxruntime`, then `pip install 'onnxruntime-gpu[cuda,cudnn]'`."
)
