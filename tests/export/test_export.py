import io
import json
import shutil
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import amda
from amda_builder.export import webdataset as webdataset_format
from amda_builder.export.images import file_names
from amda_core.errors import AmdaError
from amda_core.manifest import Manifest

NAMES = ["=1+1.jpg", "照片 test 1.jpg", "turned.jpg", "plain.png", "a/same.jpg", "b/same.webp"]
NAMES += ["clear.png", "broken.jpg"]
READABLE = len(NAMES) - 1
RECIPE = """
[[source]]
kind = "table"
name = "own"
path = "ratings.csv"
images = "photos"
image_column = "file"
split_column = "part"
credit = "Drawn | by <b>a program</b>"
terms = "CC0"
[source.labels]
overall = { column = "score", scale = [0, 10] }
light = { column = "light", scale = [0, 10] }
color = { column = "score", scale = [0, 10] }
composition = { column = "score", scale = [0, 20] }
"""


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Photo n is 60 x 40 when upright, of grey level 30n, and has the overall score n / 10."""
    folder = tmp_path_factory.mktemp("dataset")
    for number, name in enumerate(NAMES):
        file = folder / "photos" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        image, exif = Image.new("RGB", (60, 40), (30 * number,) * 3), Image.Exif()
        if name == "turned.jpg":
            image, exif[274] = image.resize((40, 60)), 6
        image.convert("RGBA" if name == "clear.png" else "RGB").save(file, exif=exif)
    file.write_bytes(b"not a photo")
    ratings = {
        "file": NAMES,
        "score": range(8),
        "light": [1, 2, 3, None, None, None, 7, 8],
        "part": ["train"] * 4 + ["valid"] * 2 + ["test"] * 2,
    }
    pd.DataFrame(ratings).to_csv(folder / "ratings.csv", index=False)
    (folder / "recipe.toml").write_text(RECIPE)
    amda.build(folder / "recipe.toml", out=folder / "manifest.parquet", jobs=1)
    return folder / "manifest.parquet"


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return lambda *path, **options: datasets.load_dataset(
        *map(str, path), cache_dir=tmp_path / "datasets", **options
    )


def check_photos_go_with_scores(samples):
    scores = []
    for image, score in samples:
        assert image.size == (60, 40)
        assert np.asarray(image).mean() == pytest.approx(300 * score, abs=2)
        scores.append(score)
    assert sorted(scores) == pytest.approx(np.arange(READABLE) / 10)


@pytest.mark.parametrize("by_card", [True, False])
def test_imagefolder_loads_in_datasets(manifest, tmp_path, cli, load_dataset, by_card):
    out = tmp_path / "out"
    result = cli("export", manifest, "--to", "imagefolder", "--out", out)
    assert "no readable photo: 1." in result.stderr
    dataset = load_dataset(out) if by_card else load_dataset("imagefolder", data_dir=str(out))
    assert dataset.num_rows == {"train": 4, "validation": 2, "test": 1}
    assert list(dataset["validation"]["light"]) == [None, None]
    check_photos_go_with_scores(
        (row["image"], row["overall"]) for split in dataset.values() for row in split
    )
    for name in ("照片 test 1.jpg", "plain.png"):
        assert (out / "train" / name).read_bytes() == (
            manifest.parent / "photos" / name
        ).read_bytes()


def test_the_card_lists_sources_credit_and_terms_as_text(manifest, tmp_path):
    card = (amda.export(manifest, to="imagefolder", out=tmp_path) / "README.md").read_text("utf-8")
    assert r"| own | 7 | Drawn \| by \<b\>a program\</b\> | CC0 |" in card


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_webdataset_loads_in_its_client(manifest, tmp_path, monkeypatch):
    webdataset = pytest.importorskip("webdataset")
    monkeypatch.setattr(webdataset_format, "SAMPLES_PER_SHARD", 3)
    shards = sorted(amda.export(manifest, to="webdataset", out=tmp_path).glob("*.tar"))
    assert [shard.stem for shard in shards] == [
        *("test-000000", "train-000000", "train-000001", "valid-000000")
    ]
    dataset = webdataset.WebDataset([f"file:{shard}" for shard in shards], shardshuffle=False)
    samples = list(dataset.decode("pil").to_tuple("jpg", "json"))
    check_photos_go_with_scores((image, row["overall"]) for image, row in samples)
    assert sum(row["light"] is None for _, row in samples) == 3


def test_mindrecord_loads_in_mindspore(manifest, tmp_path):
    import_module("amda_model.framework")  # first, since it sets MindSpore up for the process
    from mindspore.dataset import MindDataset

    out = amda.export(manifest, to="mindrecord", out=tmp_path / "out")
    rows = [
        row
        for file in out.glob("*.mindrecord")
        for row in MindDataset(str(file), num_parallel_workers=1).create_dict_iterator(1, True)
    ]
    check_photos_go_with_scores(
        (Image.open(io.BytesIO(row["image"])), float(row["overall"])) for row in rows
    )
    assert sum(np.isnan(row["light"]) for row in rows) == 3
    assert "own/照片 test 1.jpg" in {str(row["id"]) for row in rows}


def test_csv_keeps_every_row_and_formulas_stay_text(manifest, tmp_path):
    dataset = Manifest.read(manifest)
    dataset.rows["category"] = "=cmd()"
    dataset.write(tmp_path / "m.parquet")
    table = pd.read_csv(amda.export(tmp_path / "m.parquet", to="csv", out=tmp_path / "m.csv"))
    assert table["overall"].tolist() == dataset.rows["overall"].tolist()
    assert set(table["category"]) == {"'=cmd()"}


def test_amd_a_csv_has_the_authors_layout_and_scaling(manifest, tmp_path):
    out = amda.export(manifest, to="amd-a-csv", out=tmp_path / "out", jobs=1)
    header = (
        b"num,score,Color,Light,Composition,color_feature,light_feature,composition_feature\r\n"
    )
    assert (out / "train_attributes.csv").read_bytes().startswith(header)
    plain, mix = (pd.read_csv(out / f"train_attributes{end}.csv") for end in ("", "_mix"))
    assert (len(plain), len(mix)) == (3, 4)
    assert "1+1.jpg" in set(plain["num"])
    assert (mix[["Color", "Light", "Composition"]] == 1).all(axis=None)
    grey = mix.set_index("num").loc["plain.png"]
    assert json.loads(grey["light_feature"]) == pytest.approx([90 / 255, 0, 90 / 255, 0])
    assert json.loads(grey["color_feature"])[:5] == pytest.approx([0, 1 / 206, 1, 1 / 380, 1])

    again = amda.build(source=[f"amd-a={out}"], jobs=1)
    assert again["error"].isna().all()
    assert (again["overall"].count(), again["light"].count()) == (READABLE, 4)


def test_the_release_comes_back_as_it_was(real_data, tmp_path):
    release = real_data / "labels" / "amd-a"
    amda.build(source=[f"amd-a={release}"], labels_only=True, out=tmp_path / "m.parquet")
    out = amda.export(tmp_path / "m.parquet", to="amd-a-csv", out=tmp_path / "out")
    for name in ("train_attributes.csv", "valid_attributes.csv", "test_attributes_mix.csv"):
        lists = {f"{group}_feature": json.loads for group in ("light", "color", "composition")}
        theirs, ours = (
            pd.read_csv(folder / name, index_col="num", converters=lists).sort_index()
            for folder in (release, out)
        )
        assert ours.index.equals(theirs.index)
        assert ours.columns.equals(theirs.columns)
        # The release gives one photo other composition values in its two files.
        for column in theirs.columns.drop(["composition_feature"] if "mix" in name else []):
            np.testing.assert_allclose(ours[column].tolist(), theirs[column].tolist(), atol=1e-8)


def test_names_are_safe_and_never_collide():
    ids = ["a/x.jpg", "b/X.png", "a/x", "a/../up.jpg", "a/c:d?.jpg", "a/" + "é" * 300, "a/ok.jpg"]
    names = file_names(pd.Series(ids))
    assert len({name.casefold().partition(".")[0] for name in names}) == len(ids)
    assert names[3:5] + names[6:] == ["up.jpg", "c_d_.jpg", "ok.jpg"]
    assert len(names[5].encode()) < 250


def test_an_export_replaces_an_earlier_one_but_nothing_of_the_users(manifest, tmp_path):
    amda.export(manifest, to="imagefolder", out=tmp_path)
    amda.export(manifest, to="webdataset", out=tmp_path)
    assert not (tmp_path / "train").exists()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(AmdaError, match="has gained notes"):
        amda.export(manifest, to="webdataset", out=tmp_path)
    with pytest.raises(AmdaError, match="holds something else"):
        amda.export(manifest, to="webdataset", out=manifest.parent)
    with pytest.raises(AmdaError, match="holds ratings"):
        amda.export(manifest, to="csv", out=manifest.parent / "ratings.csv")


def test_a_photo_that_changed_stops_the_export_and_the_earlier_one_stays(manifest, tmp_path):
    moved = shutil.copytree(manifest.parent, tmp_path / "moved") / manifest.name
    out = amda.export(moved, to="imagefolder", out=tmp_path / "out")
    Image.new("RGB", (9, 9)).save(moved.parent / "photos" / "plain.png")
    with pytest.raises(AmdaError, match=r"plain\.png cannot be exported: it has changed"):
        amda.export(moved, to="imagefolder", out=out)
    assert Image.open(out / "train" / "plain.png").size == (60, 40)


@pytest.mark.parametrize("to", ["imagefolder", "webdataset", "amd-a-csv"])
def test_labels_alone_are_refused_where_images_are_needed(manifest, tmp_path, to):
    amda.build(manifest.parent / "recipe.toml", labels_only=True, out=tmp_path / "m.parquet")
    with pytest.raises(AmdaError, match="without --labels-only"):
        amda.export(tmp_path / "m.parquet", to=to, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
