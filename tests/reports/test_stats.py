import json
import shutil
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import amda
from amda_builder.flags import FLAGS
from amda_core.ranks import within_source_srocc


def findings(summary, *, warning):
    return " ".join(one["text"] for one in summary["findings"] if one["warning"] == warning)


@pytest.fixture
def ratings():
    """Three sources at different levels, with ties and unrated rows."""
    random = np.random.default_rng(0)
    level = random.integers(3, size=600)
    overall = random.normal(0.3 + 0.2 * level, 0.1)
    return pd.DataFrame(
        {
            "source": np.take(["a", "b", "c"], level),
            "split": random.choice(["train", "valid", "test"], 600),
            "overall": overall.round(1),
            "light": np.where(level == 0, np.nan, random.normal(overall, 0.1)),
            "mood": np.where(random.random(600) < 0.3, np.nan, random.random(600)),
        }
    )


LABELS = ("overall", "light", "mood")


def test_table_1_equals_pandas(manifest_of, ratings):
    summary = amda.stats(manifest_of(LABELS, **ratings))

    def check(figures, values):
        expected = (values.count(), values.mean(), values.std())
        assert (figures["n"], figures["mean"], figures["std"]) == pytest.approx(expected)

    assert summary["rows"] == 600
    for label in LABELS:
        check(summary["labels"][label], ratings[label])
        for (source, split), rows in ratings.dropna(subset=label).groupby(["source", "split"]):
            check(summary["sources"][source]["labels"][label]["by_split"][split], rows[label])
    assert "light" not in summary["sources"]["a"]["labels"]


def test_correlations_equal_scipy(manifest_of, ratings):
    found = amda.stats(manifest_of(LABELS, **ratings))["correlations"]

    assert [tuple(pair["labels"]) for pair in found] == list(combinations(LABELS, 2))
    for pair in found:
        both = ratings.dropna(subset=pair["labels"])
        first, second = (both[label] for label in pair["labels"])
        assert pair["n"] == len(both)
        assert pair["srocc"] == pytest.approx(spearmanr(first, second).statistic)
        within = within_source_srocc(first, second, both["source"])
        assert pair["within_source_srocc"] == pytest.approx(within)


def test_only_a_high_source_baseline_is_a_warning(manifest_of, ratings):
    warned = findings(amda.stats(manifest_of(LABELS, **ratings)), warning=True)
    assert "Source alone explains" in warned
    assert "of overall" in warned
    assert "mood" not in warned

    alone = amda.stats(manifest_of(LABELS, **ratings.assign(source="a")))
    assert alone["labels"]["overall"]["source_only_srocc"] is None
    assert not findings(alone, warning=True)
    assert "No photo was read" in findings(alone, warning=False)


def test_the_release_gives_the_known_baselines(real_data, tmp_path):
    source = f"amd-a={real_data / 'labels' / 'amd-a'}"
    amda.build(source=source, labels_only=True, out=tmp_path / "release.parquet")
    labels = amda.stats(tmp_path / "release.parquet")["labels"]

    figures = [
        [labels[label][key] for key in ("mean", "std", "source_only_srocc")]
        for label in ("light", "color", "composition")
    ]
    expected = [[0.5324, 0.1522, 0.7389], [0.5472, 0.1319, 0.6832], [0.5420, 0.1388, 0.7296]]
    assert np.round(figures, 4).tolist() == expected


def test_copies_are_counted_and_sources_compared_on_them(manifest_of):
    shared = np.linspace(0.2, 0.7, 25)
    summary = amda.stats(
        manifest_of(
            source=["a"] * 25 + ["b"] * 25 + ["b"] * 3,
            group=[*map(str, range(25))] * 2 + ["twin", "twin", "alone"],
            split=["test"] * 50 + ["train", "test", "train"],
            overall=[*shared, *shared + 0.2, 0.5, 0.5, 0.5],
        )
    )

    expected = {"groups": 26, "rows": 52, "in_another_source": 50, "in_another_split": 2}
    assert summary["duplicates"] == expected
    (pair,) = summary["agreement"]
    assert (pair["sources"], pair["n"]) == (["a", "b"], 25)
    assert (pair["srocc"], pair["mean_difference"]) == pytest.approx((1, -0.2))
    assert "a rates overall 0.20 lower than b" in findings(summary, warning=True)
    assert "2 photos have a copy in another split" in findings(summary, warning=True)
    assert "50 photos have a copy in another source" in findings(summary, warning=False)


def test_each_spoilt_photo_raises_its_flag_and_no_good_one_raises_any(dataset, tmp_path):
    amda.stats(dataset / "manifest.parquet", lists=tmp_path)

    for flag in FLAGS:
        flagged = (tmp_path / f"{flag.name}.txt").read_text().splitlines()
        assert f"south/{flag.name}.jpg" in flagged
        assert not [name for name in flagged if name.startswith("north/")]
    assert (tmp_path / "blurry.txt").read_text() == "south/blurry.jpg\n"
    lesser = (tmp_path / "lesser_copies.txt").read_text().split()
    assert lesser == [f"south/copy{seed}.jpg" for seed in range(3)]


def test_a_new_threshold_needs_no_photo(dataset, tmp_path, cli):
    moved = shutil.copy(dataset / "manifest.parquet", tmp_path)
    summary = json.loads(cli("stats", moved, "--json", "--threshold", "dark=256").stdout)

    assert summary["flags"]["dark"]["n"] == summary["flags"]["dark"]["measured"] == 82
    assert summary["missing_files"] == 82 + 2


def test_files_that_were_or_have_gone_missing_are_counted(dataset, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    (copy / "north" / "7.jpg").unlink()
    summary = amda.stats(copy / "manifest.parquet")

    assert summary["errors"] == {"file not found": 3, "the file is empty": 2}
    assert summary["sources"]["north"]["unusable"] == 3
    assert "3 image files cannot be found. 2 photos cannot be read." in findings(
        summary, warning=True
    )


def test_the_terminal_shows_tables_and_findings(dataset, cli):
    printed = cli("stats", dataset / "built.parquet").stdout

    assert "overall (0 to 1)" in printed
    assert "Warning: Source alone explains SROCC" in printed
    assert "6 photos have a copy in another source." in printed
    assert "amda features" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--threshold", "blury=0.3"], "The flags are blurry, "),
        (["--threshold", "blurry"], "blurry=0.3"),
        (["--threshold", "blurry=nan"], "must be a number"),
        (["--html", "manifest.parquet"], "is no report"),
        (["--figures", "manifest.parquet"], "Name a folder"),
        (["--lists", "manifest.parquet"], "Name a folder"),
    ],
)
def test_a_mistake_gets_a_message_and_harms_nothing(
    manifest_of, cli, monkeypatch, options, message
):
    manifest = manifest_of(overall=[0.1, 0.2])
    before = manifest.read_bytes()
    monkeypatch.chdir(manifest.parent)
    result = cli("stats", manifest, *options)

    assert result.exit_code != 0
    assert message in result.stderr
    assert manifest.read_bytes() == before


@pytest.mark.parametrize(
    "columns",
    [
        {"overall": np.array([])},
        {"overall": [0.5]},
        {"overall": [np.nan] * 4},
        {"overall": [0.5] * 4, "light_value_mean": [0.0] * 4, "light_value_std": [0.3] * 4},
    ],
    ids=["no row", "one row", "no rating", "all alike"],
)
def test_a_degenerate_manifest_gives_nulls_and_a_report(manifest_of, cli, tmp_path, columns):
    result = cli("stats", manifest_of(**columns), "--json", "--html", tmp_path / "report.html")

    assert json.loads(result.stdout)["labels"]["overall"]["source_only_srocc"] is None
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "NaN" not in page
    assert ">nan<" not in page


def test_statistics_alone_import_no_plotting_or_pixel_library(manifest_of):
    program = (
        "import sys; from amda.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "sys.exit(', '.join({'matplotlib', 'cv2', 'numba'} & set(sys.modules)) or 0)"
    )
    command = [sys.executable, "-c", program, "stats", manifest_of(overall=[0.1, 0.2])]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
