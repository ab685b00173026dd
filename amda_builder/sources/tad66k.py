"""TAD66K: 66,000 Flickr photos in 47 themes, with an overall score."""

from pathlib import Path

import pandas as pd

from amda_builder.sources.kind import Kind, Reading
from amda_core.columns import look_up

SPLITS = ("train", "test")


def read(reading: Reading) -> pd.DataFrame:
    """The lists by theme and the merged ones disagree on the split, so only one gives it."""
    by_theme = {split: reading.files.find_all(f"unmerge/{split}/*.csv") for split in SPLITS}
    themed = [
        _read_file(reading, file).assign(split=split, category=file.stem)
        for split, files in by_theme.items()
        for file in files
    ]
    merged = [f"merge/{split}.csv" for split in SPLITS]
    if not themed and reading.files.find("train.csv", "test.csv"):
        merged = [f"{split}.csv" for split in SPLITS]  # `path` may be the folder `merge` itself
    if all(by_theme.values()) and not reading.files.find(*merged):
        reading.notes.append("The merged lists are missing, so the split is that of `unmerge`.")
        return pd.concat(themed)

    rows = pd.concat(
        _read_file(reading, file).assign(split=split)
        for split, file in zip(SPLITS, reading.require_each(merged), strict=True)
    )
    if themed:
        rows["category"] = look_up(rows["_name"], pd.concat(themed).set_index("_name")["category"])
    return rows


def _read_file(reading: Reading, file: Path) -> pd.DataFrame:
    table = reading.table(file, text=["image"], numbers=reading.scales)
    return reading.labels(table).assign(_name=table["image"])


TAD66K = Kind(
    name="tad66k",
    read=read,
    scales={"score": (1, 10)},
    labels={"overall": ["score"]},
    known_by=["merge/train.csv", "merge/test.csv", "unmerge/*/*.csv"],
    label_folders=["labels", "dataset", "merge"],
    image_folders=["TAD66K", "images", "image", "imgs"],
    ids_from="tad66k",
    credit="TAD66K: He, Zhang, Xie, Jiang and Ming, 2022",
    obtained_from="https://github.com/woshidandan/TANet-image-aesthetics-and-quality-assessment",
)
