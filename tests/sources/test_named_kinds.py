import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import amda
from amda import AmdaError
from amda_builder.sources import KINDS, recognise
from sources import layouts
from sources.layouts import WRITERS, source, touch, write

# Of each invented download: its rows, the first one's image, and what that row should hold.
EXPECTED = {
    "eva": (
        2,
        "images/EVA_together/71.jpg",
        {
            "id": "eva/71",
            "overall": 0.8,
            "raw_overall": 8,
            "light": 2.5 / 3,
            "color": 2.5 / 3,
            "composition": 0.5,
            "votes": 2,
            "spread": 0.1,
            "category": "still life",
        },
    ),
    "aadb": (
        4,
        "datasetImages_originalSize/farm1_a_b.jpg",
        {
            "overall": 0.6,
            "light": 0.4,
            "raw_light": -0.2,
            "color": 0.8,
            "composition": 0.3,
            "split": "train",
        },
    ),
    "pccd": (
        2,
        "images/full/3_red-boat",
        {
            "id": "pccd/3_red-boat",
            "overall": 0.7,
            "light": 1,
            "color": 1,
            "composition": 1 / 3,
            "category": "boats",
        },
    ),
    "spaq": (
        2,
        "TestImage/00001.jpg",
        {"id": "spaq/00001.jpg", "overall": 0.615, "category": "Plant"},
    ),
    "ava": (
        2,
        "image/71.jpg",
        {
            "overall": 5 / 9,
            "votes": 4,
            "spread": 1 / 9,
            "split": "test",
            "category": "Black and White",
        },
    ),
    "scut-fbp5500": (2, "Images/AF1.jpg", {"overall": 0.5, "split": "test"}),
    "photonet": (2, "images/9000001.jpg", {"overall": 0.75, "votes": 10, "spread": 0.1}),
    "dpchallenge": (2, "1.jpg", {"id": "dpchallenge/2", "overall": 0.5, "spread": 0.5 / 9}),
    "para": (
        2,
        "imgs/session1/iaa_pub1_.jpg",
        {
            "overall": 0.5,
            "light": 1,
            "color": 0.75,
            "composition": 0.25,
            "votes": 25,
            "spread": 0.2,
            "split": "train",
            "category": "plant",
        },
    ),
    "tad66k": (2, "photos/a_b-2.jpg", {"overall": 1 / 9, "split": "train", "category": "sky"}),
    "cadb": (2, "images/4.jpg", {"composition": 0.75, "split": "test", "category": "animal"}),
    "koniq": (
        2,
        "1024x768/1.jpg",
        {"overall": 0.5, "votes": 100, "spread": 0.16, "split": "valid"},
    ),
}
LABELS = ["overall", "light", "color", "composition"]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_download_gives_its_labels_and_images(kind, tmp_path, build):
    WRITERS[kind](tmp_path / kind)
    count, image, expected = EXPECTED[kind]

    manifest = build(source(kind))

    rows = manifest.rows
    assert len(rows) == count
    assert rows["path"].notna().all()
    assert rows["path"][0] == (tmp_path / kind / image).as_posix()
    assert rows.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert manifest.info.labels == [label for label in LABELS if label in expected]
    assert rows[[label for label in LABELS if label not in expected]].isna().all(axis=None)
    assert manifest.info.sources[0].checksums


@pytest.mark.parametrize("kind", WRITERS)
def test_a_layout_is_recognised_and_needs_no_images(kind, tmp_path):
    WRITERS[kind](tmp_path / "download" / kind)
    for image in tmp_path.rglob("*.jpg"):
        image.unlink()

    rows = amda.build(source=tmp_path / "download", labels_only=True)

    assert rows["source"].tolist() == [kind] * EXPECTED[kind][0]
    assert rows[["path", "error"]].isna().all(axis=None)


@pytest.mark.parametrize("kind", [*WRITERS, "amd-a"])
def test_a_wrong_folder_names_the_missing_files_and_where_to_get_them(kind, tmp_path):
    with pytest.raises(AmdaError, match=r"lacks \S.*\.\w+.* obtained from https://") as error:
        amda.build(source=f"{kind}={tmp_path}", labels_only=True)
    assert str(tmp_path) in str(error.value)


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("eva", "data"),
        ("aadb", "imgListFiles_label"),
        ("spaq", "annotations"),
        ("ava", "AVA_dataset/AVA.txt"),
        ("para", "annotation"),
    ],
)
def test_the_folder_of_labels_finds_the_images_beside_it(kind, labels, tmp_path, build):
    WRITERS[kind](tmp_path / kind)
    assert build(source(kind, f"{kind}/{labels}")).rows["path"].notna().all()


def test_images_beside_a_download_are_not_taken_for_its_own(tmp_path, build):
    layouts.photonet(tmp_path / "photonet")
    shutil.move(tmp_path / "photonet/images", tmp_path / "images")
    with pytest.raises(AmdaError, match=r"No image .* --labels-only"):
        build(source("photonet"))
    assert build(source("photonet", more='images = "images"')).rows["path"].notna().all()


def test_a_folder_of_several_datasets_or_of_none_is_not_guessed(tmp_path):
    with pytest.raises(AmdaError, match="no layout"):
        recognise(tmp_path)
    layouts.photonet(tmp_path)
    layouts.dpchallenge(tmp_path)
    with pytest.raises(AmdaError, match="photonet, dpchallenge"):
        recognise(tmp_path)
    assert recognise(tmp_path / "dpchallenge_dataset.txt") == "dpchallenge"


def test_a_recipe_overrides_which_columns_feed_a_label(tmp_path, build):
    layouts.spaq(tmp_path / "spaq")
    layouts.pccd(tmp_path / "pccd")
    pccd = 'labels.overall = "general_impression"\nlabels.color = false\n'
    pccd += 'labels.focus = ["focus", "subject_of_photo"]'

    manifest = build(
        source("spaq", more='labels.light = "brightness"') + source("pccd", more=pccd),
        labels_only=True,
    )

    rows = manifest.rows
    assert rows["light"][0] == pytest.approx(0.58)
    assert rows.loc[2, ["overall", "focus"]].tolist() == pytest.approx([6 / 9, 7 / 9])
    assert manifest.info.labels == ["overall", "light", "composition", "focus"]
    assert manifest.info.sources[0].label_origins["light"] == "Brightness (0 to 100)"
    with pytest.raises(AmdaError, match="ratings of spaq are MOS, Brightness"):
        build(source("spaq", more='labels.light = "Lightness"'), labels_only=True)


def test_pccd_leaves_an_unrated_aspect_null(tmp_path, build):
    layouts.pccd(tmp_path / "pccd")
    row = build(source("pccd"), labels_only=True).rows.iloc[1]
    assert row[["light", "color", "composition", "raw_light"]].isna().all()


def test_pccd_reads_the_third_party_copies_together(tmp_path, build):
    for number, part in enumerate(["test", "validation"]):
        record = f'[{{"title": "{number}_a", "overall": "4", "score": {["4"] * 7}}}]'
        write(tmp_path / f"pccd/guru_{part}.json", record.replace("'", '"'))
    assert len(build(source("pccd"), labels_only=True).rows) == 2


def test_eva_falls_back_on_unfiltered_votes_with_a_stray_separator(tmp_path, build, caplog):
    header = "image_id=user_id=score=difficulty=visual=composition=quality=semantic=factor=device"
    write(tmp_path / "eva/votes.csv", f"{header}\n71.0=E1=5=1=1=1=1=1=1,2=Mozilla rv=3\n")
    touch(tmp_path, "eva/EVA_category/EVA_category/3/71.jpg")
    rows = build(source("eva")).rows
    assert rows.loc[0, ["id", "overall"]].tolist() == ["eva/71", 0.5]
    assert "unfiltered" in caplog.text


def test_aadb_gives_a_photo_in_two_lists_to_the_test_side(tmp_path, build, caplog):
    layouts.aadb(tmp_path / "aadb")
    rows = build(source("aadb"), labels_only=True).rows
    assert rows["split"].tolist() == ["train", "train", "valid", "test"]
    assert "listed in two splits" in caplog.text


def test_aadb_names_every_list_that_is_missing(tmp_path, build):
    layouts.aadb(tmp_path / "aadb")
    for file in tmp_path.rglob("*_Light.txt"):
        file.unlink()
    with pytest.raises(AmdaError, match=r"TrainRegression_Light.*TestNewRegression_Light"):
        build(source("aadb"), labels_only=True)
    assert len(build(source("aadb", more="labels.light = false"), labels_only=True).rows) == 4


def test_aadb_reads_the_matlab_file_alone(tmp_path, build):
    def names(*listed):
        return np.array([listed], dtype=object)

    (tmp_path / "aadb").mkdir()
    content = {"trainNameList": names("a.jpg", "b.jpg"), "trainScore": [[0.1, 0.2]]}
    content |= {"testNameList": names("0.300_c.jpg", "d.jpg"), "testScore": [[0.3, 0.4]]}
    savemat(tmp_path / "aadb/AADBinfo.mat", content)
    manifest = build(source("aadb"), labels_only=True)
    assert manifest.info.labels == ["overall"]
    assert manifest.rows.loc[2, ["id", "overall", "split"]].tolist() == ["aadb/c.jpg", 0.3, "test"]


def test_scut_renames_the_folds_that_its_owner_publishes(tmp_path, build):
    write(tmp_path / "scut/data/1/train_1.txt", "fty1.jpg 3\nmtw2.jpg 2\n")
    write(tmp_path / "scut/data/1/test_1.txt", "mty3.jpg 5\n")
    rows = build(source("scut-fbp5500", "scut", 'name = "s"'), labels_only=True).rows
    splits = {"s/AF1.jpg": "train", "s/CM2.jpg": "train", "s/AM3.jpg": "test"}
    assert rows.set_index("id")["split"].to_dict() == splits


def test_scut_and_para_average_their_files_of_votes(tmp_path, build):
    (tmp_path / "scut-fbp5500").mkdir()
    votes = pd.DataFrame({"Rater": [1, 2], "Filename": "AF1.jpg", "Rating": [2, 5]})
    votes.to_excel(tmp_path / "scut-fbp5500/All_Ratings.xlsx", index=False)
    header = "sessionId,imageName,aestheticScore,compositionScore,colorScore,lightScore"
    write(tmp_path / "para/PARA-Images.csv", f"{header}\ns,a.jpg,3,1,1,1\ns,a.jpg,4,1,1,1\n")
    rows = build(source("scut-fbp5500") + source("para"), labels_only=True).rows
    assert rows[["raw_overall", "votes"]].to_numpy().tolist() == [[3.5, 2], [3.5, 2]]


def test_tad66k_never_mixes_its_two_splits(tmp_path, build):
    layouts.tad66k(tmp_path / "tad66k")
    shutil.rmtree(tmp_path / "tad66k/labels/merge")
    rows = build(source("tad66k"), labels_only=True).rows
    assert rows.set_index("category")["split"].to_dict() == {"sea": "train", "sky": "test"}
    write(tmp_path / "tad66k/labels/merge/test.csv", "image,score\na.jpg,2\n")
    with pytest.raises(AmdaError, match=r"merge/train\.csv"):
        build(source("tad66k"), labels_only=True)


@pytest.mark.parametrize(("more", "overall"), [({"MOS_zscore": 75.25}, 0.75), ({}, 0.5)])
def test_koniq_checks_the_range_of_its_scores(more, overall, tmp_path, build):
    table = pd.DataFrame([{"image_name": "1.jpg", "MOS": 3.0} | more])
    write(tmp_path / "koniq/koniq10k_scores_and_distributions.csv", table.to_csv(index=False))
    assert build(source("koniq"), labels_only=True).rows["overall"][0] == pytest.approx(overall)


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (["2.jpg", "10010.jpg"], ["2.jpg", "10010.jpg"]),
        (["0.jpg", "1.jpg", "2.jpg"], ["0.jpg", "2.jpg"]),
    ],
)
def test_datta_images_go_by_id_or_by_row_but_never_both(files, found, tmp_path, build):
    layouts.dpchallenge(tmp_path / "dpchallenge")
    touch(tmp_path / "mine", *files)
    rows = build(source("dpchallenge", more='images = "mine"')).rows
    assert [path.rpartition("/")[2] for path in rows["path"]] == found


def test_a_list_that_was_cut_short_names_the_row(tmp_path, build):
    write(tmp_path / "ava/AVA.txt", "1 71 0 0 0 0 2 0 2 0 0 0 14 0 1001\n\n2 72 1 0")
    with pytest.raises(AmdaError, match=r"AVA\.txt, row 3 should have 15 values"):
        build(source("ava"), labels_only=True)


def test_ids_reveal_evas_photos_in_ava_without_images(tmp_path, build):
    layouts.eva(tmp_path / "eva")
    layouts.ava(tmp_path / "ava")
    rows = build(source("eva") + source("ava"), labels_only=True).rows.set_index("id")
    assert rows.loc["eva/71", ["group", "split"]].tolist() == ["ava/71", "test"]


def test_the_help_lists_every_kind(cli):
    words = cli("build", "--help").output.replace("-\n  ", "-")
    assert [kind for kind in KINDS if kind not in words] == []
