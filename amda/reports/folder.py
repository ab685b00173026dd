"""Saving files under names of our choosing, in a folder that may hold the user's own."""

from collections.abc import Mapping
from pathlib import Path

from amda_core.errors import AmdaError
from amda_core.files import StrPath, replacing

RECORD = ".written-by-amda"  # the names of the files that a later run may replace


def write_files(folder: StrPath, contents: Mapping[str, bytes]) -> None:
    record = Path(folder, RECORD)
    ours = set(record.read_text(encoding="utf-8").split()) if record.exists() else set()
    for name in contents:
        if name not in ours and Path(folder, name).exists():
            raise AmdaError(
                f"{Path(folder, name)} exists, and amda did not write it. Name another folder."
            )
    recorded = "\n".join(sorted(ours | contents.keys())).encode()
    for name, content in {RECORD: recorded, **contents}.items():
        with replacing(Path(folder, name)) as draft:
            draft.write_bytes(content)
