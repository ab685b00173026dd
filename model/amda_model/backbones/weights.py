"""Finding and reading published weights."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.progress import log
from amda_model.backbones import Backbone

FILE_NAME = "model.safetensors"
MOST_NAMES_LISTED = 8


def cached_weights(backbone: Backbone) -> Path | None:
    """The file in the Hugging Face cache, if it is there. Makes no request."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(backbone.repository, FILE_NAME, revision=backbone.revision)
    return Path(found) if isinstance(found, str) else None


def weights_file(backbone: Backbone, folder: StrPath | None = None) -> Path:
    """The weights in `folder`, or else the hub's at the pinned revision."""
    if folder is None:
        return cached_weights(backbone) or _download(backbone)
    file = Path(folder) if Path(folder).is_file() else Path(folder, FILE_NAME)
    if not file.is_file():
        raise AmdaError(f"There are no weights at {file}. Put {_address(backbone)} there.")
    return file


def read_weights(
    file: Path, shapes: Mapping[str, tuple[int, ...]], *, unused: Collection[str] = ()
) -> dict[str, np.ndarray]:
    """Read exactly these tensors. The file may hold others only if `unused` is in their name."""
    try:
        with safe_open(file, "np") as stored:
            found = {
                name: tuple(stored.get_slice(name).get_shape())
                for name in stored.keys()  # noqa: SIM118 (not a dict)
                if name in shapes or not any(part in name for part in unused)
            }
            _check_shapes(file, found, shapes)
            weights = {name: stored.get_tensor(name).astype(np.float32) for name in shapes}
    except (SafetensorError, TypeError) as error:
        raise AmdaError(
            f"{file} cannot be read as float weights ({error}). Delete it and download it again."
        ) from error
    for name, values in weights.items():
        if not np.isfinite(values).all():
            raise AmdaError(f"{name} in {file} is not all numbers. Download the file again.")
    return weights


def _check_shapes(
    file: Path, found: Mapping[str, tuple[int, ...]], wanted: Mapping[str, tuple[int, ...]]
) -> None:
    faults = {
        "missing": [name for name in wanted if name not in found],
        "unexpected": [name for name in found if name not in wanted],
        "of the wrong shape": [
            f"{name} is {found[name]}, not {shape}"
            for name, shape in wanted.items()
            if found.get(name, shape) != shape
        ],
    }
    told = [
        f"{len(names)} {fault}: {'; '.join(names[:MOST_NAMES_LISTED])}"
        for fault, names in faults.items()
        if names
    ]
    if told:
        raise AmdaError("\n  ".join([f"The weights in {file} do not fit the network.", *told]))


def _download(backbone: Backbone) -> Path:
    from huggingface_hub import hf_hub_download

    log.info(f"Downloading {backbone.repository} ({backbone.megabytes:,} MB), once.")
    try:
        return Path(hf_hub_download(backbone.repository, FILE_NAME, revision=backbone.revision))
    except Exception as error:  # Its HTTP client, and so the errors it raises, vary by version.
        raise AmdaError(
            f"The weights of {backbone.name} are not cached and could not be downloaded "
            f"({_gist(error)}). Run this once with a network, or fetch "
            f"{_address(backbone)} elsewhere and name its folder with --backbone-weights."
        ) from error


def _gist(error: Exception) -> str:
    """The first sentence of the root cause. The rest is advice that does not apply here."""
    cause = error.__cause__ or error
    return str(cause).strip().partition("\n")[0].partition(". ")[0] or type(cause).__name__


def _address(backbone: Backbone) -> str:
    return f"https://huggingface.co/{backbone.repository}/resolve/{backbone.revision}/{FILE_NAME}"
