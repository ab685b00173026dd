import pytest

import amda
from amda import AmdaError
from sources import layouts
from sources.layouts import source, touch


@pytest.fixture
def recipe(tmp_path):
    """The shipped recipe, with the release and some of its sources where it looks for them."""
    layouts.release(tmp_path / "raw/AMD-A")
    for kind in ("eva", "aadb", "pccd", "spaq", "ava", "scut-fbp5500"):
        layouts.WRITERS[kind](tmp_path / "raw" / kind)
    return amda.init("amd-a", out=tmp_path).read_text(encoding="utf-8")


def raw(recipe):
    return recipe.replace('\nratings = "release"', '\nratings = "raw"')


def averaged(recipe):
    return recipe.replace("average_with_overall = false", "average_with_overall = true")


def by_name(manifest):
    return manifest.rows.set_index(manifest.rows["id"].str.partition("/")[2])


def test_names_give_the_origin_and_the_filler_becomes_null(tmp_path, build):
    layouts.release(tmp_path / "amd-a")
    manifest = build(source("amd-a"), labels_only=True)

    rows = by_name(manifest)
    origins = rows["source"].str.removeprefix("amd-a:")
    names = ["71.jpg", "72.jpg", "3_red-boat.jpg", "PN9000001.jpg", "AF1.jpg", "FA7.jpg"]
    assert origins[names].tolist() == [
        "eva",
        "dpchallenge",
        "pccd",
        "photonet",
        "scut-fbp5500",
        "unknown",
    ]
    assert (len(rows), rows["light"].count()) == (12, 6)
    assert rows.loc["PADB1.jpg", "light"] == 1  # a real 1, in the plain file
    assert rows.loc["farm1_a_b.jpg", ["color", "light"]].tolist() == [0.7, 0.5]
    assert manifest.info.averaged


def test_the_authors_features_are_kept_as_stored(tmp_path, build):
    layouts.release(tmp_path / "amd-a")
    features = build(source("amd-a"), labels_only=True).rows.filter(like="release_")
    assert features.drop_duplicates().shape == (1, 21)
    names = ["light_value_std", "color_hue_count", "composition_center", "composition_circle"]
    assert [features[f"release_{name}"][0] for name in names] == [0.25, 0.3, 1.0106, -0.00036]


def test_the_release_takes_images_from_its_sources_and_keeps_its_split(
    recipe, tmp_path, build, caplog
):
    touch(tmp_path / "raw/padb", "PADB1.jpg")
    manifest = build(recipe)

    rows = by_name(manifest)
    assert rows.index[rows["path"].isna()].tolist() == ["5.jpg", "PN9000001.jpg", "FA7.jpg"]
    assert rows.loc["farm1_b_b.jpg", "split"] == "test"  # AADB has it in Train
    assert rows.loc["71.jpg", ["light", "votes", "category"]].tolist() == [0.8167, 2, "still life"]
    coverage = manifest.info.sources[0].coverage
    assert coverage["valid"].model_dump() == {"rows": 1, "with_ratings": 0, "with_image": 1}
    assert "test: of 1 row, raw ratings for 1, an image for 1" in caplog.text


def test_images_serve_without_their_label_files(recipe, tmp_path, build):
    (tmp_path / "raw/eva/data/votes_filtered.csv").unlink()
    assert by_name(build(recipe)).loc["71.jpg", "path"].endswith("EVA_together/71.jpg")
    with pytest.raises(AmdaError, match=r"lacks votes_filtered\.csv"):
        build(raw(recipe))


def test_raw_ratings_never_share_a_column_with_averaged_ones(recipe, build):
    manifest = build(raw(recipe), labels_only=True)

    rows = by_name(manifest)
    assert not manifest.info.averaged
    assert rows.loc["farm1_a_b.jpg", ["light", "raw_light"]].tolist() == [0.4, -0.2]
    assert rows.loc["3_red-boat.jpg", "light"] == 1
    assert rows.loc[["PADB1.jpg", "farm1_unlisted_b.jpg"], "light"].isna().all()
    assert rows.loc["PADB1.jpg", "overall"] == 0.5
    # One was found in AVA and one was not, and both are on DPChallenge's scale of 1 to 10.
    assert rows.loc[["72.jpg", "5.jpg"], "overall"].tolist() == pytest.approx([0, 0.5])


def test_averaging_raw_ratings_gives_the_releases_labels(recipe, build):
    rows = by_name(build(averaged(raw(recipe)), labels_only=True))
    assert rows.loc["farm1_a_b.jpg", ["light", "color"]].tolist() == pytest.approx([0.5, 0.7])
    assert rows.loc["farm1_a_b.jpg", "raw_light"] == -0.2
    assert rows.loc["71.jpg", "light"] == pytest.approx(0.8167, abs=1e-4)
    assert rows.loc["PADB1.jpg", "light"] == 1


def test_mixing_averaged_and_plain_attributes_names_the_option(recipe, tmp_path, build):
    both = source("amd-a", "raw/AMD-A") + source("aadb", "raw/aadb")
    with pytest.raises(AmdaError, match="average_with_overall"):
        build(both, labels_only=True)

    rows = build("average_with_overall = true\n" + both, labels_only=True).rows
    copies = rows[rows["id"].str.endswith("farm1_a_b.jpg")]
    assert copies["light"].tolist() == pytest.approx([0.5, 0.5])
    assert copies["group"].nunique() == 1
    build(source("amd-a", "raw/AMD-A") + source("spaq", "raw/spaq"), labels_only=True)
