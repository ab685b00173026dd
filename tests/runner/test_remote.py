"""Against real servers, started here on loopback: S3, and a Dask scheduler with two workers."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import fsspec
import pandas as pd
import pytest

import amda
from feature_extractors.measures.light_color import LIGHT
from feature_extractors.runner.measuring import measure
from runner.pictures import Witness, write_photos, write_shards


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def s3(monkeypatch):
    pytest.importorskip("s3fs")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    settings = {"endpoint_url": endpoint, "key": "dummy", "secret": "dummy"}
    settings["client_kwargs"] = {"region_name": "eu-west-1"}
    monkeypatch.setitem(fsspec.config.conf, "s3", settings)
    system = fsspec.filesystem("s3")
    system.mkdir("bucket")
    yield system
    server.stop()


def test_shards_and_outputs_on_s3(s3, tmp_path, cli):
    for path in write_shards(tmp_path / "shards", 3, 4):
        s3.put(str(path), f"bucket/shards/{path.name}")
    s3.put(str(write_photos(tmp_path, 1)[0]), "bucket/loose/a.jpg")
    local = amda.features(tmp_path / "shards", groups="light").loc[:, "key":]

    for part in ("1/2", "2/2"):
        arguments = ("--groups", "light", "--out", "s3://bucket/out", "--part", part)
        assert cli("features", "s3://bucket/shards/*.tar", *arguments).exit_code == 0
    remote = pd.read_parquet("bucket/out", filesystem=s3)
    pd.testing.assert_frame_equal(remote.loc[:, "key":], local, check_dtype=False)
    assert remote["shard"][0] == "s3://bucket/shards/00000.tar"

    again = amda.features("s3://bucket/shards", groups="light", out="s3://bucket/out")
    assert again["was_finished"].tolist() == [True] * 3
    inputs = ["s3://bucket/loose", "s3://bucket/shards/{00000..00001}.tar"]
    amda.features(inputs, groups="light", out="s3://bucket/f.csv")
    assert pd.read_csv(s3.open("bucket/f.csv"))["width"].count() == 9

    with pytest.raises(amda.AmdaError, match=r"nothing at s3://bucket/gone\.tar"):
        amda.features("s3://bucket/gone.tar")
    with pytest.raises(amda.AmdaError, match=r"s3://no-bucket/f\.csv"):
        amda.features(inputs, groups="light", out="s3://no-bucket/f.csv")


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the two workers' processes."""
    distributed = pytest.importorskip("distributed")
    contact, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        name = f"machine-{len(processes)}"
        own = {"AMDA_CACHE": str(tmp_path / name), "PYTHONPATH": str(Path(__file__).parents[1])}
        common = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", "dask", *arguments, *common]
        processes.append(subprocess.Popen(command, env=os.environ | own, cwd=tmp_path))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        start("worker", address, "--nthreads", "1", "--no-nanny")
        start("worker", address, "--nthreads", "1")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in reversed(processes):
            process.terminate()
        for process in processes:
            process.wait()


def test_a_cluster_gives_the_local_table_though_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    address, (doomed, _) = cluster
    monkeypatch.chdir(write_shards(tmp_path / "data" / "shards", 3, 5)[0].parents[1])
    monkeypatch.setenv("AMDA_CACHE", str(tmp_path / "client"))
    shards = amda.features("shards", groups="light", scheduler=address)
    one_shard = amda.features("shards/00001.tar", groups="light", scheduler=address)
    amda.features("shards", groups="light", scheduler=address, out="out")

    paths = write_photos(tmp_path / "photos", 100)
    witness = Witness(tmp_path / "seen", seconds=0.03, crash_on=150)

    def kill_in_mid_run():
        wait_until(lambda: witness.record.exists() and len(witness.record.read_text()) > 90)
        doomed.kill()

    threading.Thread(target=kill_in_mid_run).start()
    photos = measure(paths, [LIGHT, witness], scheduler=address)
    assert doomed.poll() is not None
    assert photos["error"].dropna().index.tolist() == [90]

    monkeypatch.setenv("AMDA_CACHE", str(tmp_path / "local"))
    witness.seconds = 0
    pd.testing.assert_frame_equal(photos, measure(paths, [LIGHT, witness]))
    pd.testing.assert_frame_equal(shards, amda.features("shards", groups="light"))
    pd.testing.assert_frame_equal(one_shard, shards[5:10].reset_index(drop=True))
    pd.testing.assert_frame_equal(pd.read_parquet("out"), shards, check_dtype=False)
