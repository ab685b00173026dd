"""Manifests and model folders that a release stored must open whole in every later one.

Each folder beside this file was written by the release that brought in its format, from drawn
scenes with synthetic ratings. Never write one again: a new format gets a new folder.
"""

import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import amda
from amda_core import manifest as manifests
from amda_core.manifest import Manifest
from amda_model import card as cards
from amda_model.card import ModelCard

STORED = sorted(Path(__file__).parent.glob("version-*"))
each_version = pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)


def stored_info(folder):
    return json.loads(pq.read_schema(folder / "manifest.parquet").metadata[b"amda"])


def stored_card(folder):
    return json.loads((folder / "model/model.json").read_text())


def test_the_current_formats_are_among_those_stored():
    assert manifests.FORMAT_VERSION in [stored_info(each)["format_version"] for each in STORED]
    assert cards.FORMAT_VERSION in [stored_card(each)["format_version"] for each in STORED]


@each_version
def test_the_manifest_opens_whole(folder):
    manifest, plain = Manifest.read(folder / "manifest.parquet"), stored_info(folder)
    assert manifest.info.model_dump(include=set(plain)) == plain
    rows = pd.read_parquet(folder / "manifest.parquet").drop(columns="path")
    pd.testing.assert_frame_equal(manifest.rows[rows.columns], rows)
    summary = amda.stats(folder / "manifest.parquet")
    assert (summary["rows"], summary["missing_files"]) == (len(rows), 0)


@each_version
def test_the_model_opens_whole_and_scores_as_it_did(folder, monkeypatch):
    monkeypatch.chdir(folder)
    plain, scores = stored_card(folder), pd.read_csv("scores.csv")
    assert ModelCard.read("model").model_dump(include=set(plain)) == plain
    now = amda.score("model", "photos")[scores.columns]
    pd.testing.assert_frame_equal(now, scores, check_dtype=False, atol=0.01)


@each_version
def test_the_model_still_knows_the_photos_that_it_saw(folder):
    overall = amda.evaluate(folder / "model", folder / "manifest.parquet", split="all")["overall"]
    seen = len(pd.read_parquet(folder / "model/seen.parquet"))
    assert overall["left_out"] == {"seen by the model": seen}
