"""Measured values by file content, in one SQLite file that any number of runs may share.

The cache only ever saves time: whatever goes wrong with it, a run gives the same table.
"""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgpack

from amda_core.progress import log
from feature_extractors.images import loader
from feature_extractors.runner.job import Item, Job

SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (stamp BLOB PRIMARY KEY, sha256 BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, row BLOB, checksum INTEGER);
"""
SECONDS_TO_WAIT_FOR_LOCK = 10
# Some file systems count time in steps this long, and so cannot tell two quick writes apart.
SETTLED_NANOSECONDS = 2 * 10**9
DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
KEYS_PER_QUERY = 900


def stamp(path: str, status: os.stat_result) -> bytes | None:
    """Something that changes whenever the file does, even if its modification time is put back."""
    if 0 <= time.time_ns() - status.st_ctime_ns < SETTLED_NANOSECONDS:
        return None
    state = (path, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.blake2b(ascii(state).encode(), digest_size=16).digest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "measurements-1.sqlite"
        self._has_warned = False
        self._is_locked = False  # by a run that is suspended, say; waiting again would be in vain

    def recall_files(self, items: Sequence[Item]) -> None:
        """Give the files that were seen before, and are unchanged, their `sha256`."""
        stamps = [item.stamp for item in items if item.stamp]
        known = dict(self._select("SELECT stamp, sha256 FROM files WHERE stamp", stamps))
        for item in items:
            if isinstance(digest := known.get(item.stamp), bytes):
                item.sha256 = digest.hex()

    def recall_values(self, job: Job, items: Sequence[Item]) -> None:
        wanted = [
            (_key(item, measurement.key), item, measurement.key)
            for item in items
            if item.sha256
            for measurement in job.measurements
        ]
        found = self._select(
            "SELECT key, row, checksum FROM results WHERE key", [key for key, _, _ in wanted]
        )
        rows = {
            key: row
            for key, row, checksum in found
            if isinstance(row, bytes) and zlib.crc32(key + row) == checksum
        }
        for item in items:
            item.values = {}  # Any there are belong to what the file held before.
        for key, item, name in wanted:
            if key in rows:
                pixels, values = msgpack.unpackb(rows[key])
                if pixels <= job.max_pixels:
                    item.values[name] = values

    def store(self, items: Sequence[Item]) -> None:
        """Keep what is new in these items. Failures are not kept, so they are tried again."""
        good = [item for item in items if item.sha256 and not item.error]
        files = [(item.stamp, bytes.fromhex(item.sha256 or "")) for item in good if item.stamp]
        results = []
        for item in good:
            for name in item.fresh:
                key, row = _key(item, name), msgpack.packb((item.pixels, item.values[name]))
                results.append((key, row, zlib.crc32(key + row)))
        if not (files or results):
            return
        try:
            self._insert(files, results)
        except (sqlite3.Error, OSError) as error:
            if isinstance(error, sqlite3.Error) and _code(error) in DAMAGED:
                log.warning(f"The cache {self.file} was damaged and starts afresh.")
                with suppress(sqlite3.Error, OSError):
                    self.file.unlink()
                    self._insert(files, results)
            elif not self._has_warned:
                self._has_warned = True
                log.warning(
                    f"The cache {self.file} cannot be written ({error}), so a rerun will repeat "
                    "this work. Set AMDA_CACHE to a writable folder with free space."
                )

    def _insert(self, files: list[tuple], results: list[tuple]) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self._connection("rwc") as database:
            database.executescript(SCHEMA)
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", files)
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", results)
            database.commit()

    def _select(self, query: str, keys: Sequence[bytes]) -> list[tuple]:
        rows: list[tuple] = []
        if not keys:
            return rows
        # A cache that cannot be read is an empty one; `store` says what is wrong with it.
        with suppress(sqlite3.Error), self._connection("rw") as database:
            for start in range(0, len(keys), KEYS_PER_QUERY):
                some = keys[start : start + KEYS_PER_QUERY]
                rows += database.execute(f"{query} IN ({','.join('?' * len(some))})", some)
        return rows

    @contextmanager
    def _connection(self, mode: str) -> Iterator[sqlite3.Connection]:
        # Not in write-ahead mode, which breaks where machines share a home folder.
        address = f"{self.file.absolute().as_uri()}?mode={mode}"
        patience = 0 if self._is_locked else SECONDS_TO_WAIT_FOR_LOCK
        try:
            with closing(sqlite3.connect(address, timeout=patience, uri=True)) as database:
                yield database
        except sqlite3.Error as error:
            self._is_locked |= _code(error) == sqlite3.SQLITE_BUSY
            raise
        except (UnicodeDecodeError, MemoryError) as error:  # from garbage where text should be
            raise sqlite3.DatabaseError("garbled") from error


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def _key(item: Item, measurement: str) -> bytes:
    """Starts with the content, so that one photo's keys lie together in the index."""
    how = f"{loader.VERSION} {measurement} {item.original_size} {item.sha256}".encode()
    return bytes.fromhex(item.sha256 or "")[:8] + hashlib.blake2b(how, digest_size=16).digest()
