"""Reading one source of a recipe."""

from amda_builder.part import Part, check_not_empty, make_part
from amda_builder.sources import KINDS
from amda_builder.sources.amd_a import AMD_A
from amda_builder.sources.kind import Needs, Reading
from amda_builder.sources.settings import Source
from amda_core.errors import AmdaError
from amda_core.progress import log
from feature_extractors.images.file_types import is_archive

OTHER_ARCHIVES = (".gz", ".rar", ".7z")  # Downloads come in these too, which no bulk job reads.


def is_present(source: Source) -> bool:
    """False for an optional source that the user does not have."""
    if source.path.exists():
        return True
    if source.optional:
        log.info(f"{source.name}: skipped, as there is no {source.path}")
        return False
    where = KINDS[source.kind].obtained_from
    raise AmdaError(
        f"{source.path} does not exist. Correct the path of the source {source.name!r}; in a "
        "recipe, paths start from the recipe's folder."
        + (f" The dataset is obtained from {where}" if where else "")
    )


def start_reading(source: Source, needs: Needs) -> Reading:
    if needs.images and source.images and not source.images.is_dir():
        raise AmdaError(
            f"{source.images} is not a folder. Correct `images` of the source {source.name!r}, "
            "or build with --labels-only."
        )
    is_packed = is_archive(source.path.name) or source.path.suffix.lower() in OTHER_ARCHIVES
    if is_packed and source.path.is_file():
        raise AmdaError(f"{source.path} is an archive. Unpack it, and name the folder.")
    return Reading(source, KINDS[source.kind], needs)


def read_part(reading: Reading) -> Part:
    """A source's rows, with `path` where images are needed and found."""
    part = make_part(reading.source.name, reading.kind.read(reading), reading)
    check_not_empty(part)
    part.info.notes[:0] = reading.notes
    if reading.needs.images and "path" not in part.rows:
        part.rows["path"] = reading.images.locate(part.rows.get("_file", part.rows["_name"]))
    return part


def check_some_image(parts: list[Part], reading: Reading) -> None:
    """Not one image found means a wrong folder, rather than a dataset of errors."""
    if reading.needs.images and not any(part.rows["path"].notna().any() for part in parts):
        usual = reading.kind.image_folders
        if reading.kind is AMD_A:
            raise AmdaError(
                "The release has no images, and no source that is joined to it has any. Build with "
                "--labels-only, or name their downloads in the recipe from `amda init amd-a`."
            )
        raise AmdaError(
            f"No image of the source {reading.source.name!r}, such as "
            f"{parts[0].rows['_name'].iloc[0]!r}, is under {reading.images.folders[0]}"
            + (f" (they usually come in {usual[0]})" if usual else "")
            + ". Unpack them there, set `images` in a recipe, or build with --labels-only."
        )
