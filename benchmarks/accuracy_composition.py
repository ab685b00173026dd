"""How well the subject is located, and how steady the composition features are.

python -m benchmarks.accuracy_composition [--sheets FOLDER]
"""

import argparse
import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from amda_model.subject_detector.examples import read_example, split_photos
from benchmarks.harness import DATA
from feature_extractors.images.loader import load
from feature_extractors.images.photo import Photo
from feature_extractors.measures.composition import COMPOSITION, COMPOSITION_FEATURES
from feature_extractors.measures.shapes import shape_features
from feature_extractors.measures.subject import subject_centre, subject_map
from tests.composition import scenes

OFF_CENTRE = 0.1
STEADY = 0.1
SHOWN, TILE = 20, (180, 144)


def centroid_errors(photos: Sequence[Path]) -> pd.DataFrame:
    """Each answer's distance from the mask's centroid, as a share of the diagonal."""
    rows = []
    for pixels, mask in map(read_example, photos):
        size = np.array(mask.shape[::-1])
        truth = (np.argwhere(mask).mean(axis=0)[::-1] + 0.5) / size
        answers = {"detector": subject_centre(subject_map(Photo(pixels))), "centre": (0.5, 0.5)}
        rows.append(
            {k: np.hypot(*(v - truth) * size) / np.hypot(*size) for k, v in answers.items()}
        )
    return pd.DataFrame(rows)


def features(images: Sequence[Image.Image | Path | bytes]) -> pd.DataFrame:
    rows = [COMPOSITION.measure(load(image)) for image in images]
    return pd.DataFrame(rows, columns=COMPOSITION_FEATURES)


def steady_shares(photos: Sequence[Path]) -> pd.DataFrame:
    """For each feature and change, the share of the photos on which it moves by under 0.1."""
    original = features(photos)
    changes = {
        "mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        "half size": lambda image: image.reduce(2),
        "1.7x": lambda image: image.resize([round(1.7 * side) for side in image.size]),
    }
    shares = {}
    for name, change in changes.items():
        changed = features([_jpeg(change(Image.fromarray(load(p).pixels))) for p in photos])
        shares[name] = ((changed - original).abs() < STEADY).mean()
    return pd.DataFrame(shares)


def drawn_shares(photos: Sequence[Path]) -> pd.Series:
    """For each shape, the share of photos on which its outline, painted in white, scores 0.7."""
    grounds = [load(photo).resized(scenes.WIDTH, scenes.HEIGHT) for photo in photos]
    shares = {}
    for name, shape in scenes.SHAPES.items():
        column = f"composition_{name}"
        scores = [shape_features(Photo(scenes.outlined(shape(), g)))[column] for g in grounds]
        shares[column] = np.mean(np.array(scores) >= 0.7)
    return pd.Series(shares)


def write_sheets(photos: Sequence[Path], values: pd.DataFrame, folder: Path) -> None:
    """For each feature, a picture with its 20 highest photos above its 20 lowest."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in values:
        ranked = values[name].sample(frac=1, random_state=0).sort_values(kind="stable")[::-1]
        tiles = [
            cv2.putText(
                load(photos[i]).resized(*TILE), f"{value:.2f}", (4, 18), 0, 0.6, (0, 255, 0)
            )
            for i, value in pd.concat([ranked[:SHOWN], ranked[-SHOWN:]]).items()
        ]
        rows = [np.hstack(tiles[at : at + 10]) for at in range(0, len(tiles), 10)]
        Image.fromarray(np.vstack(rows)).save(folder / f"{name}.png")


def _jpeg(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=Path, help="a folder for the highest and lowest photos")
    sheets = parser.parse_args().sheets

    errors = centroid_errors(split_photos(DATA / "ecssd")[1])
    for name, rows in (("all", errors), ("off centre", errors[errors["centre"] > OFF_CENTRE])):
        print(f"Centroid error, {name}\n{rows.agg(['count', 'mean', 'sem']).round(4)}\n")

    photos = sorted([*DATA.glob("oasis/images/*"), *DATA.glob("fcdb/images/*")])
    values = features(photos)
    shares = steady_shares(photos).assign(over_0=(values > 0).mean(), half=(values >= 0.5).mean())
    shares["painted"] = drawn_shares(photos)
    print(f"Percent of {len(photos)} photos\n{(100 * shares).round(1).to_string()}")
    if sheets:
        write_sheets(photos, values, sheets)


if __name__ == "__main__":
    main()
