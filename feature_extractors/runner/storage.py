"""Files that may be local or at an fsspec URL, such as s3://bucket/shard.tar."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from amda_core.errors import AmdaError
from amda_core.files import replacing


def is_url(name: str) -> bool:
    return "://" in name


def absolute(name: str) -> str:
    return name if is_url(name) else Path(os.path.abspath(name)).as_posix()  # noqa: PTH100


def file_system(name: str) -> tuple[Any, str]:
    """The fsspec file system that holds `name`, and the path within it."""
    import fsspec

    if not is_url(name):  # fsspec would read something into "::" in a file's name.
        return fsspec.filesystem("file"), absolute(name)
    # Listings are not kept, since other jobs write to the same folders.
    system, path = fsspec.url_to_fs(name)
    system.invalidate_cache()
    return system, path


@contextmanager
def reaching(name: str) -> Iterator[None]:
    """Put into words whatever a file system's library raises."""
    try:
        yield
    except AmdaError:
        raise
    except FileNotFoundError as error:
        raise AmdaError(f"There is nothing at {name}. Check the name.") from error
    except Exception as error:
        raise AmdaError(f"{name} cannot be used: {error}") from error


def reading(name: str) -> IO[bytes]:
    if not is_url(name):
        return Path(name).open("rb")
    system, path = file_system(name)
    return system.open(path, "rb")


@contextmanager
def writing(name: str) -> Iterator[Path]:
    """Give a local path to write to. What is written appears at `name` whole or not at all."""
    name = name.removeprefix("file://")
    if not is_url(name):
        with replacing(name) as draft:
            yield draft
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield (draft := Path(scratch, "draft" + Path(name).suffix))
        with reaching(name):
            system, path = file_system(name)
            system.put_file(str(draft), path)  # An object store shows only whole uploads.
