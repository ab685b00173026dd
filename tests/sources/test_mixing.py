import numpy as np
import pandas as pd
import pytest

import amda
from amda import AmdaError
from sources import layouts
from sources.layouts import source, write

ROWS = 1000
SCORES = np.random.default_rng(0).beta(4, 4, ROWS).round(4)


@pytest.fixture
def table(tmp_path):
    """Write a table of these scores on a scale of 0 to 1, and give its `[[source]]`."""

    def make(name="a", scores=SCORES, more=""):
        numbers = np.arange(len(scores))
        columns = {"file": numbers, "x": scores, "n": numbers, "category": numbers % 2 * 10}
        pd.DataFrame(columns).to_csv(tmp_path / f"{name}.csv", index=False)
        settings = 'image_column = "file"\nvotes_column = "n"\n'
        settings += 'labels.overall = { column = "x", scale = [0, 1] }\n'
        return source("table", f"{name}.csv", settings + more)

    return make


def test_filters_keep_what_they_name_and_count_the_rest(table, build):
    filters = 'score_range = [0.3, 0.6]\nmin_votes = 100\ncategories = ["10"]'
    manifest = build(table(more=filters), labels_only=True)

    wanted = [n for n in range(101, ROWS, 2) if 0.3 <= SCORES[n] <= 0.6]
    assert manifest.rows["id"].tolist() == [f"a/{n}" for n in wanted]
    assert len(manifest.info.sources[0].left_out) == 3
    with pytest.raises(AmdaError, match=r"category 'sea'\. Choose from: 0, 10"):
        build(table(more='categories = "sea"'), labels_only=True)
    with pytest.raises(AmdaError, match="No row is left"):
        build(table(more="min_votes = 5000"), labels_only=True)


def test_a_larger_cap_only_adds_rows_and_the_seed_changes_them(table, build):
    def ids(cap, seed=0):
        recipe = f"seed = {seed}\n" + table(more=f"cap = {cap}")
        return set(build(recipe, labels_only=True).rows["id"])

    assert len(ids(50)) == 50
    assert ids(50) < ids(80)
    assert ids(50) != ids(50, seed=1)


def test_include_and_exclude(table, build, tmp_path, caplog):
    write(tmp_path / "keep.txt", "\ufeffa/1\r\n a/2 \r\n\r\na/3\r\ngone/4")
    write(tmp_path / "drop.txt", "a/2\n")
    manifest = build('include = "keep.txt"\nexclude = ["drop.txt"]\n' + table(), labels_only=True)

    assert manifest.rows["id"].tolist() == ["a/1", "a/3"]
    assert "'gone/4' on line 5" in caplog.text
    write(tmp_path / "drop.txt", "2.jpg\n")
    with pytest.raises(AmdaError, match="An id looks like 'a/0'"):
        build('exclude = "drop.txt"\n' + table(), labels_only=True)


@pytest.mark.parametrize("by", ["weight", "selection"])
def test_balancing_reaches_the_target(by, table, build):
    recipe = table() + f'[balance]\nby = "{by}"\ntarget = [1, 2, 2, 1]'
    rows = build(recipe, labels_only=True).rows

    shares, _ = np.histogram(rows["overall"], 4, (0, 1), weights=rows.get("weight"))
    assert shares / len(rows) == pytest.approx([1 / 6, 1 / 3, 1 / 3, 1 / 6], abs=0.005)
    assert (len(rows) == ROWS) == (by == "weight")


def test_one_rare_score_neither_empties_the_dataset_nor_rules_it(table, build):
    recipe = table(scores=[0.5] * 100 + [0.0]) + "[balance]\n"
    assert len(build(recipe + 'by = "selection"', labels_only=True).rows) == 11
    weights = build(recipe, labels_only=True).rows["weight"]
    assert weights.max() / weights.min() == pytest.approx(10)


def test_quantiles_undo_a_distortion_and_keep_the_raw_values(table, build):
    recipe = table() + table("b", SCORES**2 / 2)
    manifest = build(
        recipe + '[calibration]\nmethod = "quantiles"\nreference = "a"', labels_only=True
    )

    first, second = (rows for _, rows in manifest.rows.groupby("source"))
    np.testing.assert_array_equal(first["overall"], SCORES)
    np.testing.assert_array_equal(second["raw_overall"], SCORES**2 / 2)
    assert np.abs(second["overall"] - SCORES).mean() < 0.005
    assert manifest.info.sources[1].calibration == {"overall": "onto a by quantiles"}


def photonet_list(folder, ratings):
    rows = (f"{n} {n} 9 {rating}" + " -1" * 8 for n, rating in ratings.items())
    write(folder / "photonet_dataset.txt", "\n".join(rows))
    return source("photonet", folder.name, f'name = "{folder.name}"')


def test_shared_photos_calibrate_without_erasing_a_real_difference(tmp_path, build):
    truth = pd.Series(np.sort(SCORES))
    recipe = photonet_list(tmp_path / "a", 1 + 6 * truth[:600])
    recipe += photonet_list(tmp_path / "b", 2 + 3 * truth[400:])  # better photos, sterner raters
    recipe += '[calibration]\nreference = "a"\nmethod = '

    shared = build(recipe + '"shared"', labels_only=True).rows.query("source == 'b'")
    quantiles = build(recipe + '"quantiles"', labels_only=True).rows.query("split != 'test'")

    np.testing.assert_allclose(shared["overall"], truth[400:], atol=1e-9)
    means = quantiles.groupby("source")["overall"].mean()
    assert means["b"] == pytest.approx(means["a"], abs=0.001)


def test_no_test_rating_shapes_the_calibration(table, build):
    def calibrated(reference_scores):
        recipe = table(scores=reference_scores) + table("b", SCORES / 2)
        recipe += '[calibration]\nmethod = "quantiles"\nreference = "a"'
        return build(recipe, labels_only=True).rows

    before = calibrated(SCORES)
    after = calibrated(np.where(before["split"][:ROWS] == "test", 1.0, SCORES))
    pd.testing.assert_series_equal(after["overall"][ROWS:], before["overall"][ROWS:])


def test_calibration_without_shared_photos_stops(table, build):
    recipe = table() + table("b") + '[calibration]\nmethod = "shared"\nreference = "a"'
    with pytest.raises(AmdaError, match="shares 0 rated photos"):
        build(recipe, labels_only=True)


def test_the_shipped_mixture_takes_whichever_sources_are_there(tmp_path):
    recipe = amda.init("mixture", out=tmp_path)
    with pytest.raises(AmdaError, match="None of the recipe's sources"):
        amda.build(recipe, labels_only=True)
    for kind in ("eva", "spaq", "photonet"):
        layouts.WRITERS[kind](tmp_path / "raw" / kind)
    rows = amda.build(recipe, labels_only=True)
    assert set(rows["source"]) == {"eva", "spaq", "photonet"}
    assert rows["weight"].mean() == pytest.approx(1)
