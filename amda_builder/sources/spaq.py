"""SPAQ: smartphone photos rated for technical quality."""

import pandas as pd

from amda_builder.sources.kind import Kind, Reading

SCORE_FILES = ["MOS and Image attribute scores.xlsx", "MOS*attribute*scores*", "*SPAQ*.csv"]
SCENE_FILE = "Scene*category*labels*"
NAME = "Image name"
SCENES = [
    "Animal",
    "Cityscape",
    "Human",
    "Indoor scene",
    "Landscape",
    "Night scene",
    "Plant",
    "Still-life",
    "Others",
]


def read(reading: Reading) -> pd.DataFrame:
    shares = dict.fromkeys(SCENES, (0.0, 100.0))
    # Lenient, because the three workbooks joined have `Brightness` twice: the rating, then EXIF's.
    options = {"text": [NAME], "optional": SCENES, "lenient": True}
    scores = scenes = reading.table(
        reading.require(*SCORE_FILES, "MOS*.csv"), numbers=reading.scales | shares, **options
    )
    if file := reading.files.find(SCENE_FILE):
        scenes = reading.table(file, numbers=shares, **options)
    names = scores[NAME]
    return reading.labels(scores).assign(_name=names, category=names.map(_main_scene(scenes)))


def _main_scene(table: pd.DataFrame) -> pd.Series:
    shares = table.drop_duplicates(NAME).set_index(NAME).filter(SCENES).dropna(how="all")
    return pd.Series(dtype=object) if shares.empty else shares.idxmax(axis=1)


SPAQ = Kind(
    name="spaq",
    read=read,
    scales=dict.fromkeys(
        ["MOS", "Brightness", "Colorfulness", "Contrast", "Noisiness", "Sharpness"], (0, 100)
    ),
    # Brightness and Colorfulness say how much there is, not how good it is.
    labels={"overall": ["MOS"]},
    known_by=SCORE_FILES,
    label_folders=["annotations"],
    image_folders=["TestImage"],
    ids_from="spaq",
    credit="SPAQ: Fang, Zhu, Zeng, Ma and Wang, 2020",
    obtained_from="https://github.com/h4nwei/SPAQ",
)
