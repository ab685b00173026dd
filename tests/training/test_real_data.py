"""On OASIS and on the official release. benchmarks/accuracy_training.py has the full tables."""

import json

import numpy as np
import pandas as pd
import pytest

import amda
from amda_core.manifest import ATTRIBUTES, Manifest
from amda_core.ranks import srocc
from amda_model.embedding import embed
from benchmarks.accuracy_training import fusion, theme_folds
from benchmarks.oasis import holding_out, oasis_manifest, train_and_score, tuned_ridge
from feature_extractors.groups import with_features

RECIPE = """
[[source]]
kind = "table"
path = "ratings.csv"
images = '{images}'
image_column = "file"
split_column = "part"
labels.overall = {{ column = "beauty", scale = [1, 7] }}

[split]
group_by = "theme"
"""


@pytest.fixture(scope="module")
def oasis(real_data):
    manifest = with_features(oasis_manifest(), ATTRIBUTES)
    manifest.info.labels = ["overall"]
    return holding_out(manifest, next(theme_folds(manifest, 0)))


def test_a_run_on_one_fold_matches_ridge(oasis, real_data, tmp_path, cli):
    table = pd.read_csv(real_data / "oasis/ratings.csv").assign(part=oasis.rows["split"])
    table.to_csv(tmp_path / "ratings.csv", index=False)
    (tmp_path / "recipe.toml").write_text(RECIPE.format(images=real_data / "oasis/images"))
    result = cli("run", tmp_path / "recipe.toml", "--out", tmp_path, "--json")
    overall = json.loads(result.stdout)["overall"]

    vectors, _ = embed(oasis.rows["path"].tolist(), "efficientnet-b0")
    rated = oasis.rows["overall"][oasis.rows["split"] == "test"]
    assert overall["n"] == len(rated)
    assert overall["srocc"] > srocc(rated, tuned_ridge(oasis.rows, vectors, "overall")) - 0.01


def test_a_stingy_source_is_not_learnt_as_ugly(oasis, tmp_path):
    truth, nature = oasis.rows["overall"], oasis.rows["category"].isin(["Animal", "Scenery"])
    rows = oasis.rows.assign(
        source=np.where(nature, "a", "b"), overall=truth.mask(nature, 0.6 * truth)
    )

    def true_srocc(rows, **settings):
        test = train_and_score(Manifest(rows, oasis.info), tmp_path, **settings)
        return srocc(truth[test.index], test["predicted_overall"])

    assert true_srocc(rows) > true_srocc(oasis.rows) - 0.03 > true_srocc(rows, source_scales=False)


def test_shuffling_a_feature_group_lowers_its_own_branch(oasis, tmp_path):
    table = fusion(oasis, tmp_path)
    for group in ATTRIBUTES:
        drops = table.loc["shuffled: none"] - table.loc[f"shuffled: {group}"]
        assert drops[group] > 0.1
        assert drops.idxmax() == group


def test_32_photos_with_arbitrary_ratings_are_spread_and_ranked(oasis, tmp_path):
    rows = oasis.rows[::18][:32].assign(split="train")
    rows["overall"] = np.random.default_rng(0).permutation(np.linspace(0, 1, 32))
    manifest = Manifest(rows, oasis.info)
    manifest.write(tmp_path / "m.parquet")
    model = amda.train(tmp_path / "m.parquet", out=tmp_path / "model")
    scores = amda.load(model).score_manifest(manifest)["overall"]
    assert srocc(scores, rows["overall"]) > 0.9
    assert scores.std() > 0.1


def test_the_release_trains_and_evaluates_but_scores_no_image(real_data, tmp_path, cli):
    manifest, model = tmp_path / "release.parquet", tmp_path / "model"
    cli("build", "--labels-only", "--source", f"amd-a={real_data}/labels/amd-a", "--out", manifest)
    amda.train(manifest, out=model, backbone="none", epochs=2)
    light = amda.evaluate(model, manifest)["light"]
    assert light["srocc"] > light["source_only_srocc"] - 0.01
    assert light["within_source_srocc"] > 0.1
    with pytest.raises(amda.AmdaError, match="cannot score images"):
        amda.load(model)(np.zeros((64, 64, 3), np.uint8))
