"""Whatever happens to a command, it ends in a right result or a message, and nothing is lost."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest

import amda
from amda_core.manifest import Manifest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")

PHOTO = "raw/spaq/TestImage/00001.jpg"
# Each command, run in a copy of the demo's folder. Its last word is what it writes.
WRITERS = (
    "build --source raw/spaq --out manifest.parquet",
    f"features {PHOTO} --out table.csv",
    f"score model {PHOTO} --out table.parquet",
    f"crop {PHOTO} --out table.csv",
    f"explain {PHOTO} --out picture.png",
    "stats manifest.parquet --no-images --html report.html",
    "evaluate model manifest.parquet --out table.csv",
    "export manifest.parquet --to csv --out table.csv",
    "export manifest.parquet --to webdataset --out shards",
    "train manifest.parquet --backbone none --epochs 1 --out model",
)
# The last moment before the output would be in place. The program gets no chance to tidy up.
KILL = """
def on_event(event, arguments):
    if event == "os.rename" and os.fspath(arguments[1]) == os.path.abspath(sys.argv[-1]):
        os.kill(os.getpid(), 9)
sys.addaudithook(on_event)
"""
# From when the output's draft appears, no file can grow past a few bytes.
FILL_THE_DISK = """
import resource
def on_event(event, arguments):
    if event == "os.mkdir" and os.fspath(arguments[0]).startswith(os.getcwd()):
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))
sys.addaudithook(on_event)
"""
NO_NETWORK = """
def on_event(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        raise OSError("Network is unreachable")
sys.addaudithook(on_event)
"""


@pytest.fixture
def project(demo_run, tmp_path, monkeypatch):
    """The demo's folder, moved, with an earlier output in the way of every command."""
    folder = shutil.copytree(demo_run, tmp_path / "moved")
    for name in ("table.csv", "table.parquet", "picture.png"):
        (folder / name).write_text("earlier")
    (folder / "shards").mkdir()
    (folder / "shards" / "train-000000.tar").write_text("earlier")
    (folder / "shards" / ".amda-export").write_text("train-000000.tar")
    monkeypatch.chdir(folder)
    return folder


def run_with(fault, command):
    script = f"import os, sys\n{fault}\nfrom amda.cli import main\nmain()"
    return subprocess.run(
        [sys.executable, "-B", "-c", script, *command.split()], capture_output=True, text=True
    )


def contents(path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file.read_bytes() for file in files]


@pytest.mark.parametrize("command", WRITERS)
def test_a_kill_in_mid_write_leaves_the_earlier_output_whole(project, command):
    out = project / command.split()[-1]
    before = contents(out)
    assert run_with(KILL, command).returncode == -signal.SIGKILL
    (kept,) = [out] if out.exists() else project.glob(f"{out.name}.previous-*")
    assert contents(kept) == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_gives_a_message_and_leaves_the_earlier_output_whole(project, command):
    out = project / command.split()[-1]
    before = contents(out)
    result = run_with(FILL_THE_DISK, command)
    assert result.returncode == 1
    assert "File too large" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert contents(out) == before
    assert not list(project.glob(".draft-*"))


def test_a_moved_dataset_gives_the_same_metrics(project):
    stored = json.loads((project / "metrics.json").read_text())
    for label, metrics in amda.evaluate("model", "manifest.parquet").items():
        assert metrics["mse"] == pytest.approx(stored[label]["mse"])


@pytest.mark.parametrize(
    "command",
    [
        "features manifest.parquet --out manifest.parquet",
        "export manifest.parquet --to webdataset --out shards",
        "train manifest.parquet --out model",
        "evaluate model manifest.parquet --out table.csv",
    ],
)
def test_a_manifest_that_has_lost_its_photos_says_so(project, cli, command):
    out = project / command.split()[-1]
    before = contents(out)
    (project / "raw").rename("elsewhere")
    result = cli(*command.split())
    assert result.exit_code == 1
    assert "file not found" in result.stderr.splitlines()[-1]
    assert contents(out) == before


@pytest.mark.parametrize("command", [each for each in WRITERS[1:] if "manifest.parquet" in each])
def test_a_manifest_of_a_later_format_is_refused(project, cli, command):
    manifest = Manifest.read("manifest.parquet")
    manifest.info.format_version += 1
    manifest.write("manifest.parquet")
    result = cli(*command.split())
    assert result.exit_code == 1
    assert "Upgrade amda" in result.stderr


def test_a_model_of_a_later_format_is_refused(project, cli):
    card = json.loads((project / "model/model.json").read_text())
    (project / "model/model.json").write_text(json.dumps(card | {"format_version": 99}))
    result = cli("score", "model", PHOTO, "--out", "table.csv")
    assert result.exit_code == 1
    assert "Upgrade amda" in result.stderr


def test_a_cache_full_of_garbage_changes_no_score(project, cold_cache):
    clean = amda.score("model", PHOTO)
    files = [file for file in cold_cache.rglob("*") if file.is_file()]
    assert files
    for file in files:
        file.write_bytes(b"garbage" * 1000)
    pd.testing.assert_frame_equal(amda.score("model", PHOTO), clean)


def test_a_model_scores_without_a_network_or_a_cache(project, cold_cache, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(cold_cache / "hub"))
    assert run_with(NO_NETWORK, f"score model {PHOTO} --out table.csv").returncode == 0
    assert pd.read_csv("table.csv")["overall"].between(0, 1).all()
