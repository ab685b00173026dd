"""CADB: photos of AADB, renumbered and rated for composition by five people."""

import json

import pandas as pd

from amda_builder.sources.kind import Kind, Reading
from amda_core.columns import look_up
from amda_core.errors import AmdaError
from amda_core.tables import read_text

SCORE_FILE, SCENE_FILE, SPLIT_FILE = (
    "composition_scores.json",
    "scene_categories.json",
    "split.json",
)


def read(reading: Reading) -> pd.DataFrame:
    table = reading.table(reading.require(SCORE_FILE), text=["name"], numbers=reading.scales)
    rows = reading.labels(table).assign(_name=table["name"])
    if file := reading.files.find(SCENE_FILE):
        scenes = reading.table(file, text=["name", "value"])
        rows["category"] = look_up(rows["_name"], scenes.set_index("name")["value"])
    return rows.assign(split=look_up(rows["_name"], _read_split(reading)))


def _read_split(reading: Reading) -> dict[str, str]:
    if not (file := reading.files.find(SPLIT_FILE)):
        reading.notes.append(f"{SPLIT_FILE} is missing, so the splits are drawn.")
        return {}
    try:
        lists = json.loads(read_text(reading.record(file)))
        return {str(name): split for split in ("train", "test") for name in lists[split]}
    except (ValueError, KeyError, TypeError) as error:
        raise AmdaError(
            f'{file} should list names under "train" and "test" ({error}). Download it again.'
        ) from error


CADB = Kind(
    name="cadb",
    read=read,
    scales={"mean": (1, 5)},
    labels={"composition": ["mean"]},
    known_by=[SCORE_FILE, "composition_elements.json"],
    label_folders=["annotations"],
    image_folders=["images"],
    ids_from="cadb",
    credit="CADB: Zhang, Niu and Zhang, 2021",
    obtained_from="https://github.com/bcmi/Image-Composition-Assessment-Dataset-CADB",
)
