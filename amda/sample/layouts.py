"""Write scenes the way EVA, AADB, PCCD and SPAQ are downloaded, each on its own rating scale."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from amda.sample.scenes import Scene, compose, copy_of

SCENES_PER_SOURCE = 100
PLANTED_COPIES = 6
EVA_VOTERS = 30
AADB_UNUSED = ("Content", "DoF", "MotionBlur", "Object")


def write_sources(folder: Path) -> None:
    """Write one sub-folder per source. The first scenes of EVA turn up again in AADB."""
    random = np.random.default_rng(0)
    eva, aadb, pccd, spaq = ([compose(random) for _ in range(SCENES_PER_SOURCE)] for _ in range(4))
    aadb += [copy_of(eva[n], mirrored=n % 2 == 1) for n in range(PLANTED_COPIES)]
    _write_eva(folder / "eva", eva, random)
    _write_aadb(folder / "aadb", aadb)
    _write_pccd(folder / "pccd", pccd)
    _write_spaq(folder / "spaq", spaq)


def _write_eva(folder: Path, scenes: Sequence[Scene], random: np.random.Generator) -> None:
    ids = range(900_001, 900_001 + len(scenes))
    _save(folder / "images" / "EVA_together", (f"{id_}.jpg" for id_ in ids), scenes)

    def votes(ratings: list[float], low: int, high: int) -> np.ndarray:
        return low + random.binomial(high - low, np.repeat(ratings, EVA_VOTERS))

    overall = [scene.overall for scene in scenes]
    table = {
        "image_id": np.repeat(ids, EVA_VOTERS),
        "user_id": [f"E{voter}" for voter in range(EVA_VOTERS)] * len(scenes),
        "score": votes(overall, 0, 10),
        "difficulty": 2,
        "visual": votes([(scene.light + scene.color) / 2 for scene in scenes], 1, 4),
        "composition": votes([scene.composition for scene in scenes], 1, 4),
        "quality": votes(overall, 1, 4),
        "semantic": votes(overall, 1, 4),
        "vote_time": 10.0,
    } | dict.fromkeys("1234", 0)
    (folder / "data").mkdir()
    pd.DataFrame(table).to_csv(folder / "data" / "votes_filtered.csv", sep="=", index=False)
    categories = pd.DataFrame({"image_id": ids, "sort": random.choice([2, 4], len(scenes))})
    categories.to_csv(folder / "data" / "image_content_category.csv", index=False)


def _write_aadb(folder: Path, scenes: Sequence[Scene]) -> None:
    names = [f"farm1_100_{10_000_000_001 + n}_0123456789_b.jpg" for n in range(len(scenes))]
    _save(folder / "datasetImages_originalSize", names, scenes)
    ratings = pd.DataFrame(
        {
            "score": scene.overall,
            "Light": 2 * scene.light - 1,
            **dict.fromkeys(("ColorHarmony", "VividColor"), 2 * scene.color - 1),
            **dict.fromkeys(("RuleOfThirds", "BalacingElements"), 2 * scene.composition - 1),
            **dict.fromkeys(("Symmetry", "Repetition"), scene.composition),
            **dict.fromkeys(AADB_UNUSED, 0.0),
        }
        for scene in scenes
    ).set_axis(names)
    lists = folder / "imgListFiles_label"
    lists.mkdir()
    splits = np.resize(["Train"] * 3 + ["Test"] + ["Train"] * 5 + ["Validation"], len(scenes))
    for split, rows in ratings.groupby(splits):
        for attribute, values in rows.items():
            file = lists / f"imgList{split}Regression_{attribute}.txt"
            values.to_csv(file, sep=" ", header=False, float_format="%.3f")


def _write_pccd(folder: Path, scenes: Sequence[Scene]) -> None:
    titles = [f"{n}_scene" for n in range(len(scenes))]
    _save(folder / "images" / "full", titles, scenes)
    records = []
    for title, scene in zip(titles, scenes, strict=True):
        overall, composition, lighting = (
            str(round(1 + 9 * rating))
            for rating in (scene.overall, scene.composition, (scene.light + scene.color) / 2)
        )
        records.append(
            {
                "title": title,
                "category": "landscape-photography",
                "overall": f"{1 + 9 * scene.overall:.1f}",
                "score": [overall, overall, composition, "N", "N", lighting, "N"],
            }
        )
    (folder / "raw.json").write_text(json.dumps(records, indent=1), encoding="utf-8")


def _write_spaq(folder: Path, scenes: Sequence[Scene]) -> None:
    names = [f"{n + 1:05}.jpg" for n in range(len(scenes))]
    _save(folder / "TestImage", names, scenes)
    ratings = pd.DataFrame(
        {
            "Image name": name,
            "MOS": 100 * scene.overall,
            "Brightness": 100 * scene.light,
            "Colorfulness": 100 * scene.color,
            **dict.fromkeys(("Contrast", "Noisiness", "Sharpness"), 50.0),
        }
        for name, scene in zip(names, scenes, strict=True)
    )
    (folder / "Annotations").mkdir()
    workbook = folder / "Annotations" / "MOS and Image attribute scores.xlsx"
    ratings.round(2).to_excel(workbook, index=False)


def _save(folder: Path, names: Iterable[str], scenes: Sequence[Scene]) -> None:
    folder.mkdir(parents=True)
    for name, scene in zip(names, scenes, strict=True):
        scene.picture.save(folder / name, "JPEG", quality=90)
