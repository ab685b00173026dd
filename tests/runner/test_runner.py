import hashlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image

from amda import AmdaError
from feature_extractors.measures.light_color import LIGHT
from feature_extractors.measures.size import SIZE
from feature_extractors.runner import measuring as runner
from feature_extractors.runner.measuring import measure, measure_in_chunks
from runner.pictures import Whereabouts, Witness, encoded, scene, write_photos

pytestmark = pytest.mark.usefixtures("cold_cache")
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals or files")
WITH_TESTS = {"PYTHONPATH": str(Path(__file__).parents[1])}


def test_rows_keep_their_order_whatever_the_jobs_and_chunks(tmp_path, monkeypatch):
    paths = write_photos(tmp_path, 30)
    whole = measure(paths, [SIZE, LIGHT], jobs=2)
    assert whole["width"].tolist() == list(range(60, 90))
    assert whole["sha256"][3] == hashlib.sha256(paths[3].read_bytes()).hexdigest()

    monkeypatch.setenv("AMDA_CACHE", str(tmp_path / "other"))
    monkeypatch.setattr(runner, "CHUNK_PHOTOS", 8)
    chunks = list(measure_in_chunks(iter(paths), [SIZE, LIGHT], jobs=1))
    assert [len(chunk) for chunk in chunks] == [8, 8, 8, 6]
    pd.testing.assert_frame_equal(pd.concat(chunks), whole)


def test_every_form_of_one_image_gives_one_result(tmp_path):
    pixels, path = scene(), tmp_path / "a.png"
    path.write_bytes(encoded(pixels, "PNG"))
    forms = [path, str(path), path.read_bytes(), pixels, pixels / 255, Image.fromarray(pixels)]
    table = pd.concat([measure(forms, [LIGHT]), measure([pixels], [LIGHT])])
    assert table["error"].isna().all()
    assert len(table[list(LIGHT.columns)].drop_duplicates()) == 1


def test_bad_files_get_their_reason_and_no_values(tmp_path):
    good, cut, empty, gone = write_photos(tmp_path, 4)
    cut.write_bytes(cut.read_bytes()[:-60])
    empty.write_bytes(b"")
    gone.unlink()
    table = measure([good, cut, empty, gone, tmp_path, None], [SIZE])
    assert table["width"].notna().tolist() == [True] + [False] * 5
    reasons = ["truncated", "empty", "not found", "not a regular file", "no image"]
    assert all(reason in error for reason, error in zip(reasons, table["error"][1:], strict=True))


@posix_only
def test_a_named_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.jpg")
    assert measure([tmp_path / "a.jpg"], [SIZE])["error"][0] == "not a regular file"


def test_nothing_to_measure_gives_the_columns():
    assert list(measure([], [SIZE])) == ["sha256", "error", "width", "height"]


def test_mistakes_in_the_call_are_errors():
    with pytest.raises(AmdaError, match="not int"):
        measure([7], [SIZE])
    with pytest.raises(AmdaError, match="1 or more"):
        measure([], [SIZE], jobs=0)
    with pytest.raises(AmdaError, match="floats from 0 to 1"):
        measure([scene() * 1.0] * 2, [SIZE])


def test_a_crash_a_hang_and_an_exception_each_cost_one_row_and_are_retried(tmp_path):
    paths = write_photos(tmp_path, 20)
    faulty = Witness(tmp_path / "seen", crash_on=62, hang_on=70, fail_on=75)
    table = measure(paths, [SIZE, faulty], jobs=2, timeout=2)
    errors = table["error"].dropna()
    assert errors.index.tolist() == [2, 10, 15]
    assert "crashed" in errors[2]
    assert "timed out after 2 s" in errors[10]
    assert "ZeroDivisionError: odd photo" in errors[15]
    assert table["width"].count() == table["witness"].count() == 17

    faulty.seen()
    mended = Witness(tmp_path / "seen")
    assert measure(paths, [SIZE, mended])["witness"].tolist() == list(range(60, 80))
    assert mended.seen() == [62, 70, 75]


def test_workers_do_the_work_with_one_thread_each(tmp_path):
    table = measure(write_photos(tmp_path, 12), [Whereabouts()], jobs=2)
    assert table["measured_in"].nunique() <= 2
    assert os.getpid() not in table["finished_in"].tolist()
    assert table["threads"].max() <= 2  # and the watchdog


def test_one_photo_needs_no_worker(tmp_path):
    assert measure(write_photos(tmp_path, 1), [Whereabouts()])["measured_in"][0] == os.getpid()


def test_a_gpu_measurement_is_finished_here_in_batches(tmp_path):
    central = Whereabouts(finishes_centrally=True, batch_size=5)
    table = measure(write_photos(tmp_path, 40), [central], jobs=1)
    assert set(table["finished_in"]) == {os.getpid()}
    assert os.getpid() not in table["measured_in"].tolist()
    assert table["batch"].max() == table["batch"].median() == 5


def test_every_kind_of_column_survives_the_cache(tmp_path):
    paths = write_photos(tmp_path, 2)
    first, again = (measure(paths, [Whereabouts()]) for _ in range(2))
    pd.testing.assert_frame_equal(first, again)
    assert first["corner"][0].dtype == np.float32
    assert first["corner"][0] == pytest.approx(np.asarray(Image.open(paths[0]))[0, 0] / 7)
    assert first["bytes"][0] == b"\0\xff"


def test_a_damaged_profile_is_warned_of_by_name(tmp_path, caplog):
    paths = write_photos(tmp_path, 2)
    paths[1].write_bytes(encoded(scene(), icc_profile=b"nonsense"))
    assert measure(paths, [SIZE])["error"].isna().all()
    assert "0001.jpg: its colour profile is damaged" in caplog.text


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_script_leaves_no_workers_and_a_rerun_does_the_rest(stop, tmp_path):
    paths = write_photos(tmp_path / "photos", 150)
    witness = Witness(tmp_path / "seen")
    script = tmp_path / "no_main_guard.py"
    script.write_text(
        "from pathlib import Path\n"
        "from feature_extractors.runner.measuring import measure\n"
        "from runner.pictures import Witness\n"
        "measure(sorted(Path('photos').iterdir()), [Witness(Path('seen'), seconds=0.1)], jobs=2)\n"
    )
    process = subprocess.Popen([sys.executable, script], cwd=tmp_path, env=os.environ | WITH_TESTS)
    while not (witness.record.exists() and len(witness.record.read_text().split()) > 50):
        assert process.poll() is None
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    process.send_signal(getattr(signal, stop))
    assert process.wait(30) != 0
    assert len(workers) == 2
    deadline = time.monotonic() + 30
    while any(each.is_running() and each.status() != "zombie" for each in workers):
        assert time.monotonic() < deadline
        time.sleep(0.05)

    witness.seen()
    assert measure(paths, [witness])["witness"].tolist() == list(range(60, 210))
    assert 0 < len(witness.seen()) < 140
