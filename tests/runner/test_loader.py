import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageFile, ImageOps

from amda import AmdaError
from feature_extractors.images.loader import UnusableImageError, load
from feature_extractors.images.named_gamuts import BT2020, DISPLAY_P3, gamut_profile
from feature_extractors.images.photo import Photo
from runner.pictures import encoded, gap, scene

SCENE = scene(width=96, height=64)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
P3 = gamut_profile(DISPLAY_P3)
KINDS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF"]


def saved(image, kind, **options):
    if kind != "HEIF":
        return encoded(image, kind, **({"quality": 95} if kind != "TIFF" else {}), **options)
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), quality=95, **options)
    return file.getvalue()


def in_p3(pixels):
    return ImageCms.profileToProfile(Image.fromarray(pixels), SRGB, io.BytesIO(P3))


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_loads_under_any_name(kind, tmp_path):
    path = tmp_path / "café 照片.TXT"
    path.write_bytes(saved(SCENE, kind))
    pixels = load(path).pixels
    assert (pixels.dtype, pixels.shape) == (np.uint8, SCENE.shape)
    assert gap(pixels, SCENE) < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(kind, orientation):
    image = Image.fromarray(SCENE)
    image.getexif()[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image))
    pixels = load(saved(SCENE, kind, exif=image.getexif().tobytes())).pixels
    assert pixels.shape == upright.shape
    assert gap(pixels, upright) < 4


def test_orientation_in_little_endian_exif_and_in_a_pil_image():
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x0112, 3, 1, 6, 0)
    data = encoded(SCENE, exif=exif)
    assert gap(load(data).pixels, np.rot90(SCENE, -1)) < 4
    assert np.array_equal(load(Image.open(io.BytesIO(data))).pixels, load(data).pixels)


def test_damaged_exif_is_ignored():
    data = encoded(SCENE, exif=b"Exif\0\0MM\0*\xff\xff\xff\xff\x01\x12")
    assert gap(load(data).pixels, SCENE) < 4


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_file_is_an_error_even_if_pillow_was_told_to_pad(kind, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    data = saved(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), kind)
    with pytest.raises(UnusableImageError, match="damaged"):
        load(data[: len(data) * 2 // 3])
    assert ImageFile.LOAD_TRUNCATED_IMAGES


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"icc_profile": P3}])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_cut_jpeg_with_an_end_marker_is_not_filled_with_grey(mode, options):
    data = encoded(Image.fromarray(scene(0, 300, 200)).convert(mode), quality=95, **options)
    with pytest.raises(UnusableImageError, match="truncated"):
        load(data[: len(data) * 2 // 3] + b"\xff\xd9")


def test_harmless_jpeg_quirks_are_accepted():
    data = encoded(SCENE)
    scan = data.index(b"\xff\xda")
    for quirky in (data + b"a motion photo's video", data[:scan] + b"\0\0" + data[scan:]):
        assert np.array_equal(load(quirky).pixels, load(data).pixels)


@pytest.mark.parametrize(("data", "reason"), [(b"", "empty"), (b"<html>404</html>", "not a JPEG")])
def test_other_files_are_named_with_the_reason(data, reason, tmp_path):
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(UnusableImageError, match=rf"a\.jpg.*{reason}"):
        load(tmp_path / "a.jpg")


@pytest.mark.parametrize(("kind", "order"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2")])
def test_sixteen_bits_are_scaled(kind, order):
    ramp = np.tile(np.arange(256), (4, 1))
    pixels = load(encoded((ramp * 257).astype(order), kind)).pixels
    assert np.array_equal(pixels, np.dstack([ramp] * 3))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_is_converted_and_black_is_not_alpha(kind):
    inks = np.dstack([255 - SCENE, np.zeros_like(SCENE[..., 0])])
    inks[:16, :, 3] = 255
    pixels = load(saved(Image.frombytes("CMYK", (96, 64), inks.tobytes()), kind)).pixels
    assert pixels[:16].max() < 4
    assert gap(pixels[16:], SCENE[16:]) < 3


def test_a_cmyk_profile_is_used():
    # Its table gives a lightness that falls with black alone, and no colour.
    grid = np.indices((2, 2, 2, 2)).reshape(4, -1)
    lab = np.stack([255 - 255 * grid[3], [128] * 16, [128] * 16], axis=1).astype(np.uint8)
    identity = np.eye(3, dtype=">i4") * np.array(65536, ">i4")
    table = b"mft1\0\0\0\0\4\3\2\0" + identity.astype(">i4").tobytes()
    table += bytes(range(256)) * 4 + lab.tobytes() + bytes(range(256)) * 3
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    photo = load(encoded(Image.new("CMYK", (16, 16), (255, 0, 0, 128)), icc_profile=profile))
    assert photo.warning is None
    assert gap(photo.pixels, 118) < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_display_p3_is_converted(kind):
    stored = in_p3(SCENE)
    assert gap(np.asarray(stored), SCENE) > 4
    assert gap(load(saved(stored, kind, icc_profile=P3)).pixels, SCENE) < 2.5


def test_a_gamut_named_by_its_code_is_converted():
    data = saved(np.asarray(in_p3(SCENE)), "HEIF", color_primaries=DISPLAY_P3)
    assert gap(load(data).pixels, SCENE) < 2.5


def test_the_p3_profile_has_the_published_red():
    red = ImageCms.ImageCmsProfile(io.BytesIO(P3)).profile.red_colorant[0]
    assert red == pytest.approx((0.5151, 0.2412, -0.0011), abs=2e-4)


@pytest.mark.parametrize(
    "profile",
    [P3, gamut_profile(BT2020), P3.replace(struct.pack(">i", 157286), struct.pack(">i", 99999))],
    ids=["P3", "BT.2020", "a curve with no shortcut"],
)
def test_profiles_give_what_little_cms_gives(profile):
    noise = np.random.default_rng(0).integers(0, 256, (300, 301, 3), np.uint8)
    expected = ImageCms.profileToProfile(Image.fromarray(noise), io.BytesIO(profile), SRGB)
    pixels = load(encoded(noise, "PNG", icc_profile=profile)).pixels
    assert np.abs(pixels.astype(int) - expected).max() <= 1
    assert gap(pixels, noise) > 3


def test_an_srgb_profile_changes_nothing():
    assert np.array_equal(load(encoded(SCENE, "PNG", icc_profile=SRGB.tobytes())).pixels, SCENE)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_damaged_profile_falls_back_with_a_warning(kind):
    photo = load(encoded(SCENE, kind, icc_profile=P3[:150]))
    assert "profile" in photo.warning
    assert np.array_equal(photo.pixels, load(encoded(SCENE, kind)).pixels)


@pytest.mark.parametrize("hidden", [0, 99])
def test_transparency_is_over_white(hidden):
    rgba = np.array([[[hidden] * 3 + [0], [0, 0, 0, 128], [10, 20, 30, 255]]], np.uint8)
    for image in (rgba, encoded(rgba, "PNG")):
        assert load(image).pixels.tolist() == [[[255] * 3, [127] * 3, [10, 20, 30]]]
    grey = encoded(Image.fromarray(rgba[..., 2:]), "PNG")
    assert load(grey).pixels[0, :, 0].tolist() == [255, 127, 30]


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_palette_gives_its_colours(kind):
    indexed = Image.fromarray(SCENE).quantize(16)
    expected = np.array(indexed.convert("RGB"))
    assert np.array_equal(load(encoded(indexed, kind)).pixels, expected)
    expected[np.asarray(indexed) == 3] = 255
    assert np.array_equal(load(encoded(indexed, kind, transparency=3)).pixels, expected)


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (1, 500), (500, 3)])
def test_small_grey_images_keep_their_shape(shape):
    grey = np.full(shape, 77, np.uint8)
    for image in (grey, encoded(grey, "PNG"), encoded(grey, quality=100)):
        assert np.array_equal(load(image).pixels, np.full((*shape, 3), 77))


def test_arrays_of_each_range_agree_and_others_are_refused():
    for array in (SCENE / 255, SCENE.astype(np.uint16) * 257, np.asfortranarray(SCENE)):
        assert np.array_equal(load(array).pixels, SCENE)
    for array in (SCENE.astype(float), SCENE.astype(int), SCENE / 128 - 1, SCENE * np.nan):
        with pytest.raises(AmdaError, match="floats from 0 to 1"):
            load(array)
    with pytest.raises(AmdaError, match=r"shape \(3, 64, 96\)"):
        load(SCENE.transpose(2, 0, 1))


def png_claiming(width, height):
    data = bytearray(encoded(Image.new("1", (8, 8)), "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def test_the_pixel_limit_is_checked_from_the_header():
    with pytest.raises(UnusableImageError, match=r"30000 x 9000 .* limit of 250,000,000"):
        load(png_claiming(30_000, 9_000))
    for kind in KINDS:
        with pytest.raises(UnusableImageError, match="limit of 6,000"):
            load(saved(SCENE, kind), max_pixels=6_000)


def test_pillows_own_limit_neither_applies_nor_changes(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert load(encoded(SCENE, "TIFF")).width == 96
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("size", [(1001, 777), (3001, 240), (240, 3001), (300, 100), (1, 500)])
def test_resizing_averages_commutes_with_mirroring_and_ignores_other_requests(size):
    pixels = scene(1, *size)
    alone = Photo(pixels).resized(224, 224)
    assert gap(alone, np.asarray(Image.fromarray(pixels).resize((224, 224), Image.BILINEAR))) < 1
    assert gap(Photo(pixels[:, ::-1].copy()).resized(224, 224)[:, ::-1], alone) < 0.1
    busy = Photo(pixels)
    busy.resized(32, 32), busy.resized(400, 300)
    assert np.array_equal(busy.resized(224, 224), alone)


@pytest.mark.parametrize("size", [(1001, 777), (3001, 500), (800, 450)])
def test_resizing_averages_fine_grain_away(size):
    grain = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)
    by_area = cv2.resize(grain, (128, 128), interpolation=cv2.INTER_AREA)
    assert Photo(grain).resized(128, 128).std() < 1.25 * by_area.std()


@pytest.mark.parametrize("width", [1000, 1001, 1003])
def test_the_finest_stripes_do_not_alias(width):
    stripes = np.zeros((777, width, 3), np.uint8)
    stripes[:, ::2] = 255
    assert Photo(stripes).resized(128, 128).std() < 5
