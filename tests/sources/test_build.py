import json
import re
import shutil
from unittest.mock import Mock

import pandas as pd
import pyarrow.parquet as pq
import pytest

import amda
from amda import AmdaError
from amda_builder.recipe import Recipe
from amda_core.manifest import Manifest
from feature_extractors.runner import work
from sources.layouts import photo, source, write


@pytest.fixture
def project(tmp_path):
    """The shipped recipe for one's own ratings, with the files that it names."""
    folder = tmp_path / "project"
    for number in range(4):
        photo(folder / f"images/{number}.jpg", seed=number)
    write(folder / "ratings.csv", "file,score\n" + "".join(f"{n}.jpg,{n + 1}\n" for n in range(4)))
    amda.init("own", out=folder)
    return folder


def test_bad_images_get_a_reason_and_the_build_goes_on(project, cli):
    write(project / "images/1.jpg", "not a photo")
    (project / "images/2.jpg").unlink()

    result = cli("build", project / "own.toml", "--out", project / "m.parquet")

    assert result.exit_code == 0
    assert "mine: 2 images missing or unreadable" in result.stderr
    rows = pd.read_parquet(project / "m.parquet")
    assert rows["error"].notna().tolist() == [False, True, True, False]
    assert rows["width"].dropna().tolist() == [96, 96]


def test_a_failed_build_leaves_the_earlier_manifest_whole(project, cli):
    command = ("build", project / "own.toml", "--labels-only", "--out", project / "m.parquet")
    cli(*command)
    before = (project / "m.parquet").read_bytes()
    write(project / "ratings.csv", "file,score\n0.jpg,3\n1.jpg,11\n")

    result = cli(*command)

    assert result.exit_code == 1
    assert "ratings.csv, row 3: '11'" in result.stderr
    assert (project / "m.parquet").read_bytes() == before


def test_neither_jobs_nor_labels_only_change_the_rows(project, cold_cache):
    two = amda.build(project / "own.toml", jobs=2)
    shutil.rmtree(cold_cache)
    pd.testing.assert_frame_equal(amda.build(project / "own.toml", jobs=1), two)
    labels = amda.build(project / "own.toml", labels_only=True)
    pd.testing.assert_frame_equal(
        labels[["id", "split", "overall"]], two[["id", "split", "overall"]]
    )
    assert labels.dtypes.to_dict() == two.dtypes.to_dict()


def test_a_rebuild_decodes_only_what_changed(project, cold_cache, monkeypatch):
    # A lone photo is decoded in this process, where the calls can be counted.
    write(project / "ratings.csv", "file,score\n0.jpg,3\n")
    load = Mock(wraps=work.load)
    monkeypatch.setattr(work, "load", load)

    def decodes():
        load.reset_mock()
        amda.build(project / "own.toml")
        return load.call_count

    assert [decodes(), decodes()] == [1, 0]
    photo(project / "images/0.jpg", seed=0)
    assert decodes() == 0
    photo(project / "images/0.jpg", seed=9)
    assert decodes() == 1


def test_a_dataset_can_be_moved(project, tmp_path):
    amda.build(project / "own.toml", out=project / "out/m.parquet")
    moved = project.rename(tmp_path / "moved")
    manifest = Manifest.read(moved / "out/m.parquet")
    assert manifest.rows["path"][0] == (moved / "images/0.jpg").as_posix()
    assert manifest.info.recipe["source"][0]["path"] == "ratings.csv"
    assert str(tmp_path) not in manifest.info.model_dump_json()


def test_a_folder_of_unrated_photos_with_a_copy(project, build):
    shutil.copytree(project / "images", project / "more")
    write(project / "._0.jpg")

    manifest = build(source("folder", "project") + "[duplicates]\ndrop = true")

    assert manifest.info.labels == []
    assert manifest.rows["id"].tolist() == [f"project/images/{number}.jpg" for number in range(4)]
    left_out = manifest.info.sources[0].left_out
    assert (left_out["a copy of another row"], left_out["not a photo (.csv)"]) == (4, 1)


def test_the_command_line_adds_to_a_recipe_from_the_current_folder(project, cli, monkeypatch):
    monkeypatch.chdir(project / "images")
    result = cli("build", "../own.toml", "--source", "folder=.", "--out", "../m.parquet")
    assert result.stdout.startswith("8 rows")


def test_no_input_is_overwritten(project, tmp_path):
    pd.read_csv(project / "ratings.csv").to_parquet(project / "ratings.parquet")
    recipe = project / "own.toml"
    recipe.write_text(recipe.read_text().replace("ratings.csv", "ratings.parquet"))
    with pytest.raises(AmdaError, match="input"):
        amda.build(recipe, out=project / "ratings.parquet")
    with pytest.raises(AmdaError, match=r"end in \.parquet"):
        amda.build(recipe, out=recipe)
    with pytest.raises(AmdaError, match="exists already"):
        amda.init("own", out=recipe)


@pytest.mark.parametrize("name", ["own", "amd-a", "mixture"])
def test_the_settings_that_a_shipped_recipe_suggests_are_real(name, tmp_path, cli):
    assert cli("init", name, "--out", tmp_path / "r.toml").exit_code == 0
    text = (tmp_path / "r.toml").read_text(encoding="utf-8")
    enabled = re.sub(r'(?m)^# (?!method = "quantiles)(\w+ = |\[[\w.]+\])', r"\1", text)
    assert Recipe.read(write(tmp_path / "r.toml", enabled)).sources


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("", r"no \[\[source\]\]"),
        ('[[source]]\npath = "C:\\users"', r"not valid TOML.*line 2"),
        ('[[source]]\nkind = "eva"', "source 1, path: is missing"),
        (source("evo"), "'evo' is not a kind. The kinds are eva,"),
        (source("eva") * 2, "two sources are called 'eva'"),
        (source("eva", more="min_vote = 3"), "source 1, min_vote: .* `min_votes` is one"),
        (source("eva", more='exclude = "x"'), "`exclude` is one, at the top"),
        (source("eva", more='image_column = "x"'), "for the kind table"),
        (source("eva", more="score_range = [3, 7]"), "scale of 0 to 1"),
        (source("eva", more='labels.colour = "visual"'), "is written 'color'"),
        (source("eva", more='labels.split = "visual"'), "uses the name 'split'"),
        (source("eva", more='labels.quality_noise = "quality"'), "uses the name"),
        (source("eva", more='labels.x = { column = "x", scale = [7, 1] }'), r"\[lowest, highest\]"),
        (source("eva", "nowhere"), "nowhere does not exist.* obtained from"),
        (source("table", "recipe.toml"), "must give its `image_column`"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(recipe, message, build):
    with pytest.raises(AmdaError, match=message):
        build(recipe)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({}, "not a manifest"),
        ({"amda": "{"}, "damaged"),
        ({"amda": json.dumps({"format_version": 2, "labels": {}})}, "format 2.*Upgrade"),
    ],
)
def test_a_file_that_is_no_manifest_of_this_version_is_refused(metadata, message, project):
    file = project / "m.parquet"
    amda.build(project / "own.toml", labels_only=True, out=file)
    pq.write_table(pq.read_table(file).replace_schema_metadata(metadata), file)
    with pytest.raises(AmdaError, match=message):
        Manifest.read(file)


@pytest.mark.parametrize("name", ["eva.zip", "eva.tar.gz", "eva.csv.gz", "eva.RAR", "eva.7z"])
def test_a_download_that_is_still_packed_says_so(name, tmp_path):
    (tmp_path / name).write_bytes(b"packed")
    with pytest.raises(amda.AmdaError, match="is an archive"):
        amda.build(source=f"eva={tmp_path / name}", labels_only=True)
