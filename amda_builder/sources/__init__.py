"""The kinds of source, a module each."""

from pathlib import Path

from amda_builder.sources.aadb import AADB
from amda_builder.sources.amd_a import AMD_A
from amda_builder.sources.ava import AVA
from amda_builder.sources.cadb import CADB
from amda_builder.sources.dpchallenge import DPCHALLENGE
from amda_builder.sources.eva import EVA
from amda_builder.sources.folder import FOLDER
from amda_builder.sources.kind import Kind
from amda_builder.sources.koniq import KONIQ
from amda_builder.sources.label_files import LabelFiles
from amda_builder.sources.para import PARA
from amda_builder.sources.pccd import PCCD
from amda_builder.sources.photonet import PHOTONET
from amda_builder.sources.scut_fbp5500 import SCUT_FBP5500
from amda_builder.sources.spaq import SPAQ
from amda_builder.sources.table import TABLE
from amda_builder.sources.tad66k import TAD66K
from amda_core.errors import AmdaError

KINDS = {
    kind.name: kind
    for kind in (
        EVA, AADB, PCCD, SPAQ, AMD_A, AVA, SCUT_FBP5500, PHOTONET, DPCHALLENGE, PARA, TAD66K, CADB,
        KONIQ, TABLE, FOLDER,
    )
}  # fmt: skip


def recognise(path: Path) -> str:
    """The kind of a download, or of one of its label files, by the names of the files."""
    if not path.exists():
        raise AmdaError(f"{path} does not exist. Name an unpacked download, or write KIND=PATH.")
    files = LabelFiles(path)
    kinds = [name for name, kind in KINDS.items() if _has_a_file_of(kind, path, files)]
    if len(kinds) == 1:
        return kinds[0]
    if path.name.lower() in kinds:
        return path.name.lower()
    if kinds:
        raise AmdaError(
            f"{path} holds files of {', '.join(kinds)}. Say which is meant: "
            f"--source {kinds[0]}=PATH."
        )
    raise AmdaError(
        f"{path} is in no layout that amda knows. For ratings of your own, `amda init own` writes "
        "a recipe; for unrated photos, write --source folder=PATH."
    )


def _has_a_file_of(kind: Kind, path: Path, files: LabelFiles) -> bool:
    found = [file for pattern in kind.known_by for file in files.find_all(pattern)]
    return path in found if path.is_file() else bool(found)
