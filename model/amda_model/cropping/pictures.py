"""The crops as pictures: files at full resolution, and a sheet of before and after."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count
from PIL import Image, ImageDraw, ImageFont

from amda_core.errors import AmdaError
from amda_core.files import replacing
from amda_core.progress import log, progress
from amda_model.cropping.measurement import BOX, cut
from feature_extractors.bulk.inputs import Found
from feature_extractors.images.file_types import suffix
from feature_extractors.images.loader import load
from feature_extractors.images.photo import Photo
from feature_extractors.images.saving import photo_stem, to_jpeg, unique_file_names
from feature_extractors.runner.items import to_item

LOSSLESS = (".png", ".tif", ".tiff", ".bmp", ".gif")  # crops of these are saved as PNG
SHEET_SUFFIXES = (".jpg", ".jpeg", ".png")
MOST_PHOTOS, MOST_CROPS = 40, 5  # on a sheet
CELL_WIDTH, CELL_HEIGHT, GAP, CAPTION = 360, 270, 16, 24
COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00")  # by rank


class Pictures:
    """`crops` is the table of crops, indexed by each photo's position among those `found`."""

    def __init__(self, found: Found, crops: pd.DataFrame, max_pixels: int) -> None:
        self.found, self.max_pixels = found, max_pixels
        self.crops = crops[crops["error"].isna()]

    def save(self, folder: Path, jobs: int | None) -> list[str]:
        """Write `<name>-crop<rank>` files, and give their paths: one for each usable row."""
        files = [folder.resolve() / name for name in _file_names(self.crops)]
        self._check_no_input_among(files)
        crops = self.crops.assign(file=files)
        threads, photos = jobs or cpu_count(), self._photos(crops)
        with ThreadPoolExecutor(threads) as pool, progress("Saving crops", len(files)) as advance:
            while batch := list(islice(photos, 4 * threads)):
                for written in pool.map(self._save_crops, *zip(*batch, strict=True)):
                    advance(written)
        return list(map(str, files))

    def sheet(self, file: Path) -> None:
        self._check_no_input_among([file.resolve()])
        count = self.crops.index.nunique()
        if not count:
            log.warning(f"No photo could be used, so {file} was not drawn.")
            return
        if count > MOST_PHOTOS:
            log.info(f"The sheet shows the first {MOST_PHOTOS} of {count:,} photos.")
        shown = self.crops[self.crops["rank"] <= MOST_CROPS]
        width = GAP + (1 + int(shown["rank"].max())) * (CELL_WIDTH + GAP)
        row_height = CELL_HEIGHT + CAPTION + GAP
        sheet = Image.new("RGB", (width, GAP + min(count, MOST_PHOTOS) * row_height), "white")
        for row, (image, crops) in enumerate(islice(self._photos(shown), MOST_PHOTOS)):
            _draw_row(sheet, GAP + row * row_height, load(image, max_pixels=self.max_pixels), crops)
        with replacing(file) as draft:
            sheet.save(draft, quality=90)

    def _check_no_input_among(self, files: list[Path]) -> None:
        inputs = {Path(each).resolve() for each in self.found.photos if isinstance(each, str)}
        if lost := inputs.intersection(files):
            raise AmdaError(
                f"{min(lost)} is an input too, and would be lost. "
                "Write the crops and the sheet outside the folder of photos."
            )

    def _photos(self, crops: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
        """Each usable photo, not yet decoded, with its rows."""
        for position, image in enumerate(self._images()):
            if position in crops.index:
                yield image, crops.loc[[position]]

    def _images(self) -> Iterator[Any]:
        yield from (to_item(image).image for image in self.found.photos)
        for archive in self.found.archives:
            yield from (item.image for _, item in archive.photos(Counter()))

    def _save_crops(self, image: Any, crops: pd.DataFrame) -> int:
        photo = load(image, max_pixels=self.max_pixels)
        for file, *box in crops[["file", *BOX]].itertuples(index=False):
            with replacing(file) as draft:
                if file.suffix == ".png":
                    Image.fromarray(cut(photo, *box)).save(draft)
                else:
                    draft.write_bytes(to_jpeg(cut(photo, *box)))
        return len(crops)


def _file_names(crops: pd.DataFrame) -> list[str]:
    paths = [
        path if isinstance(path, str) else f"photo{position + 1}"
        for position, path in crops["path"].items()
    ]
    wanted = {path: Path(path).name for path in paths}
    names = dict(zip(wanted, unique_file_names(wanted), strict=True))
    return [
        f"{photo_stem(names[path])}-crop{rank}{'.png' if suffix(path) in LOSSLESS else '.jpg'}"
        for path, rank in zip(paths, crops["rank"], strict=True)
    ]


def _draw_row(sheet: Image.Image, top: int, photo: Photo, crops: pd.DataFrame) -> None:
    """The photo with its crops outlined, then each crop, all at one scale."""
    scale = min(CELL_WIDTH / photo.width, CELL_HEIGHT / photo.height)
    before = Image.fromarray(photo.resized(*_scaled((photo.width, photo.height), scale)))
    sheet.paste(before, (GAP, top))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    path = crops["path"].iloc[0]
    name = Path(path).name[-40:] if isinstance(path, str) else ""
    pen.text((GAP, top + before.height + 4), name, "black", font)
    for crop in crops[::-1].itertuples():  # The best is drawn last, on top.
        x, y = int(crop.x * scale), int(crop.y * scale)
        width, height = _scaled((crop.width, crop.height), scale)
        colour, left = COLOURS[crop.rank - 1], GAP + crop.rank * (CELL_WIDTH + GAP)
        outline = (GAP + x, top + y, GAP + x + width - 1, top + y + height - 1)
        pen.rectangle(outline, outline=colour, width=3 if crop.rank == 1 else 1)
        sheet.paste(before.crop((x, y, x + width, y + height)), (left, top))
        pen.rectangle((left, top + height + 7, left + 11, top + height + 18), colour)
        caption = f"{crop.rank}.  {crop.width} x {crop.height},  score {crop.score:.2f}"
        pen.text((left + 18, top + height + 4), caption, "black", font)


def _scaled(size: Sequence[int], scale: float) -> list[int]:
    return [max(1, int(side * scale)) for side in size]
