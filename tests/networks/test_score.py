import io
import tarfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter

import amda
from amda import AmdaError
from amda_core.manifest import STANDARD_LABELS, Manifest
from amda_model.card import ModelCard
from amda_model.scorer import Scorer

LABELS = list(STANDARD_LABELS)


@pytest.fixture(scope="module")
def scores(model, photos):
    return amda.score(model, photos)


@pytest.fixture(scope="module")
def scorer(model):
    return amda.load(model)


@pytest.fixture
def manifest(demo_run):
    whole = Manifest.read(demo_run / "manifest.parquet")
    return Manifest(whole.rows.iloc[::50].copy(), whole.info)


def edit_card(folder, **changes):
    ModelCard.read(folder).model_copy(update=changes).write(folder)


def test_each_photo_gets_scores_inside_their_intervals(scores, model):
    margins = ModelCard.read(model).intervals
    assert scores["error"].isna().all()
    for label in LABELS:
        assert scores[label].between(0, 1).all()
        assert scores[label].nunique() == 4
        np.testing.assert_allclose(scores[f"{label}_low"], (scores[label] - margins[label]).clip(0))
        high = (scores[label] + margins[label]).clip(0, 1)
        np.testing.assert_allclose(scores[f"{label}_high"], high)


def test_the_command_goes_on_past_a_bad_photo_and_adds_features(cli, model, photos, tmp_path):
    whole = (photos / "coffee.jpg").read_bytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    out = tmp_path / "scores.csv"
    result = cli("score", model, photos, tmp_path / "cut.jpg", "--out", out, "--groups", "light")
    table = pd.read_csv(out)
    assert result.exit_code == 0
    assert table["error"].notna().tolist() == table["overall"].isna().tolist() == [0, 0, 0, 0, 1]
    expected = amda.features(photos, groups="light")["light_value_mean"]
    np.testing.assert_allclose(table["light_value_mean"][:4], expected)


def test_a_synthetic_model_says_so_even_when_quiet(cli, model, photos, tmp_path):
    result = cli("--quiet", "score", model, photos, "--out", tmp_path / "scores.csv")
    assert "synthetic" in result.stderr


def test_a_photo_scores_the_same_alone_and_in_any_form(scorer, scores, photos):
    path = photos / "chelsea.jpg"
    expected = scores.set_index("path").loc[str(path), LABELS].to_numpy(float)
    with Image.open(path) as image:
        pixels = np.asarray(image)
        for form in (path, path.read_bytes(), image, pixels, pixels / 255):
            found = scorer(form)
            np.testing.assert_allclose([found[label] for label in LABELS], expected, atol=1e-5)


def test_a_loaded_scorer_takes_many_and_reports_bad_ones(scorer, scores, photos):
    table = scorer.score([b"no photo", *sorted(photos.iterdir())])
    assert table["error"].notna().tolist() == table["overall"].isna().tolist() == [1, 0, 0, 0, 0]
    np.testing.assert_allclose(table[LABELS][1:], scores[LABELS], atol=1e-5)
    assert scorer.score([]).empty
    with pytest.raises(AmdaError):
        scorer(np.full((20, 20, 3), 200.0))  # Floats run from 0 to 1.


def test_threads_can_share_a_scorer(scorer, scores, photos):
    with ThreadPoolExecutor(4) as threads:
        found = pd.DataFrame(threads.map(scorer, sorted(photos.iterdir()) * 3))
    np.testing.assert_allclose(found[LABELS], pd.concat([scores[LABELS]] * 3), atol=1e-5)


def test_a_loaded_scorer_outlives_its_folder(model_copy, photos, scores):
    scorer = amda.load(model_copy)
    model_copy.rename(model_copy.with_name("moved"))
    assert scorer(photos / "astronaut.jpg")["overall"] == pytest.approx(scores["overall"][0], 1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (1, 500), (300, 400)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_and_tiny_images_get_finite_scores(scorer, shape, level):
    assert all(0 <= value <= 1 for value in scorer(np.full((*shape, 3), level, np.uint8)).values())


def test_a_manifest_keeps_its_columns(model, manifest, tmp_path):
    manifest.write(tmp_path / "in.parquet")
    amda.score(model, tmp_path / "in.parquet", out=tmp_path / "out.parquet")
    before, after = (Manifest.read(tmp_path / name).rows for name in ("in.parquet", "out.parquet"))
    pd.testing.assert_frame_equal(after[before.columns], before, check_dtype=False)
    # Evaluation takes another way to the same scores: stored features and cached vectors.
    expected = Scorer(model).score_manifest(manifest)[LABELS]
    np.testing.assert_allclose(after[[f"predicted_{x}" for x in LABELS]], expected, atol=1e-5)


def test_stored_features_are_used_only_at_the_models_version(model, manifest):
    scorer = Scorer(model)
    expected = scorer.score_manifest(manifest)["light"]
    manifest.rows["light_value_mean"] = 255 - manifest.rows["light_value_mean"]
    assert (scorer.score_manifest(manifest)["light"] - expected).abs().max() > 1e-3
    manifest.info.feature_versions["light"] = "0"
    np.testing.assert_allclose(scorer.score_manifest(manifest)["light"], expected, atol=1e-6)


def test_rows_without_a_photo_keep_their_place_with_a_reason(model, manifest):
    first, second = manifest.rows.index[:2]
    manifest.rows.loc[first, "path"] = None
    manifest.rows.loc[second, "error"] = "unreadable"
    table = Scorer(model).score_manifest(manifest)
    assert table.index.equals(manifest.rows.index)
    assert table["error"].dropna().tolist() == ["no image file", "unreadable"]
    assert table["overall"].isna().tolist() == table["error"].notna().tolist()


def test_scores_on_one_sources_scale(model_copy, photos, scores, caplog):
    sources = ModelCard.read(model_copy).sources
    sources["overall"]["spaq"].scale, sources["overall"]["spaq"].offset = 0.5, 0.1
    edit_card(model_copy, sources=sources)
    table = amda.score(model_copy, photos, scale="spaq")
    np.testing.assert_allclose(table["overall"], 0.1 + 0.5 * scores["overall"])
    np.testing.assert_allclose(table["light"], scores["light"])
    assert "spaq did not rate light" in caplog.text
    with pytest.raises(AmdaError, match="Choose from aadb, eva, pccd, spaq"):
        amda.score(model_copy, photos, scale="ava")


def test_finished_shards_are_skipped_unless_the_scores_would_differ(
    model, photos, scores, tmp_path
):
    with tarfile.open(tmp_path / "0.tar", "w") as shard:
        shard.add(photos, "photos")
    out = tmp_path / "scores"
    runs = [amda.score(model, tmp_path / "0.tar", out=out) for _ in range(2)]
    np.testing.assert_array_equal(pd.read_parquet(out)[LABELS], scores[LABELS])
    runs.append(amda.score(model, tmp_path / "0.tar", out=out, scale="eva"))
    assert [run["was_finished"].item() for run in runs] == [False, True, False]


def test_no_vectors_are_stored(model, demo_run, cold_cache):
    table = amda.score(model, sorted((demo_run / "raw").rglob("*.jpg"))[:40])
    stored = sum(file.stat().st_size for file in cold_cache.rglob("*"))
    assert 0 < stored < 2000 * table["overall"].count()  # A vector takes 20,608 bytes.


def test_a_cluster_gives_the_same_table(model, photos, scores, cold_cache):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(threads_per_worker=1, **options) as cluster:
        table = amda.score(model, photos, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(table, scores)


def test_a_copied_folder_scores_without_mindspore_or_the_hub(
    python, model_copy, photos, scores, cold_cache, tmp_path
):
    command = ("-m", "amda", "score", model_copy, photos, "--out", "scores.parquet")
    result = python(*command, without=("mindspore", "onnx", "huggingface_hub"))
    assert result.returncode == 0, result.stderr
    assert "The backbone runs on" in result.stderr
    found = pd.read_parquet(tmp_path / "scores.parquet")
    np.testing.assert_allclose(found[LABELS], scores[LABELS], atol=1e-3)


def test_building_a_graph_without_mindspore_says_what_to_install(python, photos, cold_cache):
    command = ("-m", "amda", "score", "zero-shot", photos, "--out", "scores.csv")
    result = python(*command, without=("mindspore", "onnx"))
    assert result.returncode == 1
    assert ".[train]" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_model_of_the_releases_features_refuses_images(model_copy, photos):
    columns = ModelCard.read(model_copy).feature_columns
    edit_card(model_copy, feature_columns=[f"release_{name}" for name in columns])
    for use in (lambda: amda.score(model_copy, photos), lambda: amda.load(model_copy)):
        with pytest.raises(AmdaError, match="cannot score images"):
            use()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"feature_versions": {"light": "99"}}, "version 99 of the light features"),
        ({"preprocessing": {"version": 99}}, "prepared in another way"),
        ({"format_version": 99}, "Upgrade amda"),
    ],
)
def test_a_model_from_a_later_amda_is_refused(model_copy, photos, changes, message):
    edit_card(model_copy, **changes)
    with pytest.raises(AmdaError, match=message):
        amda.score(model_copy, photos)


@pytest.mark.parametrize("name", ["backbone.onnx", "heads.onnx"])
def test_a_damaged_or_missing_file_is_named(model_copy, photos, name):
    file = model_copy / name
    file.write_bytes(file.read_bytes()[:10_000])
    with pytest.raises(AmdaError, match=f"{name}.*Copy the model folder again"):
        amda.score(model_copy, photos)
    file.unlink()
    with pytest.raises(AmdaError, match=f"lacks {name}"):
        amda.score(model_copy, photos)


def test_zero_shot_prefers_a_photo_to_its_spoilt_copy(photos):
    images = []
    for path in sorted(photos.iterdir()):
        with Image.open(path) as image:
            spoilt = image.filter(ImageFilter.GaussianBlur(3)).point(lambda level: 30 + level // 4)
            spoilt.save(file := io.BytesIO(), "JPEG", quality=10)
        images += [path, file.getvalue()]
    table = amda.score("zero-shot", images)[LABELS].to_numpy()
    assert ((table > 0) & (table < 1)).all()
    gains = table[::2] - table[1::2]
    assert (gains[:, :2] > 0).all()  # overall and light, which is what was spoilt
    assert (gains.mean(axis=0) > 0).all()
