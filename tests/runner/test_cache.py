import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from feature_extractors.measures.light_color import LIGHT
from feature_extractors.runner import cache
from feature_extractors.runner.measuring import measure
from runner.pictures import Witness, encoded, scene, write_photos

WIDTHS = list(range(60, 66))


@pytest.fixture
def database(cold_cache):
    return cache.Cache(cold_cache).file


@pytest.fixture
def paths(tmp_path, cold_cache, monkeypatch):
    monkeypatch.setattr(cache, "SETTLED_NANOSECONDS", 0)
    return write_photos(tmp_path / "photos", 6)


@pytest.fixture
def witness(tmp_path):
    return Witness(tmp_path / "seen")


def test_content_is_measured_once_wherever_it_moves(paths, witness, tmp_path):
    first = measure(paths, [witness])
    assert witness.seen() == WIDTHS
    moved = sorted(shutil.move(tmp_path / "photos", tmp_path / "moved").iterdir())
    assert measure(moved, [witness]).equals(first)
    assert measure([path.read_bytes() for path in moved], [witness]).equals(first)
    assert witness.seen() == []


def test_unchanged_files_are_not_even_read(paths, witness, monkeypatch):
    first = measure(paths, [witness])
    monkeypatch.setattr("feature_extractors.runner.measuring.run_batch", None)
    assert measure(paths, [witness]).equals(first)


def test_only_what_is_missing_or_of_another_version_is_measured(paths, witness, tmp_path):
    measure(paths, [witness])
    witness.seen()
    other = Witness(tmp_path / "other", name="other")
    measure(paths, [witness, other])
    assert (witness.seen(), other.seen()) == ([], WIDTHS)
    witness.version = "2"
    measure(paths, [witness, other])
    assert (witness.seen(), other.seen()) == (WIDTHS, [])


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps no time of the last change")
def test_a_change_is_noticed_though_size_and_modification_time_stay(paths):
    paths[0].write_bytes(encoded(np.full((8, 8, 3), 10, np.uint8), "BMP"))
    before = paths[0].stat()
    assert measure(paths, [LIGHT])["light_value_mean"][0] == 10
    paths[0].write_bytes(encoded(np.full((8, 8, 3), 20, np.uint8), "BMP"))
    os.utime(paths[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert measure(paths, [LIGHT])["light_value_mean"][0] == 20


def test_a_file_that_was_just_written_is_not_trusted_to_stay(tmp_path):
    (path,) = write_photos(tmp_path, 1)
    assert cache.stamp(str(path), path.stat()) is None


def test_a_restored_file_is_the_only_one_measured(paths, witness):
    paths[2].unlink()
    assert measure(paths, [witness])["error"].count() == 1
    witness.seen()
    paths[2].write_bytes(encoded(scene(width=62)))
    assert measure(paths, [witness])["witness"].tolist() == WIDTHS
    assert witness.seen() == [62]


def test_a_lower_pixel_limit_holds_for_cached_photos(paths, witness):
    measure(paths, [witness])
    assert measure(paths, [witness], max_pixels=62 * 40)["witness"].count() == 3


def test_runs_share_a_cache(paths, witness, caplog):
    with ThreadPoolExecutor(2) as pool:
        tables = list(pool.map(lambda _: measure(paths, [witness], jobs=1), range(2)))
    assert [table["witness"].tolist() for table in tables] == [WIDTHS, WIDTHS]
    witness.seen()
    measure(paths, [witness])
    assert witness.seen() == []
    assert not caplog.text


@pytest.mark.parametrize("damage", [lambda data: b"nonsense" * 99, lambda data: data[:5000]])
def test_a_corrupt_cache_starts_afresh(damage, paths, witness, database, caplog):
    measure(paths, [witness])
    database.write_bytes(damage(database.read_bytes()))
    assert measure(paths, [witness])["witness"].tolist() == WIDTHS
    assert "damaged" in caplog.text
    witness.seen()
    measure(paths, [witness])
    assert witness.seen() == []


def test_flipped_bytes_never_give_wrong_values(paths, database):
    expected = measure(paths, [LIGHT])
    whole = np.frombuffer(database.read_bytes(), np.uint8)
    random = np.random.default_rng(0)
    for _ in range(60):
        damaged = whole.copy()
        damaged[random.choice(np.flatnonzero(whole), 3)] = random.integers(0, 256, 3)
        database.write_bytes(damaged.tobytes())
        assert measure(paths, [LIGHT]).equals(expected)


def test_a_cache_that_cannot_be_written_costs_a_warning(paths, witness, cold_cache, caplog):
    cold_cache.write_text("a file where the folder should be")
    assert measure(paths, [witness])["witness"].tolist() == WIDTHS
    assert caplog.text.count("cannot be written") == 1


def test_a_cache_that_stays_locked_is_done_without(paths, witness, database, monkeypatch, caplog):
    monkeypatch.setattr(cache, "SECONDS_TO_WAIT_FOR_LOCK", 0.1)
    measure(paths[:1], [witness])
    other_run = sqlite3.connect(database)
    other_run.execute("BEGIN EXCLUSIVE")
    assert measure(paths, [witness])["witness"].tolist() == WIDTHS
    assert "locked" in caplog.text
    other_run.close()
