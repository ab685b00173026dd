"""What `run` has already done, so that a rerun redoes only what changed."""

import hashlib
import json
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from amda_core.files import replacing
from amda_core.progress import log


class Receipts:
    """A file per step, holding a digest of what the step was given and what it left."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def step(
        self, name: str, action: Callable[[], object], *, given: object, files: Sequence[Path]
    ) -> None:
        """Do `action`, unless `given` and the files it reads and writes are as it left them."""
        receipt = self.folder / name
        if receipt.is_file() and receipt.read_bytes() == _digest(given, files):
            log.info(f"The {name} is up to date.")
            return
        action()
        with replacing(receipt) as draft:
            draft.write_bytes(_digest(given, files))


def _digest(given: object, paths: Sequence[Path]) -> bytes:
    digest = hashlib.sha256(json.dumps([version("amda"), given], default=str).encode())
    for path in paths:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest().encode()
