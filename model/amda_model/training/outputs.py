"""The guard on the folders that training replaces whole."""

from collections.abc import Sequence
from pathlib import Path

from amda_core.errors import AmdaError
from amda_core.files import check_replaceable

CLUTTER = (".DS_Store", "Thumbs.db")


def check_holds_only(folder: Path, files: Sequence[str]) -> None:
    """Refuse a folder with anything in it but an earlier output. `files[0]` marks one."""
    check_replaceable(folder, marker=files[0])
    if others := {path.name for path in folder.glob("*")} - {*files, *CLUTTER}:
        raise AmdaError(
            f"{folder} holds {min(others)}, which amda did not write and replacing the folder "
            "would delete. Move it, or name another folder."
        )
