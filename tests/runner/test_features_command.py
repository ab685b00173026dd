import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import amda
from amda.cli.features import command
from amda_core.manifest import Manifest, ManifestInfo
from amda_core.table_output import write_table
from feature_extractors.bulk import run as bulk
from feature_extractors.groups import FEATURES, GROUPS, with_features
from feature_extractors.images.loader import MAX_PIXELS
from feature_extractors.runner.job import TIMEOUT
from runner.pictures import encoded, scene, write_photos


@pytest.fixture(autouse=True)
def in_a_folder_of_photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_photos(tmp_path / "photos", 5)


@pytest.fixture
def manifest(tmp_path):
    measured = amda.features(tmp_path / "photos", groups="light")
    rows = measured[["path", "error", "sha256", "width", "height"]].assign(
        id=[f"own/{n}" for n in range(5)],
        source="own",
        category=None,
        group="g",
        fingerprint=None,
        votes=None,
        spread=None,
        raw_overall=5,
        split="train",
        overall=0.5,
        mine="kept",
    )
    rows.loc[4, ["path", "sha256", "width", "height"]] = None
    Manifest(rows, ManifestInfo(labels=["overall"])).write("m.parquet")
    return "m.parquet"


def test_a_folder_gives_all_21_features_and_the_quality(cli):
    result = cli("features", "photos", "--out", "f.parquet")
    assert (result.exit_code, result.stdout) == (0, "f.parquet: 5 rows\n")
    table = pd.read_parquet("f.parquet")
    assert [len(columns) for columns in FEATURES.values()] == [4, 7, 10]
    assert table[[column for g in GROUPS.values() for column in g.columns]].notna().all(axis=None)
    assert table["path"].tolist() == [str(Path("photos", f"000{n}.jpg")) for n in range(5)]
    pd.testing.assert_frame_equal(table, amda.features("photos"))


def test_the_options_defaults_are_the_functions():
    defaults = {option.name: option.default for option in command.params}
    assert (defaults["max_pixels"], defaults["timeout"]) == (MAX_PIXELS, TIMEOUT)
    assert defaults["groups"].split(",") == list(GROUPS)


def test_photos_are_found_under_any_name_and_the_rest_counted(cli):
    photo, nested = Path("photos/0000.jpg").read_bytes(), Path("photos/café [1]")
    nested.mkdir()
    for name in ("照片 1.JPG", "no suffix", "wrong.png", "download.php", "._照片 1.JPG"):
        (nested / name).write_bytes(photo)
    for name in ("a.txt", "b.txt", "clip.MOV"):
        (nested / name).write_text("BMW on a road")
    (nested / "camera.NEF").write_bytes(encoded(scene(), "TIFF"))
    write_photos(Path("photos/.thumbnails"), 1)

    result = cli("features", "photos", "--groups", "light", "--out", "f.parquet")
    table = pd.read_parquet("f.parquet")
    assert table["error"].isna().all()
    names = [Path(path).name for path in table["path"][5:]]
    assert names == ["download.php", "no suffix", "wrong.png", "照片 1.JPG"]
    for count in ("2 .txt", "1 .mov", "1 .nef", "1 macOS resource file", "1 hidden folder"):
        assert count in result.stderr
    assert len(amda.features(nested, groups="light")) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_names_that_are_not_utf8_and_loops_of_links():
    Path("photos/0000.jpg").rename(os.fsdecode(b"photos/caf\xe9.jpg"))
    Path("photos/loop").symlink_to(".")
    table = amda.features("photos", groups="light", out="f.parquet")
    assert table["path"].tolist()[3:] == ["photos/0004.jpg", r"photos/caf\xe9.jpg"]
    assert table["error"].isna().all()


@pytest.mark.parametrize(
    ("inputs", "widths"),
    [
        ("photos/000[13].jpg", [61, 63]),
        ("**/*4.jpg", [64]),
        ("photos/**", [60, 61, 62, 63, 64]),
        ("photos/{0001..0002}.jpg", [61, 62]),
        ([Path("photos/0003.jpg"), "photos/0000.jpg"], [63, 60]),
        (pd.Series(["photos/0003.jpg", "photos/gone.jpg", None]), [63, 0, 0]),
        ([encoded(scene(width=7)), scene(width=8), Image.new("L", (9, 9))], [7, 8, 9]),
        (np.stack([scene(), scene(1)]), [60, 60]),
    ],
)
def test_ways_to_name_photos(inputs, widths):
    assert amda.features(inputs, groups=["light"])["width"].fillna(0).tolist() == widths


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nothing at nowhere"),
        (["gone.jpg"], "nothing at gone.jpg"),
        (["photos/*.png"], "nothing at photos/*.png"),
        (["notes"], "Skipped: 1 .txt"),
        (["photos", "--groups", "lite"], "no feature group 'lite'"),
        (["photos", "--groups", ""], "at least one"),
        (["photos", "--part", "3/2"], "I from 1 to N"),
        (["photos", "--out", "f.xlsx"], ".parquet or .csv"),
        (["photos", "--out", "photos/0000.jpg"], ".parquet or .csv"),
        (["photos", "--out", "notes/a.txt/f.csv"], "a.txt"),
        (["photos", "f.parquet"], "only input"),
        (["nothing://bucket/a.tar"], "nothing://bucket/a.tar"),
    ],
)
def test_mistakes_get_a_message_and_leave_the_output_whole(arguments, message, cli):
    Path("notes").mkdir()
    Path("notes/a.txt").touch()
    Path("f.parquet").write_text("earlier")
    result = cli("features", "--out", "f.parquet", *arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert Path("f.parquet").read_text() == "earlier"


def test_text_stays_text_in_csv():
    names = ["=1+1", "+a", "-b", "@c", "d=", None]
    write_table(pd.DataFrame({"=name": names, "number": -1.5}), "t.csv")
    rows = list(csv.reader(Path("t.csv").read_text().splitlines()))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+a", "'-b", "'@c", "d=", ""]
    assert rows[1][1] == "-1.5"


@pytest.mark.parametrize("parts", [["1/2", "2/2"], ["0/2", "1/2"], [(1, 3), (2, 3), (3, 3)]])
def test_parts_cover_everything_once(parts):
    tables = [amda.features("photos", groups="light", part=part) for part in parts]
    assert sorted(pd.concat(tables)["width"]) == [60, 61, 62, 63, 64]


def test_loose_photos_go_to_a_folder_in_shards_that_follow_the_input(monkeypatch):
    monkeypatch.setattr(bulk, "PHOTOS_PER_SHARD", 2)
    for part in ("1/2", "2/2"):
        amda.features("photos", groups="light", out="shards", part=part)
    assert pd.read_parquet("shards")["width"].tolist() == [60, 61, 62, 63, 64]
    Path("photos/0001.jpg").unlink()
    assert amda.features("photos", groups="light", out="shards")["rows"].tolist() == [2, 2]
    assert pd.read_parquet("shards")["width"].tolist() == [60, 62, 63, 64]

    write_photos(Path("others"), 1)
    with pytest.raises(amda.AmdaError, match="results of other photos"):
        amda.features("others", groups="light", out="shards")


def test_a_manifest_keeps_its_columns_and_stays_a_manifest(manifest):
    amda.features(manifest, groups="color", out="elsewhere/f.parquet")
    before, after = Manifest.read(manifest), Manifest.read("elsewhere/f.parquet")
    kept = before.rows.columns.drop("error")
    pd.testing.assert_frame_equal(after.rows[kept], before.rows[kept])
    assert after.rows["color_hue_count"].notna().tolist() == [True] * 4 + [False]
    assert after.rows["error"].isna().all()
    assert after.info.feature_versions == {"color": GROUPS["color"].version}


def test_a_manifest_goes_to_csv_or_a_folder(manifest):
    amda.features(manifest, groups="light", out="f.csv")
    amda.features(manifest, groups="light", out="shards")
    for table in (pd.read_csv("f.csv"), pd.read_parquet("shards")):
        assert table["mine"].tolist() == ["kept"] * 5
        assert table["light_value_mean"].count() == 4


def test_a_manifest_is_updated_in_place_only_if_nothing_is_lost(manifest):
    amda.features(manifest, groups="light", out=manifest)
    whole = Path(manifest).read_bytes()
    with pytest.raises(amda.AmdaError, match="One part would replace"):
        amda.features(manifest, groups="light", out=manifest, part="1/2")
    Path("photos").rename("moved")
    with pytest.raises(amda.AmdaError, match="can no longer be used"):
        amda.features(manifest, groups="light", out=manifest)
    assert Path(manifest).read_bytes() == whole


def test_a_photo_changed_since_the_build_is_measured_anew_with_a_warning(manifest, caplog):
    Path("photos/0001.jpg").write_bytes(encoded(np.zeros((9, 9, 3), np.uint8)))
    assert amda.features(manifest, groups="light")["light_value_mean"][1] == 0
    assert "1 photo changed since" in caplog.text
    assert "0001.jpg. Build it again" in caplog.text


def test_stored_features_are_kept_unless_their_version_differs(manifest):
    stored = with_features(Manifest.read(manifest), ["light", "color"])
    stored.rows[["light_value_mean", "color_hue_count"]] = -1.0
    stored.info.feature_versions["light"] = "older"
    rows = with_features(stored, ["light", "color"]).rows[:4]
    assert (rows["light_value_mean"] > 0).all()
    assert (rows["color_hue_count"] == -1).all()


@pytest.mark.skipif(os.name != "posix", reason="uses a POSIX resource limit")
def test_a_full_disk_gives_a_message_and_leaves_the_output_whole(tmp_path):
    amda.features("photos", groups="light", out="f.parquet")
    whole = Path("f.parquet").read_bytes()
    limited = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (900, 900)); import amda.cli as c"
    arguments = ["features", "photos", "--groups", "light,color", "--out", "f.parquet"]
    result = subprocess.run(
        [sys.executable, "-B", "-c", f"{limited}; c.main()", *arguments],
        env=os.environ | {"AMDA_CACHE": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "cannot be written" in result.stderr
    assert "f.parquet" in result.stderr
    assert "Traceback" not in result.stderr
    assert Path("f.parquet").read_bytes() == whole
    assert not list(tmp_path.glob(".draft*"))
