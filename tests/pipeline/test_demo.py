import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import amda
from amda.sample.layouts import PLANTED_COPIES


def test_it_leaves_everything_that_run_does(demo_run):
    rows = pd.read_parquet(demo_run / "manifest.parquet")
    assert rows["source"].value_counts().to_dict() == {
        "aadb": 106,
        "eva": 100,
        "pccd": 100,
        "spaq": 100,
    }
    assert rows["error"].isna().all()
    assert rows.filter(regex="^(light|color|composition)_").notna().sum().tolist() == [406] * 21
    assert "synthetic" in (demo_run / "report.html").read_text(encoding="utf-8")


def test_the_planted_copies_are_found_and_no_others(demo_run):
    groups = pd.read_parquet(demo_run / "manifest.parquet").groupby("group")
    copies = groups.filter(lambda rows: len(rows) > 1)
    assert copies["source"].value_counts().to_dict() == dict.fromkeys(
        ("eva", "aadb"), PLANTED_COPIES
    )
    assert groups["split"].nunique().max() == 1


def test_the_model_learns_what_was_drawn(demo_run):
    metrics = json.loads((demo_run / "metrics.json").read_text())
    assert list(metrics) == ["overall", "light", "color", "composition"]
    for of_label in metrics.values():
        assert of_label["within_source_srocc"] > 0.5
        assert of_label["synthetic"]


def test_its_output_and_its_model_say_that_the_ratings_are_synthetic(cli, demo_run, tmp_path):
    assert "synthetic" in cli("demo", "--out", demo_run).stdout
    photo = demo_run / "raw/spaq/TestImage/00001.jpg"
    assert (
        "synthetic" in cli("score", demo_run / "model", photo, "--out", tmp_path / "s.csv").stderr
    )


@pytest.mark.parametrize("name", ["recipe.toml", "manifest.parquet"])
def test_it_leaves_the_users_own_files_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(amda.AmdaError, match="not the demo's"):
        amda.demo(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_offline_the_message_names_the_remedy(demo_run, tmp_path):
    empty = {"AMDA_CACHE": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "amda", "demo", "--out", demo_run]
    result = subprocess.run(command, env=os.environ | empty, capture_output=True, text=True)
    assert result.returncode == 1
    assert "--backbone-weights" in result.stderr
    assert "Traceback" not in result.stderr
