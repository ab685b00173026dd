"""Where caches live, and how outputs are replaced without ever being half written."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from amda_core.errors import AmdaError

StrPath = str | os.PathLike[str]

DRAFT = ".draft-"


def cache_folder() -> Path:
    return Path(os.environ.get("AMDA_CACHE") or user_cache_path("amda", appauthor=False))


@contextmanager
def replacing(target: StrPath) -> Iterator[Path]:
    """Give a path beside `target` to write to, and rename it into place if the block succeeds."""
    target = Path(target).resolve()
    if target.is_dir():
        raise AmdaError(f"{target} is a folder. Name a file to write to.")
    draft = _draft_beside(target)
    with _naming_failures(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(target: StrPath, *, marker: str) -> Iterator[Path]:
    """Like `replacing`, for a folder that amda owns whole and knows by its file `marker`."""
    target = Path(target).resolve()
    check_replaceable(target, marker=marker)
    draft = _draft_beside(target)
    # In plain sight, since a kill between the two renames leaves the earlier output here.
    previous = target.with_name(f"{target.name}.previous-{uuid.uuid4().hex[:12]}")
    try:
        with _naming_failures(target):
            draft.mkdir(parents=True)
            yield draft
            if target.exists():
                target.rename(previous)
            draft.rename(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)


def check_replaceable(folder: Path, *, marker: str) -> None:
    """Refuse to replace anything but an empty folder or an earlier output of the same kind."""
    if folder.is_file() or (
        folder.is_dir() and any(folder.iterdir()) and not (folder / marker).exists()
    ):
        raise AmdaError(f"{folder} holds something else already. Name a new or empty folder.")


def check_not_an_input(out: StrPath, inputs: Iterable[StrPath]) -> None:
    if Path(out).resolve() in {Path(path).resolve() for path in inputs}:
        raise AmdaError(f"{out} is an input too, and would be lost. Name another file to write to.")


@contextmanager
def _naming_failures(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:  # That of a full disk names no file.
        if any(part.startswith(DRAFT) for part in target.parts):
            raise  # Whoever made that draft knows the name that the user gave.
        raise AmdaError(f"{target} cannot be written: {error}") from error


def _draft_beside(target: Path) -> Path:
    # The suffix is kept because many writers choose their format by it.
    return target.with_name(f"{DRAFT}{uuid.uuid4().hex[:12]}{target.suffix}")
