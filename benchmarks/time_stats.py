"""`amda stats` on a million rows beside plain pandas, and the report on 250,000."""

import base64
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import amda
from amda_core.manifest import SPLITS, STANDARD_LABELS, Manifest, ManifestInfo
from benchmarks.harness import AMDA, Row, run, side_by_side
from feature_extractors.groups import GROUPS

SOURCES = ("ava", "eva", "aadb", "spaq")
FILES_IN_FOLDER = 10_000
FINGERPRINT_BYTES = 408

# Only a part of what `stats` does: Table 1, the baseline, the correlations, copies, missing files.
PLAIN_PANDAS = """
import os, sys
import pandas as pd

rows = pd.read_parquet(sys.argv[1])
labels = ["overall", "light", "color", "composition"]
for keys in (["source"], ["split"], ["source", "split"]):
    rows.groupby(keys)[labels].agg(["count", "mean", "std"])
rows[labels].corr("spearman")
rows.groupby("source")[labels].corr("spearman")
test, train = rows[rows.split == "test"], rows[rows.split == "train"]
means = train.groupby("source")[labels].mean()
[test[label].corr(test.source.map(means[label]), "spearman") for label in labels]
rows[rows.duplicated("group", keep=False)].groupby("group")[["source", "split"]].nunique()
folder = os.path.dirname(sys.argv[1])
sum(not os.path.exists(os.path.join(folder, path)) for path in rows.path)
"""


def write_manifest(folder: Path, count: int) -> Path:
    """Random ratings and features, a file for every row, and one row in fifty a copy."""
    random = np.random.default_rng(0)
    source = np.sort(random.integers(len(SOURCES), size=count))
    rows = pd.DataFrame({"source": np.take(SOURCES, source)})
    rows["id"] = rows["source"] + [f"/{number}.jpg" for number in range(count)]
    rows["path"] = _link_files(folder, count)
    rows["split"] = random.choice(SPLITS, count, p=(0.8, 0.1, 0.1))
    originals = np.where(random.random(count) < 0.02, random.permutation(count), range(count))
    rows["group"] = rows["id"].to_numpy()[originals]
    for label in STANDARD_LABELS:
        rows[label] = random.normal(0.4 + 0.05 * source, 0.1).clip(0, 1)
    rows.loc[source == 0, list(STANDARD_LABELS[1:])] = np.nan
    rows[["width", "height"]] = random.integers(400, 900, (count, 2))
    rows["sha256"] = [random.bytes(32).hex() for _ in range(count)]
    rows["fingerprint"] = [
        base64.b64encode(random.bytes(FINGERPRINT_BYTES)).decode() for _ in range(count)
    ]
    rows["error"] = rows["category"] = pd.Series(dtype="string")
    for column in (column for group in GROUPS.values() for column in group.columns):
        rows[column] = random.random(count)
    file = folder / "manifest.parquet"
    versions = {name: group.version for name, group in GROUPS.items()}
    Manifest(rows, ManifestInfo(labels=list(STANDARD_LABELS), feature_versions=versions)).write(
        file
    )
    return file


def _link_files(folder: Path, count: int) -> list[str]:
    """One folder of empty files under many names: making a million files takes minutes."""
    (folder / "0").mkdir(parents=True)
    for name in range(FILES_IN_FOLDER):
        (folder / "0" / f"{name}.jpg").touch()
    for link in range(1, count // FILES_IN_FOLDER):
        (folder / str(link)).symlink_to("0")
    return ["{}/{}/{}.jpg".format(folder, *divmod(row, FILES_IN_FOLDER)) for row in range(count)]


def measure(scratch: Path) -> Iterator[Row]:
    manifest = write_manifest(scratch / "million", 1_000_000)
    seconds = side_by_side(
        {
            "command": partial(run, *AMDA, "stats", manifest, "--json"),
            "function": partial(amda.stats, manifest),
            "pandas": partial(run, sys.executable, "-c", PLAIN_PANDAS, manifest),
            "reading": partial(pd.read_parquet, manifest),
        }
    )
    yield Row(
        "amda stats, 1,000,000 rows", seconds["command"], "plain pandas", seconds["pandas"], 2
    )
    yield Row(
        "amda.stats, 1,000,000 rows", seconds["function"], "pandas.read_parquet", seconds["reading"]
    )

    manifest, page = write_manifest(scratch / "report", 250_000), scratch / "report.html"
    report = partial(run, *AMDA, "stats", manifest, "--html", page, "--no-images")
    taken = side_by_side({"report": report})["report"]
    size = f"{page.stat().st_size / 1e6:.1f} MB"
    yield Row("amda stats --html --no-images, 250,000 rows", taken, note=size)
