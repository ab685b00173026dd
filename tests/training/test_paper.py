import json

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import scipy.special
from skimage import data, io

import amda
from amda_core.manifest import Manifest
from amda_model.backbones.efficientnet import LAST_CHANNELS, EfficientNetB0
from amda_model.card import ModelCard
from amda_model.framework import nn
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.layers import tensor, weights_of
from amda_model.training.paper import stage_order, train_branch
from amda_model.training.paper_backbone import Foundation, class_stage, view_reader
from amda_model.training.paper_network import (
    Classifier,
    Eca,
    PaperHeads,
    Pooled,
    RegressionObjective,
    paper_branch,
    summary,
)
from amda_model.training.stage import run_stage
from training.invented import COLUMNS, examples_of, feature_rows, write_manifest


def changed(before, after):
    return {name for name in before if not np.array_equal(before[name], after[name])}


def test_eca_on_two_pooled_vectors_equals_eca_on_the_whole_map():
    generator = np.random.default_rng(0)
    maps, eca = generator.normal(size=(2, LAST_CHANNELS, 7, 7)), Eca(3, generator)
    kernel = eca.conv.weight.asnumpy().ravel()
    mixed = np.stack([np.correlate(row, kernel, "same") for row in maps.mean((2, 3))])
    expected = np.maximum(maps * scipy.special.expit(mixed)[..., None, None], 0).mean((2, 3))
    network = nn.SequentialCell(Pooled(nn.Identity()), eca)
    assert network(tensor(maps)).asnumpy() == pytest.approx(expected, abs=1e-5)


def test_the_overall_loss_is_squared_error_plus_a_tenth_of_the_soft_loss():
    examples = examples_of(feature_rows(20), "paper", ["overall"], backbone="none")
    branch = paper_branch("overall", examples)
    branch.summary = nn.Identity()
    branch.output.weight.set_data(tensor(np.zeros((1, 10))))
    branch.output.bias.set_data(tensor(np.zeros(1)))
    # The score is 0.5, the student's classes are even, and the teacher is torn between two.
    units, teacher = np.zeros((1, 10)), np.array([[0, 0] + [-50] * 8])
    inputs = units, units, np.array([[0.8]]), np.ones((1, 1)), teacher
    loss = RegressionObjective(branch, examples.settings.soft_weight)(*map(tensor, inputs))
    assert loss.item() == pytest.approx(0.3**2 + 0.1 * np.log(5), rel=1e-5)


def test_stages_come_in_the_papers_order_or_the_chosen_one():
    rows = feature_rows(20).assign(mood=0.5)
    labels = ["overall", "mood", "composition", "color", "light"]
    usual = stage_order(examples_of(rows, "paper", labels))
    assert usual == ["light", "color", "composition", "mood", "overall"]
    chosen = stage_order(examples_of(rows, "paper", labels, order="mood, color"))
    assert chosen == ["mood", "color", "composition", "light", "overall"]


def test_each_stage_changes_all_of_its_own_parameters_and_no_others(tmp_path):
    examples = examples_of(feature_rows(40), "paper", epochs=1, batch_size=16)
    generator, checkpoints = np.random.default_rng(0), Checkpoints(tmp_path)
    views = generator.random((40, 2, 2 * LAST_CHANNELS), np.float32)
    heads = PaperHeads(examples, summary(examples, generator))
    foundation = Foundation(None, None, views, heads.classes, [])

    before = weights_of(heads)
    stage = class_stage(Classifier(None, heads.classes), view_reader(views), examples)
    run_stage(stage, examples.settings, checkpoints)
    assert changed(before, weights_of(heads)) == {n for n in before if n.startswith("classes.")}
    for label in stage_order(examples):
        before, own = weights_of(heads), f"branches.each.{examples.labels.index(label)}."
        train_branch(heads, label, examples, foundation, checkpoints)
        assert changed(before, weights_of(heads)) == {n for n in before if n.startswith(own)}


def test_fine_tuning_gives_a_folder_that_scores_as_training_did(tmp_path, cli):
    rows, photo = feature_rows(10).drop(columns=COLUMNS), data.astronaut()
    rows["path"] = [str(tmp_path / f"{number}.png") for number in rows.index]
    rows["split"] = ["train"] * 6 + ["valid"] * 4
    for number, path in enumerate(rows["path"]):
        io.imsave(path, photo[30 * number :, 20 * number :][:160, :200], check_contrast=False)
    manifest = write_manifest(rows, tmp_path / "m.parquet", ["overall", "light"])
    result = cli("train", manifest, "--out", tmp_path / "model", "--preset", "paper", "--epochs", 1)
    assert result.exit_code == 0, result.output

    card = ModelCard.read(tmp_path / "model")
    kept = {epoch.stage: epoch for epoch in card.history if epoch.kept}
    assert list(kept) == ["classes", "light", "overall"]
    weights = safetensors.numpy.load_file(tmp_path / "model" / "weights.safetensors")
    pretrained = weights_of(Pooled(EfficientNetB0.pretrained()), "backbone.")
    assert {name for name in pretrained if "conv.weight" in name} <= changed(pretrained, weights)

    scores = amda.load(tmp_path / "model").score_manifest(Manifest.read(manifest))
    for label in card.labels:
        error = ((scores[label] - rows[label])[6:] ** 2).mean()
        assert error == pytest.approx(kept[label].valid_loss, rel=1e-3)
    seen = pd.read_parquet(tmp_path / "model" / "seen.parquet")
    assert seen["split"].tolist() == rows["split"].tolist()


def test_ablate_tabulates_every_variant(tmp_path, cli):
    manifest = write_manifest(feature_rows(400), tmp_path / "m.parquet", ["overall", "light"])
    options = "--seeds", 2, "--epochs", 3, "--learning-rate", 0.02
    result = cli("ablate", manifest, "--out", tmp_path / "out", *options)
    assert result.exit_code == 0, result.output
    assert "Table 7" in result.stdout
    tables = json.loads((tmp_path / "out" / "ablation.json").read_text())

    baseline, fusion = tables["table_5"]
    assert fusion["srocc_gain"] == pytest.approx(fusion["srocc"] - baseline["srocc"])
    assert fusion["srocc_gain_interval"][0] > 0
    assert fusion["srocc_interval"][0] < fusion["srocc"] < fusion["srocc_interval"][1]
    errors = [row["mse"] for row in tables["table_7"]]
    assert len(set(errors)) == 5
    assert [row["mse"] for row in tables["table_6"]] == errors[:2]
    assert "| light | fusion |" in (tmp_path / "out" / "ablation.md").read_text(encoding="utf-8")
