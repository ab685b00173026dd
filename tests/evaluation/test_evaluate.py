import json

import pandas as pd
import pytest
from PIL import Image, ImageOps

import amda
from amda_core.manifest import Manifest
from amda_core.ranks import srocc
from amda_model.card import ModelCard

CONTRACT = {
    *("n", "mse", "srocc", "plcc", "accuracy", "within_one", "srocc_interval"),
    *("within_source_srocc", "source_only_srocc", "by_source"),
}


@pytest.fixture(scope="module")
def model(demo_run):
    return demo_run / "model"


@pytest.fixture(scope="module")
def manifest(demo_run):
    return demo_run / "manifest.parquet"


def test_every_test_row_is_judged(cli, model, manifest):
    metrics = json.loads(cli("evaluate", model, manifest, "--json").stdout)
    test = pd.read_parquet(manifest).query("split == 'test'")
    for label, of in metrics.items():
        assert of.keys() >= CONTRACT
        assert of["n"] == test[label].count() == sum(s["n"] for s in of["by_source"].values())
        assert of["srocc_interval"][0] < of["srocc"] < of["srocc_interval"][1]
        assert 0 < of["evenly_distributed"]["n"] < of["n"]
    assert metrics["overall"]["by_category"]


def test_saved_predictions_give_the_same_metrics(model, manifest, tmp_path):
    ours = amda.evaluate(model, manifest, out=tmp_path / "p.csv")
    again = amda.evaluate(manifest=manifest, predictions=tmp_path / "p.csv")
    for key in ("n", "srocc", "mse", "test_ids"):
        assert again["light"][key] == pytest.approx(ours["light"][key])


def test_a_sources_scale_is_applied_and_also_left_off(model, manifest, tmp_path):
    metrics = amda.evaluate(model, manifest, out=tmp_path / "p.parquet")["overall"]
    judged = pd.read_parquet(tmp_path / "p.parquet")
    plain = amda.load(model).score(judged["path"].tolist())["overall"]
    assert metrics["srocc_unscaled"] == pytest.approx(srocc(judged["overall"], plain))
    scale = ModelCard.read(model).sources["overall"]["eva"]
    eva = judged["source"] == "eva"
    expected = scale.offset + scale.scale * plain[eva]
    assert judged["predicted_overall"][eva].tolist() == pytest.approx(expected.tolist(), abs=1e-4)


def test_copies_of_training_photos_are_left_out_under_any_name(model, manifest, tmp_path):
    rows = Manifest.read(manifest).rows.drop_duplicates("group", keep=False)
    trained, fresh = (rows[rows["split"] == split].head(6) for split in ("train", "test"))
    for number, path in enumerate([*trained["path"], *fresh["path"]]):
        with Image.open(path) as photo:
            ImageOps.mirror(ImageOps.scale(photo, 0.8)).save(tmp_path / f"{number}.jpg")
    ratings = pd.DataFrame({"file": [f"{n}.jpg" for n in range(12)], "stars": range(12)})
    ratings.assign(part="test").to_csv(tmp_path / "ratings.csv", index=False)
    (tmp_path / "recipe.toml").write_text(
        "[[source]]\nkind = 'table'\nname = 'mine'\npath = 'ratings.csv'\nimages = '.'\n"
        "image_column = 'file'\nsplit_column = 'part'\n"
        "labels.overall = { column = 'stars', scale = [0, 11] }\n"
    )
    amda.build(tmp_path / "recipe.toml", out=tmp_path / "m.parquet")
    metrics = amda.evaluate(model, tmp_path / "m.parquet")["overall"]
    assert (metrics["n"], metrics["left_out"]) == (6, {"seen by the model": 6})
    assert metrics["source_only_srocc"] is None


def test_the_training_split_needs_asking_for(model, manifest):
    with pytest.raises(amda.AmdaError, match="--include-seen"):
        amda.evaluate(model, manifest, split="train")
    assert amda.evaluate(model, manifest, split="train", include_seen=True)["overall"]["n"] > 300


def test_a_comparison_is_paired_on_the_rows_in_common(cli, model, manifest, tmp_path):
    half = pd.read_parquet(manifest).query("split == 'test'")[::2]
    rival = tmp_path / "reversed.csv"
    half.assign(score=1 - half["overall"])[["id", "score"]].to_csv(rival, index=False)
    page = tmp_path / "both.html"
    result = cli("evaluate", model, manifest, "--compare", rival, "--json", "--html", page)
    gain = json.loads(result.stdout)["overall"]["compare"][str(rival)]
    assert gain["n"] == len(half)
    assert gain["srocc_interval"][0] > 1
    assert "reversed.csv" in page.read_text(encoding="utf-8")
    assert str(tmp_path) not in page.read_text(encoding="utf-8")


def test_the_manifest_is_never_overwritten(model, manifest):
    with pytest.raises(amda.AmdaError, match="input"):
        amda.evaluate(model, manifest, out=manifest)
