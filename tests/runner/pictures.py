"""Invented photos, and measurements that misbehave or keep a record."""

import io
import os
import tarfile
import time
from dataclasses import dataclass

import cv2
import numpy as np
import psutil
from PIL import Image

from feature_extractors.measurement import Measurement


def scene(seed=0, width=60, height=40):
    """Smooth, colourful and unlike itself when turned or mirrored."""
    coarse = np.random.default_rng(seed).integers(30, 226, (3, 4, 3), dtype=np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)


def encoded(image, kind="JPEG", **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def write_photos(folder, count, first=0, **size):
    """Photo number n is 60 + n pixels wide, unless a size is given."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number:04}.jpg" for number in range(first, first + count)]
    for number, path in enumerate(paths, first):
        path.write_bytes(encoded(scene(number, **(size or {"width": 60 + number}))))
    return paths


def write_tar(path, members, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, mode) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path


def write_shards(folder, shards, photos):
    return [
        write_tar(
            folder / f"{shard:05}.tar",
            {f"{shard:02}{n:03}.jpg": encoded(scene(shard * photos + n)) for n in range(photos)},
        )
        for shard in range(shards)
    ]


def gap(first, second):
    return np.abs(first.astype(int) - second).mean()


@dataclass
class Witness(Measurement):
    """Writes the width of each photo that it sees to a file, and misbehaves on some widths."""

    record: os.PathLike
    name: str = "witness"
    version: str = "1"
    crash_on: int = 0
    hang_on: int = 0
    fail_on: int = 0
    seconds: float = 0

    @property
    def columns(self):
        return {self.name: "int64"}

    def measure(self, photo):
        with self.record.open("a") as file:
            print(photo.width, file=file)
        print("libraries print things")
        if photo.width == self.crash_on:
            os._exit(9)
        if photo.width == self.fail_on:
            raise ZeroDivisionError("odd photo")
        time.sleep(3600 if photo.width == self.hang_on else self.seconds)
        return {self.name: photo.width}

    def seen(self):
        """The widths seen since the last call."""
        widths = self.record.read_text().split() if self.record.exists() else []
        self.record.unlink(missing_ok=True)
        return sorted(map(int, widths))


@dataclass
class Whereabouts(Measurement):
    finishes_centrally: bool = False
    batch_size: int = 1

    name = "whereabouts"
    version = "1"

    @property
    def columns(self):
        numbers = dict.fromkeys(("measured_in", "finished_in", "batch", "threads"), "int64")
        return numbers | {"corner": "vector", "bytes": "binary", "text": "string"}

    def measure(self, photo):
        np.ones((300, 300)) @ np.ones((300, 300))
        cv2.GaussianBlur(np.ones((900, 900), np.float32), (0, 0), 2)
        return {
            "measured_in": os.getpid(),
            "threads": psutil.Process().num_threads(),
            "corner": photo.pixels[0, 0] / 7,
            "bytes": b"\0\xff",
            "text": None,
        }

    def finish(self, measured):
        return [row | {"finished_in": os.getpid(), "batch": len(measured)} for row in measured]
