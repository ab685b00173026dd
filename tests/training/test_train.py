"""`amda train` as users run it. Without a backbone it needs no photos, so most tests have none."""

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

import amda
from amda_core.manifest import STANDARD_LABELS, Manifest
from amda_core.ranks import srocc
from amda_model.card import ModelCard
from training.invented import COLUMNS, feature_rows, write_manifest


def trained(rows, folder, labels=STANDARD_LABELS, **settings):
    """Gives the card, and every row's scores from the model folder."""
    manifest = write_manifest(rows, folder / "m.parquet", labels)
    model = amda.train(manifest, out=folder / "model", **settings)
    return ModelCard.read(model), amda.load(model).score_manifest(Manifest.read(manifest))


def weights_in(folder):
    return safetensors.numpy.load_file(folder / "weights.safetensors")


def are_alike(folder, other):
    """But for rounding, which differs in the last bit from process to process."""
    first, second = weights_in(folder), weights_in(other)
    return all(np.allclose(first[name], second[name], rtol=0, atol=1e-5) for name in first)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    rows, folder = feature_rows(3000), tmp_path_factory.mktemp("usual")
    rows.loc[1200:, "split"] = "test"
    return rows, folder, *trained(rows, folder)


def test_every_label_is_learnt(usual):
    rows, _, card, scores = usual
    test = rows["split"] == "test"
    assert card.labels == list(STANDARD_LABELS)
    for label in card.labels:
        assert np.sqrt(((scores[label] - rows[label])[test] ** 2).mean()) < 0.033  # noise: 0.03


def test_the_folder_is_complete_and_its_branches_are_trained(usual):
    _, folder, card, _ = usual
    assert {path.name for path in folder.iterdir()} == {"m.parquet", "model"}
    files = {path.name for path in (folder / "model").iterdir()}
    assert files == {"model.json", "heads.onnx", "weights.safetensors", "seen.parquet"}
    weights = weights_in(folder / "model")
    outputs = [weights[name] for name in sorted(weights) if name.endswith("output.weight")]
    assert [value.shape[1] - 10 for value in outputs] == [30, 4, 7, 10]
    assert all(value.all() for value in outputs)  # They start at 0.
    assert [epoch.epoch for epoch in card.history] == list(range(13))


def test_intervals_cover_nine_in_ten(usual):
    rows, _, card, scores = usual
    errors = (scores[card.labels] - rows[card.labels])[rows["split"] == "test"].abs()
    assert (errors <= pd.Series(card.intervals)).mean().tolist() == pytest.approx(
        [0.9] * 4, abs=0.03
    )


def test_the_seed_decides_the_model_and_test_rows_have_no_say(usual, tmp_path):
    rows, folder, card, _ = usual
    rows = rows.copy()
    rows.loc[rows["split"] == "test", [*STANDARD_LABELS, *COLUMNS]] = 1.0
    assert trained(rows, tmp_path)[0].intervals == pytest.approx(card.intervals, abs=1e-5)
    assert are_alike(tmp_path / "model", folder / "model")
    seen = pd.read_parquet(tmp_path / "model" / "seen.parquet")
    assert seen["id"].tolist() == rows["id"][rows["split"] != "test"].tolist()
    trained(rows, tmp_path, seed=1)
    assert not are_alike(tmp_path / "model", folder / "model")


def test_an_untidy_manifest(tmp_path, caplog):
    """No valid split, no overall, a label in one source, a scarce one, errors and null features."""
    rows = feature_rows(300).assign(split="train", source=["a", "b"] * 150)
    truth = rows["color"]
    rows["mood"] = rows["color"].where(rows["source"] == "a")
    rows["color"] = rows["color"].where(rows.index < 3)
    rows.loc[:4, "error"] = "truncated"
    rows.loc[10:20, COLUMNS[-1]] = np.nan
    card, scores = trained(rows, tmp_path, ["light", "color", "mood"])
    assert card.labels == ["light", "mood"]
    assert "color gets no branch" in caplog.text
    assert card.rows == {"train": 265, "valid": 30, "unreadable": 5}
    assert list(card.sources["mood"]) == ["a"]
    assert srocc(scores["mood"][rows["source"] == "b"], truth[rows["source"] == "b"]) > 0.9
    weights = weights_in(tmp_path / "model")
    assert not [name for name in weights if "classes" in name]


def test_five_rows_with_one_rating_are_enough(tmp_path):
    card, scores = trained(feature_rows(5).assign(overall=0.7), tmp_path, ["overall"])
    assert scores["overall"].tolist() == pytest.approx([0.7] * 5, abs=1e-3)
    assert card.intervals == {}


def test_balanced_weights_favour_rare_ratings(tmp_path):
    rows = feature_rows(600)
    rows["overall"] = (rows["overall"] + np.random.default_rng(0).normal(0, 0.1, 600)).clip(0, 1)
    rare = (rows["overall"] - 0.5).abs() > 0.25
    errors = {}
    for weights in ("none", "balanced"):
        _, scores = trained(rows, tmp_path, ["overall"], weights=weights, epochs=1)
        errors[weights] = ((scores["overall"] - rows["overall"])[rare] ** 2).mean()
    assert errors["balanced"] < 0.8 * errors["none"]


def test_folds_keep_groups_whole_and_score_each_source_on_its_scale(tmp_path, cli):
    rows = feature_rows(300).assign(theme=np.arange(300) // 4, source=["a", "b"] * 150)
    rows.loc[rows["source"] == "b", "overall"] *= 0.5
    manifest = write_manifest(rows, tmp_path / "m.parquet", ["overall"])
    options = "--folds", 2, "--group-by", "theme", "--epochs", 1, "--json"
    result = json.loads(cli("train", manifest, "--out", tmp_path / "model", *options).stdout)
    folds = pd.read_parquet(tmp_path / "model" / "folds.parquet")
    assert folds["id"].tolist() == rows["id"].tolist()
    assert folds.groupby(rows["theme"])["fold"].nunique().max() == 1
    assert (folds["predicted_overall"] - rows["overall"]).abs().mean() < 0.03
    each = [srocc(part["overall"], part["predicted_overall"]) for _, part in folds.groupby("fold")]
    assert result["cross_validation"]["srocc"]["overall"] == pytest.approx(np.mean(each))


def test_a_killed_run_resumes_to_the_same_model(tmp_path, cli):
    manifest = write_manifest(feature_rows(), tmp_path / "m.parquet", ["overall"])
    arguments = ["train", str(manifest), "--epochs", "60", "--out"]
    with subprocess.Popen([sys.executable, "-m", "amda", *arguments, tmp_path / "killed"]) as run:
        while run.poll() is None and not list(tmp_path.glob("*.checkpoints/*/[!.]*")):
            time.sleep(0.005)
        run.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    assert not (tmp_path / "killed").exists()
    assert "resuming after epoch" in cli(*arguments, tmp_path / "killed").stderr
    cli(*arguments, tmp_path / "whole")
    assert are_alike(tmp_path / "killed", tmp_path / "whole")
    assert not list(tmp_path.glob("*.checkpoints"))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows[:4], [], "needs 5 usable photos"),
        (lambda rows: rows.assign(error="truncated"), [], "needs 5 usable photos"),
        (lambda rows: rows.assign(overall=np.nan), [], "no ratings"),
        (lambda rows: rows.assign(overall=7.0), [], "overall of made/0 is 7.0"),
        (lambda rows: rows.assign(weight=-1.0), [], "weight of made/0 is -1.0"),
        (lambda rows: rows.drop(columns=COLUMNS), [], "neither photos nor stored features"),
        (lambda rows: rows, ["--backbone", "dinov2-small"], "--backbone none"),
        (lambda rows: rows, ["--group-by", "author"], "no column 'author'"),
        (lambda rows: rows, ["--folds", 99], "99 folds need"),
        (lambda rows: rows, ["--learning-rate", 1e30], "not finite"),
    ],
)
def test_bad_input_gets_a_message_and_no_model(change, options, message, tmp_path, cli):
    manifest = write_manifest(change(feature_rows(30)), tmp_path / "m.parquet", ["overall"])
    result = cli("train", manifest, "--out", tmp_path / "model", *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not (tmp_path / "model").exists()


def test_somebodys_folder_with_a_model_json_is_left_alone(tmp_path, cli):
    (tmp_path / "model.json").write_text("{}")
    result = cli(
        "train", write_manifest(feature_rows(30), tmp_path / "m.parquet"), "--out", tmp_path
    )
    assert "holds m.parquet" in result.stderr
    assert (tmp_path / "model.json").read_text() == "{}"
