"""What an unfinished run has learnt so far, kept beside its output until that is written."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from amda_core.files import replacing
from amda_core.progress import log
from amda_model.card import Epoch

State = dict[str, np.ndarray]


@dataclass(frozen=True)
class Checkpoints:
    """A file per stage, in a folder that is named for the run's data and settings."""

    folder: Path

    def within(self, name: str) -> "Checkpoints":
        return Checkpoints(self.folder / name)

    def save(self, stage: str, state: State, history: list[Epoch]) -> None:
        notes = {"history": json.dumps([epoch.model_dump() for epoch in history])}
        with replacing(self._file(stage)) as draft:
            draft.write_bytes(safetensors.numpy.save(state, notes))

    def load(self, stage: str) -> tuple[State, list[Epoch]] | None:
        file = self._file(stage)
        if not file.exists():
            return None
        try:
            with safetensors.safe_open(file, "numpy") as stored:
                history = [Epoch(**epoch) for epoch in json.loads(stored.metadata()["history"])]
            return safetensors.numpy.load(file.read_bytes()), history
        except (safetensors.SafetensorError, ValueError):
            log.warning(f"The checkpoint {file} is damaged, so the stage {stage} starts again.")
            return None

    def _file(self, stage: str) -> Path:
        # A stage may be named for a label, and that can be any text.
        return self.folder / f"{_digest(stage)}.safetensors"


@contextlib.contextmanager
def checkpoints_beside(out: Path, *identity: object) -> Iterator[Checkpoints]:
    """Give the checkpoints of the run with this identity, and remove them if the block succeeds."""
    out = out.resolve()
    folder = out.with_name(f"{out.name}.checkpoints") / _digest(*identity)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield Checkpoints(folder)
        shutil.rmtree(folder, ignore_errors=True)
    finally:
        for empty in (folder, folder.parent):
            with contextlib.suppress(OSError):  # It holds this run, or one with other settings.
                empty.rmdir()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
