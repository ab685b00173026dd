import json
import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageOps
from skimage import data

import amda
from amda_core.errors import AmdaError
from amda_model.cropping.boxes import overlap, sums_within

BOX = ["x", "y", "width", "height"]
SUBJECT = 150


def scene(x, y, size=(900, 450)):
    """A round picture of a cup, with its corner at (x, y), on a plain lawn."""
    image = Image.fromarray(data.grass()).resize(size).point(lambda level: 90 + level // 6)
    image = ImageOps.colorize(image, "black", "#b0ffb0")
    mask = Image.new("L", (SUBJECT, SUBJECT))
    ImageDraw.Draw(mask).ellipse((0, 0, SUBJECT, SUBJECT), 255)
    cup = Image.fromarray(data.coffee()[10:390, 90:470]).resize(mask.size)
    image.paste(cup, (x, y), mask)
    return image


def corners(crops):
    x, y, width, height = crops[BOX].to_numpy(float).T
    return np.column_stack([x, y, x + width, y + height])


def crop(inputs, **options):
    return amda.crop(inputs, jobs=1, **options)


@pytest.mark.parametrize("aspect", [None, "1:1", "9:16", "16:9", "4:1"])
def test_the_crop_follows_a_subject_off_centre_and_keeps_it_whole(aspect):
    places = [(20, 30), (730, 280), (90, 270), (650, 20)]
    boxes = corners(crop([scene(*place) for place in places], aspect=aspect))
    for (x, y), (left, top, right, bottom) in zip(places, boxes, strict=True):
        assert left <= x < x + SUBJECT <= right
        assert top <= y < y + SUBJECT <= bottom
    assert boxes[0].sum() < boxes[1].sum()


@pytest.mark.parametrize(("aspect", "ratio"), [(None, None), ("4:5", 0.8), ((3, 1), 3), (1.5, 1.5)])
def test_the_top_crops_are_different_ranked_and_inside_the_photo(aspect, ratio):
    crops = crop(data.astronaut()[:400], aspect=aspect, top=3)
    assert crops["rank"].tolist() == [1, 2, 3]
    assert crops["score"].is_monotonic_decreasing
    boxes = corners(crops)
    assert ((boxes >= 0) & (boxes <= [512, 400] * 2)).all()
    assert all(overlap(*pair) < 0.76 for pair in combinations(boxes, 2))
    if ratio:
        assert (abs(crops["width"] / crops["height"] - ratio) < 0.01).all()


@pytest.mark.parametrize("aspect", [None, "16:9", "1000:1"])
def test_tiny_and_blank_photos_get_a_crop(aspect):
    shapes = [(1, 1), (3, 3), (1, 500), (200, 300)]
    crops = crop([np.zeros(shape, np.uint8) for shape in shapes], aspect=aspect)
    assert crops["error"].isna().all()
    assert (crops[["width", "height"]] >= 1).all(axis=None)
    assert (corners(crops)[:, [3, 2]] <= shapes).all()
    assert crops["score"].between(0, 1).all()


def test_boxes_and_saved_files_are_of_the_upright_photo(tmp_path, cli):
    photos, upright = tmp_path / "photos", scene(60, 200)
    photos.mkdir()
    exif = Image.Exif()
    exif[274] = 6
    upright.save(photos / "a.png")
    upright.rotate(90, expand=True).save(photos / "b.png", exif=exif)
    (photos / "c.jpg").write_bytes(b"no photo")
    out, sheet = tmp_path / "crops.csv", tmp_path / "sheet.jpg"
    options = ("--aspect", "1:1", "--top", 2, "--save", tmp_path / "saved", "--sheet", sheet)
    assert cli("crop", photos, "--out", out, "--jobs", 1, *options).exit_code == 0

    crops = pd.read_csv(out)
    assert crops["error"].notna().tolist() == [False] * 4 + [True]
    boxes = corners(crops[:4])
    assert (boxes[:2] == boxes[2:]).all()
    for file, box in zip(crops["file"], boxes, strict=False):
        assert np.array_equal(Image.open(file), upright.crop(tuple(box)))
    assert np.asarray(Image.open(sheet)).std() > 20


def test_photos_in_archives_are_saved_and_padding_is_left_out(tmp_path):
    ImageOps.pad(scene(400, 150), (900, 900), color="white").save(tmp_path / "0.png")
    with zipfile.ZipFile(tmp_path / "shard.zip", "w") as archive:
        archive.write(tmp_path / "0.png", "0.png")
        archive.writestr("0.json", json.dumps({"original_width": 1800, "original_height": 900}))
    crops = crop([tmp_path / "shard.zip", scene(0, 0)], save=tmp_path / "saved")
    _, top, _, bottom = corners(crops)[1]
    assert 225 <= top < bottom <= 675
    for row in crops.itertuples():
        assert Image.open(row.file).size == (row.width, row.height)


def test_a_manifests_rows_keep_their_ids_and_equal_names_stay_apart(tmp_path):
    for number, folder in enumerate("ab"):
        (tmp_path / "photos" / folder).mkdir(parents=True)
        scene(700 * number, 100).save(tmp_path / "photos" / folder / "same.jpg")
    rows = amda.build(source=[f"folder={tmp_path / 'photos'}"], out=tmp_path / "m.parquet", jobs=1)
    crops = crop(tmp_path / "m.parquet", aspect="1:1", save=tmp_path / "saved")
    assert crops["id"].tolist() == rows["id"].tolist()
    assert len(list((tmp_path / "saved").iterdir())) == 2
    with pytest.raises(AmdaError, match="is an input too"):
        crop(tmp_path / "m.parquet", out=tmp_path / "m.parquet")


def test_no_photo_is_overwritten(tmp_path):
    for name in ("a.jpg", "a-crop1.jpg"):
        scene(100, 100).save(tmp_path / name)
    for output in ({"save": tmp_path}, {"sheet": tmp_path / "a.jpg"}):
        with pytest.raises(AmdaError, match="is an input too"):
            crop(tmp_path, **output)
    assert {Image.open(file).size for file in tmp_path.iterdir()} == {(900, 450)}


@pytest.mark.parametrize(
    "options",
    [
        *({"aspect": text} for text in ("wide", "0:1", "1:0", "-4:3", "1:2:3", "nan", "")),
        {"top": 0},
        {"out": "crops.txt"},
        {"sheet": "sheet.pdf"},
        {"label": "light"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(AmdaError):
        crop(scene(0, 0), **options)


def test_a_model_ranks_the_shortlist_by_its_own_scores(request):
    model = request.getfixturevalue("demo_run") / "model"
    photo = scene(400, 150)
    shortlist = corners(crop(photo, top=7))
    ranked = crop(photo, top=7, model=model, label="composition")
    assert sorted(corners(ranked).tolist()) == sorted(shortlist.tolist())
    scores = amda.load(model).score([photo.crop(tuple(box)) for box in corners(ranked)])[
        "composition"
    ]
    assert ranked["score"].tolist() == pytest.approx(scores.tolist(), abs=1e-4)
    assert ranked["score"].is_monotonic_decreasing
    with pytest.raises(AmdaError, match="does not score 'mood'"):
        crop(photo, model=model, label="mood")


def test_sums_within_boxes_are_exact_between_cells():
    grid = np.arange(16, dtype=np.float32).reshape(4, 4)
    boxes = np.array([[0, 0, 1, 1], [0.25, 0.5, 0.625, 0.75]])
    assert sums_within(grid, boxes) == pytest.approx([7.5, (9 + 10 / 2) / 16])


def test_real_crops_beat_a_fixed_box(real_data):
    people = pd.read_csv(real_data / "fcdb" / "crops.csv")[-100:]
    files = [real_data / "fcdb" / "images" / name for name in people["file"]]
    fixed = np.tile([Image.open(file).size for file in files], 2) * [0.04, 0.08, 0.96, 0.92]
    ours = overlap(corners(amda.crop(files)), corners(people)).mean()
    assert ours > overlap(fixed, corners(people)).mean()
