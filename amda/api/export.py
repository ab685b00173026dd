from importlib import import_module
from pathlib import Path

from amda_builder.export import FORMATS
from amda_builder.export.writing import write_csv, write_folder
from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.manifest import Manifest
from amda_core.progress import log


def export(manifest: StrPath, *, to: str, out: StrPath, jobs: int | None = None) -> Path:
    """Write a dataset in another tool's format.

    Args:
        manifest: The manifest's file.
        to: amd-a-csv, imagefolder, webdataset, mindrecord (needs MindSpore) or csv.
        out: The file for csv. For the others a folder: new, empty or an earlier export.
        jobs: Photos to work on at once; by default, the CPUs that this process may use.

    Returns:
        `out`.
    """
    if to not in FORMATS:
        raise AmdaError(f"There is no export format {to!r}. Choose from {', '.join(FORMATS)}.")
    dataset, out = Manifest.read(manifest), Path(out)
    if to == "mindrecord":
        import_module("amda_model.framework")  # quietens MindSpore, or says how to install it
    count = write_csv(dataset, out) if to == "csv" else write_folder(dataset, to, out, jobs)
    log.info(f"Exported {count:,} of {len(dataset.rows):,} rows.")
    return out
