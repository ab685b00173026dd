"""Writing an export without losing anything that was there before."""

import hashlib
from importlib import import_module
from pathlib import Path

from amda_builder.export.card import dataset_card
from amda_core.errors import AmdaError
from amda_core.files import replacing_folder
from amda_core.manifest import Manifest
from amda_core.table_output import write_table

# Hidden, so that clients pass over it. It lists the files that amda wrote, and so may replace.
CONTENTS = ".amda-export"


def write_csv(manifest: Manifest, file: Path) -> int:
    if file.suffix.lower() != ".csv":
        raise AmdaError(f"{file} should end in .csv.")
    label_files = {sha for source in manifest.info.sources for sha in source.checksums.values()}
    if file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() in label_files:
        raise AmdaError(f"{file} holds ratings that the manifest was built from. Name another.")
    write_table(manifest.rows.drop(columns="fingerprint", errors="ignore"), file)
    return len(manifest.rows)


def write_folder(manifest: Manifest, format_name: str, folder: Path, jobs: int | None) -> int:
    """Give the number of rows written."""
    _check_nothing_is_lost(manifest, folder.resolve())
    layout = import_module(f"amda_builder.export.{format_name.replace('-', '_')}")
    with replacing_folder(folder, marker=CONTENTS) as draft:
        rows = layout.write(manifest, draft, jobs)
        card = dataset_card(rows, manifest.info, layout.USAGE, layout.DATA_FILES)
        (draft / "README.md").write_text(card, encoding="utf-8")
        (draft / CONTENTS).write_text("\n".join(_files_in(draft)), encoding="utf-8")
    return len(rows)


def _check_nothing_is_lost(manifest: Manifest, folder: Path) -> None:
    if not (folder / CONTENTS).is_file():
        return  # `replacing_folder` then takes none but an empty one.
    exported = (folder / CONTENTS).read_text(encoding="utf-8").split("\n")
    if added := set(_files_in(folder)) - {*exported, CONTENTS}:
        raise AmdaError(
            f"{folder} has gained {min(added)} since it was exported. Name a new or empty folder."
        )
    if manifest.rows["path"].str.startswith(f"{folder.as_posix()}/").any():
        raise AmdaError(f"{folder} holds this manifest's own photos. Name a new or empty folder.")


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if not path.is_dir() or path.is_symlink())
    return sorted(path.relative_to(folder).as_posix() for path in files)
