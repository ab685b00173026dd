"""AADB: Flickr photos with a score and eleven attributes, in a list per split and rating."""

from pathlib import Path

import pandas as pd

from amda_builder.sources.kind import Kind, Reading
from amda_core.errors import AmdaError
from amda_core.tables import TEXT

# TestNew is the published test set. It replaced Test, and took 127 photos of Validation.
LISTS = {"Train": "train", "Validation": "valid", "TestNew": "test", "Test": "test"}
MATLAB_FILE = "AADBinfo.mat"
SCORE_PREFIX = r"\d\.\d{3}_"  # before the names in AADB_newtest, and in some lists
SIGNED = [
    "BalacingElements",  # spelt so
    "ColorHarmony",
    "Content",
    "DoF",
    "Light",
    "MotionBlur",
    "Object",
    "RuleOfThirds",
    "VividColor",
]


def read(reading: Reading) -> pd.DataFrame:
    present = [name for name in LISTS if reading.files.find(f"imgList{name}Regression_*")]
    file = reading.files.find(MATLAB_FILE)
    if file and (not present or file == reading.source.path):
        return _read_matlab(reading, file)

    names = ["Train", "Validation", *([name for name in present if "Test" in name] or ["TestNew"])]
    joined = {name: reading.files.find(f"imgList{name}Regression_.csv") for name in names}
    # All at once, so that one message names every file that is missing.
    reading.require_each(
        [file for name in names if not joined[name] for file in _list_files(reading, name)]
    )
    lists = {name: _read_list(reading, name, joined[name]) for name in names}
    if "Test" in lists and "TestNew" in lists:
        older = ~lists["Test"]["name"].isin(lists["TestNew"]["name"])
        reading.notes.append(
            f"The test split holds TestNew, which papers report on, and {older.sum():,} photos "
            "that are only in the older Test lists. Remove those lists to leave them out."
        )
    return pd.concat(
        reading.labels(table).assign(_name=table["name"], split=LISTS[name])
        for name, table in lists.items()
    )


def _list_files(reading: Reading, name: str) -> list[str]:
    return [f"imgList{name}Regression_{column}.txt" for column in reading.scales]


def _read_list(reading: Reading, name: str, joined: Path | None) -> pd.DataFrame:
    if joined:
        table = reading.table(joined, text=["ImageFile"], numbers=reading.scales)
        return table.assign(name=_without_prefix(table["ImageFile"]))

    columns = []
    files = reading.require_each(_list_files(reading, name))
    for file, (column, scale) in zip(files, reading.scales.items(), strict=True):
        table = reading.spaced(file, ["name", column], numbers={column: scale})
        names = _without_prefix(table["name"])
        # By name, as the files' orders differ, and by occurrence, as a name may come twice.
        occurrence = names.groupby(names).cumcount()
        columns.append(table[column].set_axis(pd.MultiIndex.from_arrays([names, occurrence])))
    return pd.concat(columns, axis=1, sort=False).droplevel(1).reset_index(names="name")


def _read_matlab(reading: Reading, file: Path) -> pd.DataFrame:
    from scipy.io import loadmat, matlab

    try:
        content = loadmat(reading.record(file), squeeze_me=True)
        rows = pd.concat(
            pd.DataFrame(
                {"name": content[f"{split}NameList"], "score": content[f"{split}Score"]}
            ).assign(split=split)
            for split in ("train", "test")
        ).reset_index(drop=True)
    except (matlab.MatReadError, KeyError, ValueError, OSError, IndexError) as error:
        raise AmdaError(f"{file} is damaged ({error}). Download it again.") from error
    reading.notes.append(
        f"{MATLAB_FILE} has no attributes and no validation set. imgListFiles_label has both."
    )
    names = _without_prefix(rows["name"].astype(TEXT).str.strip())
    return reading.labels(rows).assign(_name=names, split=rows["split"])


def _without_prefix(names: pd.Series) -> pd.Series:
    return names.str.replace(f"^{SCORE_PREFIX}", "", regex=True)


AADB = Kind(
    name="aadb",
    read=read,
    scales=dict.fromkeys(["score", "Repetition", "Symmetry"], (0, 1))
    | dict.fromkeys(SIGNED, (-1, 1)),
    labels={
        "overall": ["score"],
        "light": ["Light"],
        "color": ["ColorHarmony", "VividColor"],
        "composition": ["RuleOfThirds", "BalacingElements", "Symmetry", "Repetition"],
    },
    known_by=["imgList*Regression_*", MATLAB_FILE],
    label_folders=["imglistfiles_label"],
    # The other two folders hold the photos squashed to 256 x 256.
    image_folders=[
        "datasetImages_originalSize",
        "AADB_newtest_originalSize",
        "datasetImages_warp256",
        "AADB_newtest",
    ],
    image_prefix=SCORE_PREFIX,
    ids_from="aadb",
    credit="AADB: Kong, Shen, Lin, Mech and Fowlkes, 2016",
    obtained_from="https://github.com/aimerykong/deepImageAestheticsAnalysis",
)
