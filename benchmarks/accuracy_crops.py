"""Mean overlap (IoU) of the first crop with people's crops on FCDB, beside the trivial answers.

Whatever is fitted, the weights of the crop's terms and the fixed boxes alike, is fitted on four
fifths of the photos and measured on the rest. The terms were chosen on the first 200 photos, so the
last 100 are given apart as well. Model folders named as arguments are measured too.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from amda_model.cropping.boxes import areas, free_boxes, overlap
from amda_model.cropping.measurement import Crops
from amda_model.cropping.merit import TUNED, crop_terms
from amda_model.cropping.shortlist import candidates, shortlist
from amda_model.scorer import Scorer
from benchmarks.harness import DATA
from feature_extractors.images.loader import load
from feature_extractors.images.photo import Photo

FOLDS = 5
USED_TO_CHOOSE_TERMS = 200


@dataclass
class Example:
    photo: Photo
    crop: tuple[int, ...]  # a person's: x, y, width, height

    def aspect(self, told: bool) -> float | None:
        return self.crop[2] / self.crop[3] if told else None

    def box(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        return np.array([x, y, x + width, y + height]) / ([self.photo.width, self.photo.height] * 2)

    def overlap(self, boxes: np.ndarray) -> np.ndarray:
        return overlap(boxes, self.box(*self.crop))


def normal_equations(example: Example) -> np.ndarray:
    """Least squares for a box's overlap, within one photo, among the boxes of a likely size."""
    total = np.zeros((len(TUNED), len(TUNED) + 1))
    for told in (False, True):
        boxes, _ = candidates(example.photo, example.aspect(told))
        terms = crop_terms(example.photo, boxes)
        table = np.column_stack([*(terms[name] for name in TUNED), example.overlap(boxes)])
        usual = 0.9 * areas(boxes).max() if told else 0.72
        likely = np.exp(-(((areas(boxes) - usual) / 0.25) ** 2))
        total += np.cov(table.T, aweights=likely, ddof=0)[:-1]
    return total


def fit(equations: np.ndarray) -> dict[str, float]:
    total = equations.sum(axis=0)
    return dict(zip(TUNED, np.linalg.solve(total[:, :-1], total[:, -1]).tolist(), strict=True))


def fixed_boxes(example: Example, told: bool) -> np.ndarray:
    """Answers that never look at the photo: any box, or a central one of the right shape."""
    if not told:
        return free_boxes()
    _, _, width, height = example.box(0, 0, *example.crop[2:])
    halves = np.outer(np.linspace(0.35, 0.5, 16), [width, height]) / max(width, height)
    return np.hstack([0.5 - halves, 0.5 + halves])


def cross_validated(count: int, answer: Callable[[np.ndarray, int], float]) -> np.ndarray:
    folds = np.arange(count) % FOLDS
    return np.array([answer(folds != folds[at], at) for at in range(count)])


def report(name: str, told: bool, ours: np.ndarray, fixed: np.ndarray) -> None:
    gain = bootstrap([ours - fixed], np.mean, random_state=0).confidence_interval
    unseen = slice(USED_TO_CHOOSE_TERMS, None)
    print(
        f"| {name} | {'given' if told else 'free'} | {ours.mean():.3f} | {fixed.mean():.3f} "
        f"| {gain.low:+.3f} to {gain.high:+.3f} "
        f"| {ours[unseen].mean():.3f} against {fixed[unseen].mean():.3f} |"
    )


def compare(examples: list[Example], equations: np.ndarray, told: bool) -> None:
    every_fixed = np.array([each.overlap(fixed_boxes(each, told)) for each in examples])

    def best_fixed(train: np.ndarray, at: int) -> float:
        return every_fixed[at, every_fixed[train].mean(axis=0).argmax()]

    def by_terms(each: Example, weights: dict[str, float]) -> float:
        [crop] = shortlist(each.photo, each.aspect(told), 1, weights)
        return each.overlap(each.box(*crop[:4]))

    def first_crop(train: np.ndarray, at: int) -> float:
        return by_terms(examples[at], fit(equations[train]))

    def by_model(scorer: Scorer, each: Example) -> float:
        crops = Crops(each.aspect(told), 1, scorer.measurement(), "overall")
        [row] = crops.finish([crops.measure(each.photo)])
        return each.overlap(each.box(*row["crops"][:4]))

    fixed = cross_validated(len(examples), best_fixed)
    report("terms, cross-validated", told, cross_validated(len(examples), first_crop), fixed)
    report("terms, as shipped", told, np.array([by_terms(each, TUNED) for each in examples]), fixed)
    for model in sys.argv[1:]:
        report(model, told, np.array(list(map(partial(by_model, Scorer(model)), examples))), fixed)


def main() -> None:
    people = pd.read_csv(DATA / "fcdb" / "crops.csv")[["file", "x", "y", "width", "height"]]
    examples = [
        Example(load(DATA / "fcdb" / "images" / file), tuple(crop))
        for file, *crop in people.itertuples(index=False)
    ]
    equations = np.array([normal_equations(each) for each in examples])
    print("| Ranked by | Aspect | IoU | Best fixed box | Gain, 95% interval | Last 100 photos |")
    print("|---|---|--:|--:|---|---|")
    for told in (False, True):
        compare(examples, equations, told)


if __name__ == "__main__":
    main()
