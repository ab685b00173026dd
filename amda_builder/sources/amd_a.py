"""The official release of AMD-A: labels and 21 features, without images."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from amda_builder.sources.kind import Kind, Reading
from amda_core.errors import AmdaError
from amda_core.manifest import RELEASE_PREFIX, SPLITS
from amda_core.tables import TEXT, Scale, to_numbers


@dataclass(frozen=True)
class Origin:
    """A dataset that the release took photos from."""

    pattern: str  # of their names in the release; its group is the name in that dataset
    ids_from: str
    found_in: tuple[str, ...]  # names of the raw sources that may have them
    # The scores at the two ends of that dataset's scale: some were divided by its top, not shifted.
    scale: Scale = (0, 1)


# The first that fits. Plain numbers are EVA's where they have attributes, else DPChallenge's.
ORIGINS = {
    "aadb": Origin(r"(farm.*)", "aadb", ("aadb",)),
    "eva": Origin(r"(\d+)\.\w+", "ava", ("eva",)),
    "dpchallenge": Origin(r"(\d+)\.\w+", "ava", ("dpchallenge", "ava"), (0.1, 1)),
    "pccd": Origin(r"(\d+_.*)\.\w+", "pccd", ("pccd",), (0.1, 1)),
    "padb": Origin(r"(PADB.*)", "padb", ("padb",)),
    "hadb": Origin(r"(HADB.*)", "hadb", ("hadb",)),
    "spaq": Origin(r"SPAQ(.*)", "spaq", ("spaq",)),
    "photonet": Origin(r"PN(\d+)\.\w+", "photonet", ("photonet",)),
    "scut-fbp5500": Origin(r"([AC][FM]\d+\.\w+)", "scut-fbp5500", ("scut-fbp5500",), (0.2, 1)),
    "unknown": Origin(r"(?s)(.*)", "amd-a", ("unknown",)),
}
FEATURE_CELLS = {
    "light": "light_feature",
    "color": "color_feature",
    "composition": "composition_feature",
}


def read(reading: Reading) -> pd.DataFrame:
    plain = reading.require_each([f"{split}_attributes.csv" for split in SPLITS])
    tables = [
        _read_file(reading, file, list(reading.scales)).assign(split=split, in_plain_file=True)
        for split, file in zip(SPLITS, plain, strict=True)
    ]
    for split in SPLITS:
        if file := reading.files.find(name := f"{split}_attributes_mix.csv"):
            # Every attribute in these files is the filler 1.
            table = _read_file(reading, file, ["score"])
            tables.append(table.assign(split=split, in_plain_file=False))
        else:
            reading.notes.append(
                f"{name} is missing, and with it the {split} rows that have only an overall score. "
                f"It is obtained from {AMD_A.obtained_from}"
            )
    rows = pd.concat(tables, ignore_index=True)
    has_attributes = rows.pop("in_plain_file").groupby(rows["_name"], dropna=False).transform("any")
    return rows.join(_origins(rows["_name"], has_attributes))


def _read_file(reading: Reading, file: Path, rated: list[str]) -> pd.DataFrame:
    table = reading.table(file, text=["num", *FEATURE_CELLS.values()], numbers=reading.scales)
    features = [_features(table[cell], group, file) for group, cell in FEATURE_CELLS.items()]
    return pd.concat(
        [table["num"].rename("_name"), reading.labels(table.filter(rated)), *features], axis=1
    )


def _features(cells: pd.Series, group: str, file: Path) -> pd.DataFrame:
    # Imports OpenCV, which other builds of labels alone do without.
    from feature_extractors.groups import FEATURES

    names = FEATURES[group]
    values = cells.fillna("").str.strip("[]").str.split(",")
    if (wrong := values.str.len() != len(names)).any():
        raise AmdaError(
            f"{file}, row {wrong.idxmax()}: {cells.name} should list {len(names)} numbers. "
            "Download the file again."
        )
    flat = to_numbers(values.explode().astype(TEXT).str.strip(), file).to_numpy()
    columns = [RELEASE_PREFIX + name for name in names]
    return pd.DataFrame(flat.reshape(-1, len(names)), cells.index, columns)


def _origins(names: pd.Series, has_attributes: pd.Series) -> pd.DataFrame:
    """Each row's `_origin`, its `_name_in_origin`, and its `photo_key`."""
    parts = []
    left = np.ones(len(names), dtype=bool)
    for name, origin in ORIGINS.items():
        fits = left & names.fillna("").str.fullmatch(origin.pattern).to_numpy(dtype=bool)
        if name == "eva":
            fits &= has_attributes.to_numpy(dtype=bool)
        left &= ~fits
        own = names[fits].str.extract(origin.pattern, expand=False)
        key = f"{origin.ids_from}/" + own
        parts.append(pd.DataFrame({"_origin": name, "_name_in_origin": own, "photo_key": key}))
    return pd.concat(parts)


AMD_A = Kind(
    name="amd-a",
    read=read,
    scales=dict.fromkeys(["score", "Light", "Color", "Composition"], (0, 1)),
    labels={
        "overall": ["score"],
        "light": ["Light"],
        "color": ["Color"],
        "composition": ["Composition"],
    },
    known_by=[f"{split}_attributes{mix}.csv" for split in SPLITS for mix in ("", "_mix")],
    options=["ratings", "join"],
    credit="AMD-A: Jin et al., 2022, from the ratings of the datasets that it mixes",
    obtained_from="https://github.com/BestiVictory/AMD-A",
)
