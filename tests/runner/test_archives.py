import gzip
import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import amda
from feature_extractors.bulk.archives import Archive
from runner.pictures import encoded, scene, write_photos, write_shards, write_tar

PHOTO = encoded(scene())


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def light(inputs, **options):
    return amda.features(inputs, groups="light", **options)


def write_archive(name, members):
    if not name.endswith(".zip"):
        return write_tar(Path(name), members, "w:" + name.partition(".tar")[2].lstrip("."))
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return Path(name)


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.xz"])
def test_an_archive_gives_what_its_files_give(name, cli):
    files = {f"in/{path.name}": path.read_bytes() for path in write_photos(Path("photos"), 3)}
    write_archive(name, files | {"in/0002.txt": b"a caption", "in/odd": PHOTO, "z.jpg": b""})
    result = cli("features", name, "--groups", "light", "--out", "f.parquet")
    table = pd.read_parquet("f.parquet")
    assert table["key"].tolist() == ["in/0000", "in/0001", "in/0002", "in/odd", "z"]
    assert (table["path"][0], set(table["shard"])) == (f"{name}/in/0000.jpg", {name})
    assert table["error"].dropna().to_dict() == {4: "the file is empty"}
    assert table.loc[:2, "width":].equals(light("photos").loc[:, "width":])
    assert "1 .txt" in result.stderr


def padded_sample(width, height):
    picture = Image.fromarray(scene(3, width, height))
    square = Image.new("RGB", (256, 256), "white")
    square.paste(picture, ((256 - width) // 2, (256 - height) // 2))
    sizes = {
        "width": 256,
        "height": 256,
        "original_width": width * 5,
        "original_height": height * 5,
    }
    return picture, encoded(square, quality=95), json.dumps(sizes).encode()


@pytest.mark.parametrize("size", [(256, 171), (144, 256)])
def test_padding_is_left_out_where_the_json_tells_of_it(size):
    picture, padded, sidecar = padded_sample(*size)
    members = {"0.jpg": padded, "0.json": sidecar, "1.json": sidecar, "1.jpg": padded}
    write_tar(Path("a.tar"), members | {"2.jpg": padded, "2.json": b"{"})
    Path("0.jpg").write_bytes(padded)
    Path("0.json").write_bytes(sidecar)
    table = light(["0.jpg", "a.tar"])
    assert list(zip(table["width"], table["height"], strict=True)) == [size] * 3 + [(256, 256)]
    expected = light(picture)["light_value_mean"][0]
    assert table["light_value_mean"][:3].tolist() == pytest.approx([expected] * 3, abs=1)


def test_a_sample_that_was_cropped_to_a_square_is_measured_whole():
    members = {"0.jpg": encoded(scene(0, 256, 256)), "0.json": padded_sample(256, 171)[2]}
    assert light(write_tar(Path("a.tar"), members))["height"][0] == 256


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_a_member_that_leads_out_is_refused(name):
    table = light(write_archive(name, {"../up.jpg": PHOTO, "fine..jpg": PHOTO}))
    assert "leads out" in table["error"][0]
    assert table["width"].notna().tolist() == [False, True]


@pytest.mark.parametrize("kept", [4096, 4096 + 100, 4096 + 600], ids=["between", "header", "data"])
def test_a_cut_tar_keeps_its_whole_photos_and_says_so(kept):
    members = {f"{n}.jpg": PHOTO.ljust(1536, b"\0") for n in range(4)}
    path = write_tar(Path("a.tar"), members)
    path.write_bytes(path.read_bytes()[:kept])
    table = light(path)
    assert table["width"].count() == 2
    assert "the archive cannot be read" in table["error"].iloc[-1]


def test_a_file_that_is_no_archive_costs_one_row():
    write_shards(Path(), 1, 2)
    for name in ("b.zip", "c.tar"):
        Path(name).write_text("<html>")
    assert light(".")["error"].notna().tolist() == [False, False, True, True]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limit on memory")
def test_bombs_are_refused_under_a_memory_cap():
    zeros = gzip.compress(bytes(2**24))
    for name, kind in (("member.tar.gz", tarfile.REGTYPE), ("header.tar.gz", tarfile.XHDTYPE)):
        info = tarfile.TarInfo("bomb.jpg")
        info.size, info.type = 2**32, kind
        Path(name).write_bytes(gzip.compress(info.tobuf()) + zeros * 256)
    with zipfile.ZipFile("z.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bomb.jpg", bytes(2**27))
        archive.writestr("fine.jpg", PHOTO)
        archive.writestr("huge.png", encoded(Image.new("1", (30_000, 9_000)), "PNG"))
    capped = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2**31,) * 2); import amda.cli as c"
    arguments = ["features", ".", "--groups", "light", "--jobs", "1", "--out", "f.parquet"]
    subprocess.run([sys.executable, "-c", f"{capped}; c.main()", *arguments], check=True)
    errors = pd.read_parquet("f.parquet")["error"].fillna("none").tolist()
    reasons = ["refused", "expands", "expands", "none", "over the limit"]
    assert all(reason in error for reason, error in zip(reasons, errors, strict=True)), errors


def test_parts_fill_a_folder_with_a_file_per_shard():
    write_shards(Path("shards"), 3, 2)
    assert light("shards/*.tar", out="out", part="1/2")["rows"].tolist() == [2, 2]
    assert sorted(path.stem for path in Path("out").iterdir()) == ["00000", "00002"]
    light("shards/*.tar", out="out", part="2/2")
    pd.testing.assert_frame_equal(pd.read_parquet("out"), light("shards"), check_dtype=False)


def test_finished_shards_are_skipped_unopened_unless_they_or_the_job_changed(monkeypatch):
    first, _ = write_shards(Path("shards"), 2, 2)
    light("shards", out="out")
    with monkeypatch.context() as patch:
        patch.setattr(Archive, "photos", None)
        assert light("shards", out="out")["was_finished"].all()
        assert light(Path("shards").rename("moved"), out="out")["was_finished"].all()
        Path("moved").rename("shards")
    write_tar(first, {f"{n}.jpg": PHOTO for n in range(9)})
    assert light("shards", out="out")["was_finished"].tolist() == [False, True]
    assert not amda.features("shards", groups="color", out="out")["was_finished"].any()


def test_a_broken_shard_is_tried_again_and_never_replaces_finished_results(caplog):
    (shard,) = write_shards(Path(), 1, 3)
    whole = shard.read_bytes()
    shard.write_bytes(whole[:2500])
    assert light(shard, out="out")["errors"][0] > 0
    assert not light(shard, out="out")["was_finished"][0]
    shard.write_bytes(whole)
    assert light(shard, out="out")["errors"][0] == 0
    shard.write_bytes(b"")
    light(shard, out="out")
    assert pd.read_parquet("out")["width"].count() == 3
    assert "kept as it was" in caplog.text


def test_shards_of_one_name_get_a_file_each():
    for folder in ("a", "b"):
        write_shards(Path(folder), 1, 2)
    names = [Path(output).name for output in light(["a", "b"], out="out")["output"]]
    assert names == ["a-00000.tar.parquet", "b-00000.tar.parquet"]


def test_other_files_in_the_folder_are_never_replaced():
    write_shards(Path("a"), 1, 2)
    write_shards(Path("b"), 1, 9)
    light("a", out="out")
    with pytest.raises(amda.AmdaError, match="holds the results of"):
        light("b", out="out")
    pd.DataFrame({"caption": ["img2dataset's own"]}).to_parquet("a/00000.parquet")
    with pytest.raises(amda.AmdaError, match="amda did not write it"):
        light("a", out="a")
    assert np.array_equal(pd.read_parquet("a/00000.parquet"), [["img2dataset's own"]])
