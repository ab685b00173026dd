"""The photos inside a zip or tar archive, local or remote, without unpacking it."""

import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any, NamedTuple

from feature_extractors.images.file_types import SIGNATURE_BYTES, is_photo, suffix
from feature_extractors.images.padding import MAX_SIDECAR_BYTES, Size, original_size
from feature_extractors.runner.job import BROKEN_ARCHIVE, Item
from feature_extractors.runner.storage import absolute, reading

MAX_MEMBER_BYTES, MAX_HEADER_BYTES = 2**28, 2**20
# An archive may expand this many times over, and by this many bytes besides.
MAX_EXPANSION, FREE_BYTES = 100, 2**26
TOO_EXPANSIVE = f"the archive expands to over {MAX_EXPANSION} times its size"


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[int], bytes]  # that many bytes from its start


@dataclass
class Archive:
    name: str  # as the user gave it
    size: int
    url: str = field(init=False)  # the same from any working folder

    def __post_init__(self) -> None:
        self.url = absolute(self.name)

    def photos(self, skipped: Counter[str]) -> Iterator[tuple[str | None, Item]]:
        """Give each photo's name and item. Damage that ends the reading is an item with no name."""
        try:
            with reading(self.url) as file:
                yield from self._with_sidecars(self._members(file, skipped), skipped)
        except Exception as error:  # Each decompressor and file system has errors of its own.
            yield None, Item(None, error=f"{BROKEN_ARCHIVE} ({str(error) or repr(error)})")

    def key(self, name: str) -> str:
        """What a sample's files share. WebDataset, which uses tar, cuts at the first dot."""
        ending = r"(?<=[^/])\.[^/.]*$" if suffix(self.url) == ".zip" else r"(?<=[^/])\.[^/]*$"
        return re.sub(ending, "", name)

    @property
    def _allowance(self) -> int:
        return FREE_BYTES + MAX_EXPANSION * self.size

    def _members(self, file: IO[bytes], skipped: Counter[str]) -> Iterator[Member]:
        if suffix(self.url) == ".zip":
            return _zip_members(file)
        return _tar_members(file, self._allowance, skipped)

    def _with_sidecars(
        self, members: Iterator[Member], skipped: Counter[str]
    ) -> Iterator[tuple[str, Item]]:
        """Hold each photo back until the next, since its JSON may come before it or after."""
        held: tuple[str, Item] | None = None
        sidecar: tuple[str, Size | None] = ("", None)
        allowance = self._allowance
        try:
            for member in members:
                stem = member.name.rpartition(".")[0]
                if is_photo(member.name, partial(member.read, SIGNATURE_BYTES), skipped):
                    if held:
                        yield held
                    held = member.name, _read_photo(member, allowance)
                    allowance -= held[1].size
                elif suffix(member.name) == ".json":
                    sidecar = stem, original_size(member.read(MAX_SIDECAR_BYTES))
                if held and held[0].rpartition(".")[0] == sidecar[0]:
                    held[1].original_size = sidecar[1]
        except Exception:
            if held:
                yield held
            raise
        if held:
            yield held


def _read_photo(member: Member, allowance: int) -> Item:
    if ".." in re.split(r"[/\\]", member.name):
        return Item(None, error="refused: its name leads out of the archive")
    if member.size > MAX_MEMBER_BYTES:
        return Item(None, error=f"refused: over {MAX_MEMBER_BYTES >> 20} MiB when unpacked")
    if member.size > allowance:
        return Item(None, error=f"refused: {TOO_EXPANSIVE}")
    try:
        return Item(member.read(member.size), member.size)
    except Exception as error:  # The next member may be whole.
        return Item(None, error=f"{BROKEN_ARCHIVE} ({error})")


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:

        def read(info: zipfile.ZipInfo, size: int) -> bytes:
            # zipfile sets no bound on what the other methods put out.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("only stored and deflated members are read")
            with archive.open(info) as member:
                return member.read(size)

        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            if not info.is_dir():
                yield Member(info.filename, info.file_size, partial(read, info))


class _CheckedHeader(tarfile.TarInfo):
    """Left to itself, tarfile takes a cut or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError("it is cut short or damaged") from error

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        # tarfile's hook for subclasses. It reads a long name or a pax header whole.
        if not self.isfile() and self.size > MAX_HEADER_BYTES:
            raise tarfile.TarError(f"refused: a header of {self.size:,} bytes")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(file: IO[bytes], allowance: int, skipped: Counter[str]) -> Iterator[Member]:
    try:
        archive = tarfile.open(fileobj=file, tarinfo=_CheckedHeader)  # noqa: SIM115
    except tarfile.ReadError as error:
        raise tarfile.ReadError("it is not a tar file") from error

    def read(info: tarfile.TarInfo, size: int) -> bytes:
        member = archive.extractfile(info)
        return member.read(min(size, info.size)) if member else b""

    with archive:
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
            # Even to skip a member, a compressed tar must unpack it.
            if info.offset_data + info.size > allowance:
                raise tarfile.ReadError(f"refused at {info.name}: {TOO_EXPANSIVE}")
            if info.isfile():
                yield Member(info.name.removeprefix("./"), info.size, partial(read, info))
            elif not info.isdir():
                skipped["link or device"] += 1
