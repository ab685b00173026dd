"""The readers on the datasets' real label files, against figures counted from those files."""

import shutil

import pandas as pd
import pytest

import amda
from amda_builder.recipe import Recipe
from amda_builder.sources import KINDS
from amda_builder.sources.kind import Needs, Reading
from sources.layouts import source, write


@pytest.fixture
def labels(real_data):
    return real_data / "labels"


def listed(kind, path):
    """What the reader lists, before repeated and unrated rows go."""
    settings = Recipe.read(None, [f"{kind}={path}"]).sources[0]
    return KINDS[kind].read(Reading(settings, KINDS[kind], Needs(images=False)))


def six_places(values):
    return pytest.approx(values, abs=5e-7)


def test_the_release_gives_table_1_of_the_paper(labels):
    rows = amda.build(source=labels / "amd-a", labels_only=True)

    assert len(rows) == 12_186
    attributes = rows[["light", "color", "composition"]].dropna(how="all")
    assert len(attributes) == 11_162
    assert attributes.mean().tolist() == pytest.approx([0.5324, 0.5472, 0.5420], abs=5e-5)
    assert attributes.std().tolist() == pytest.approx([0.1522, 0.1319, 0.1388], abs=5e-5)
    plain = rows.loc[attributes.index].groupby("split")["overall"]
    assert plain.size().to_dict() == {"train": 9228, "valid": 969, "test": 965}
    assert plain.mean().tolist() == six_places([0.516311, 0.528283, 0.536265])
    assert rows.groupby("split")["overall"].mean().tolist() == six_places(
        [0.530367, 0.528283, 0.543049]
    )


def test_averaging_reproduces_the_release_on_aadb(labels, build):
    join = f'[[source.join]]\nkind = "aadb"\npath = "{(labels / "aadb").as_posix()}"'
    release = (labels / "amd-a").as_posix()
    published = build(source("amd-a", release), labels_only=True).rows
    recipe = source("amd-a", release, f'ratings = "raw"\n{join}')
    plain = build(recipe, labels_only=True)
    averaged = build("average_with_overall = true\n" + recipe, labels_only=True).rows

    joined = plain.rows["light"].notna()
    coverage = plain.info.sources[0].coverage.values()
    assert joined.sum() == sum(split.with_ratings for split in coverage) == 4932
    columns = ["overall", "light", "color"]
    assert (averaged[columns] - published[columns])[joined].abs().max(axis=None) < 1e-6
    assert (plain.rows["light"] - published["light"])[joined].abs().mean() > 0.03


def test_aadb(labels, tmp_path):
    by_split = listed("aadb", labels / "aadb").groupby("split", sort=False)
    assert by_split.size().tolist() == [8458, 500, 1000]
    assert by_split["raw_overall"].mean().tolist() == six_places([0.510893, 0.516932, 0.524626])
    assert by_split["raw_light"].mean().tolist() == six_places([0.009007, 0.025068, 0.002165])

    rows = amda.build(source=labels / "aadb", labels_only=True)
    assert rows["split"].value_counts().to_dict() == {"train": 8458, "valid": 373, "test": 1000}
    shutil.copy(labels / "aadb/AADBinfo.mat", tmp_path)
    from_matlab = amda.build(source=tmp_path, labels_only=True).set_index("id")["overall"]
    assert len(from_matlab) == 9458
    assert from_matlab.to_numpy() == six_places(
        rows.set_index("id")["overall"][from_matlab.index].to_numpy()
    )


def test_pccd(labels, build):
    aspects = ["general_impression", "subject_of_photo", "composition", "use_of_camera"]
    aspects += ["depth_of_field", "color_lighting", "focus"]
    more = "".join(f'labels.{aspect} = "{aspect}"\n' for aspect in aspects)
    rows = build(source("pccd", (labels / "pccd").as_posix(), more), labels_only=True).rows
    assert len(rows) == 1271
    assert rows["raw_overall"].mean() == six_places((848 * 7.908255 + 423 * 7.948227) / 1271)
    assert rows[aspects].isna().sum().tolist() == [6, 18, 6, 157, 168, 62, 60]


def test_spaq_takes_the_rated_brightness_and_not_exifs(labels, build):
    more = 'labels = { light = "Brightness", color = "Colorfulness" }'
    rows = build(source("spaq", (labels / "spaq").as_posix(), more), labels_only=True).rows
    assert len(rows) == 11_125
    means = rows[["raw_overall", "raw_light", "raw_color"]].mean()
    assert means.tolist() == six_places([50.317889, 56.004618, 60.454467])
    assert rows["category"].nunique() == 9


def test_dattas_lists(labels):
    photonet = listed("photonet", labels / "photonet")
    assert (len(photonet), photonet["_name"].nunique()) == (20_278, 20_277)
    assert photonet["raw_overall"].mean() == six_places(5.150926)
    assert photonet["spread"].isna().sum() == 1173
    dpchallenge = listed("dpchallenge", labels / "photonet")["raw_overall"]
    assert (len(dpchallenge), dpchallenge.count()) == (16_509, 16_489)
    assert dpchallenge.mean() == six_places(5.452629)


def test_evas_categories(labels, tmp_path):
    with pytest.raises(amda.AmdaError, match=r"lacks votes_filtered\.csv"):
        amda.build(source=labels / "eva", labels_only=True)

    file = shutil.copy(labels / "eva/image_content_category.csv", tmp_path)
    votes = "".join(f"{image}=5=2=2\n" for image in pd.read_csv(file)["image_id"])
    write(tmp_path / "votes_filtered.csv", "image_id=score=visual=composition\n" + votes)
    counts = amda.build(source=tmp_path, labels_only=True)["category"].value_counts()
    assert counts.to_dict() == {
        "animals": 906,
        "architecture and city": 948,
        "people": 1034,
        "nature and rural": 1012,
        "still life": 928,
        "other": 273,
    }
