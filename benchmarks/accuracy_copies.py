"""How many planted copies are found, and how many distinct pictures are wrongly joined.

The thresholds were chosen on OASIS. This measures on ECSSD and FCDB.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from benchmarks.harness import DATA
from benchmarks.planted_copies import EDITS, nearly_blank
from feature_extractors.copies.fingerprint import FINGERPRINT
from feature_extractors.copies.search import matching_pairs
from feature_extractors.images.loader import load

FILES = sorted([*DATA.glob("ecssd/images/*"), *DATA.glob("fcdb/images/*")])
CROPS_PER_PHOTO = 50
BLANKS = 2000


def fingerprints(images: Iterable[Image.Image]) -> list[str | None]:
    return [FINGERPRINT.measure(load(image))["fingerprint"] for image in images]


def random_crops(image: Image.Image, random: np.random.Generator) -> Iterator[Image.Image]:
    for _ in range(CROPS_PER_PHOTO):
        size = random.uniform(0.3, 1) * np.array(image.size)
        corner = random.uniform(0, image.size - size)
        yield image.crop((*corner.tolist(), *(corner + size).tolist()))


def wrongly_joined(prints: list[str | None], origins: np.ndarray) -> str:
    """Count every member of a group that holds pictures of more than one origin."""
    first, later = matching_pairs(prints)
    mixed = np.unique(first[origins[first] != origins[later]])
    return f"{len(mixed) + np.isin(first, mixed).sum():,} of {len(prints):,}"


def main() -> None:
    random = np.random.default_rng(0)
    originals, copies, crops = [], [], []
    for file in FILES:
        image = Image.fromarray(load(file).pixels)
        originals += fingerprints([image])
        copies.append(fingerprints(edit(image, random) for edit in EDITS))
        crops += fingerprints(random_crops(image, random))

    photos = np.arange(len(FILES))
    print(f"| Edit | Recall on {len(FILES)} photos |\n|---|--:|")
    for edit, edited in zip(EDITS, zip(*copies, strict=True), strict=True):
        left, right = matching_pairs(edited, originals)
        print(f"| {edit.__name__.replace('_', ' ')} | {(left == right).sum() / len(FILES):.3f} |")

    blanks = fingerprints(nearly_blank(random) for _ in range(BLANKS))
    print("\n| Pictures | Wrongly joined |\n|---|--:|")
    print(f"| photos | {wrongly_joined(originals, photos)} |")
    print(f"| random crops of them | {wrongly_joined(crops, photos.repeat(CROPS_PER_PHOTO))} |")
    print(f"| drawn, nearly blank | {wrongly_joined(blanks, np.arange(BLANKS))} |")


if __name__ == "__main__":
    main()
