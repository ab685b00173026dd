import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from amda_builder.duplicates import DuplicateSettings, group_copies, spare_copies
from amda_builder.splits import SplitSettings, assign_splits, summary
from amda_core.errors import AmdaError
from amda_core.folds import assign_folds, draw, evenly_distributed, hash_of_ids
from amda_core.manifest import SPLITS

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def table(count, source="a", **columns):
    ids = [f"{source}/{number}" for number in range(count)]
    return pd.DataFrame({"id": ids, "source": source, "split": None} | columns)


def split(rows, **options):
    rows = rows.assign(group=group_copies(rows, DuplicateSettings()))
    return assign_splits(rows, SplitSettings(**options))


@st.composite
def tables(draw):
    def maybe(values):
        return st.none() | st.sampled_from(values)

    row = st.fixed_dictionaries(
        {
            "source": st.sampled_from("ab"),
            "split": maybe(SPLITS),
            "sha256": maybe("cdefghijklmn"),
            "photo_key": maybe("opqrstuvwxyz"),
            "theme": maybe(["cats", "dogs", "hills", "rain", "night"]),
        }
    )
    rows = pd.DataFrame(draw(st.lists(row, min_size=2, max_size=25)))
    return rows.assign(id=[f"{source}/{n}" for n, source in enumerate(rows["source"])])


@seeded
@given(tables())
def test_groups_are_exactly_the_chains_of_equal_keys(rows):
    chains = [{id_} for id_ in rows["id"]]
    for key in ("sha256", "photo_key"):
        for _, same in rows.groupby(key)["id"]:
            touched = [chain for chain in chains if chain & set(same)]
            chains = [chain for chain in chains if chain not in touched] + [set().union(*touched)]
    expected = {id_: min(chain) for chain in chains for id_ in chain}
    groups = group_copies(rows, DuplicateSettings())
    assert dict(zip(rows["id"], groups, strict=True)) == expected


@seeded
@given(tables(), st.sampled_from([None, "theme"]))
def test_nothing_spans_two_splits_or_folds_and_no_row_moves_down(rows, group_by):
    result, report = split(rows, group_by=group_by, folds=3)
    for column in {"group", group_by or "group"}:
        assert (result.groupby(column)[["split", "fold"]].nunique() == 1).all(axis=None)
    for official, final in zip(rows["split"], result["split"], strict=True):
        assert pd.isna(official) or SPLITS.index(final) >= SPLITS.index(official)
    assert report.leaks == 0
    assert sum(report.moved.values()) == result["moved_from"].notna().sum()


@seeded
@given(tables(), st.integers(0, 9))
def test_adding_rows_moves_only_those_that_gain_a_copy(rows, seed):
    before, _ = split(rows[: len(rows) // 2], seed=seed, folds=4)
    after = split(rows, seed=seed, folds=4)[0]
    gained = (
        after.groupby("group")["id"]
        .transform("size")[before.index]
        .ne(before.groupby("group")["id"].transform("size"))
    )
    after = after.loc[before.index]
    moved = after["split"] != before["split"]
    assert not ((moved | (after["fold"] != before["fold"])) & ~gained).any()
    assert after["moved_from"][moved].notna().all()


@seeded
@given(tables())
def test_the_order_of_the_rows_does_not_matter(rows):
    forward, backward = split(rows)[0], split(rows[::-1])[0]
    pd.testing.assert_frame_equal(forward, backward[::-1])
    assert summary(forward) == summary(backward)


@seeded
@given(tables())
def test_official_splits_can_be_kept_untouched(rows):
    result, _ = split(rows, keep_official=True)
    official = rows["split"].notna()
    assert result["split"][official].tolist() == rows["split"][official].tolist()


def test_draws_are_pinned_so_that_no_upgrade_moves_a_row():
    lots = draw(pd.Series(["ava/1", "café/照片 1.jpg"]), 0, "split")
    assert lots.tolist() == pytest.approx([0.032918534136, 0.327566284097], abs=1e-12)


def test_unsplit_rows_go_about_eight_to_one_to_one_and_the_seed_matters():
    first, second = split(table(20_000))[0], split(table(20_000), seed=1)[0]
    shares = first["split"].value_counts(normalize=True)
    assert shares[list(SPLITS)].tolist() == pytest.approx([0.8, 0.1, 0.1], abs=0.01)
    both = (first["split"] == "test") & (second["split"] == "test")
    assert both.mean() == pytest.approx(0.01, abs=0.003)


def test_the_test_side_wins_a_conflict_and_the_moves_are_counted():
    rows = table(4, split=["train", "valid", "test", "train"], sha256=["x", "x", "x", "y"])
    result, report = split(rows)
    assert result["split"].tolist() == ["test", "test", "test", "train"]
    assert report.moved == {"train to test": 1, "valid to test": 1}
    assert report.moved_official == 2
    assert "2 rows moved" in report.notes()[0]


def test_kept_official_splits_count_their_leaks_and_get_no_new_ones():
    rows = table(
        5, split=["train", "valid", "test", "train", None], sha256=["x", "x", "x", "y", "y"]
    )
    result, report = split(rows, keep_official=True, test=1, valid=0)
    assert result["split"].tolist() == ["train", "valid", "test", "train", "train"]
    assert report.leaks == 2
    assert "leak" in report.notes()[-1]


def test_grouping_by_a_column_keeps_the_shares():
    result, _ = split(table(10_000, theme=np.arange(10_000) // 10), group_by="theme")
    assert (result["split"] == "train").mean() == pytest.approx(0.8, abs=0.04)


def test_a_numeric_grouping_column_survives_a_source_without_it():
    rows = table(200, photographer=np.arange(200))
    alone, _ = split(rows, group_by="photographer")
    merged, _ = split(pd.concat([rows, table(5, "b")]), group_by="photographer")
    assert merged["split"][:200].tolist() == alone["split"].tolist()


def test_a_held_out_source_and_its_copies_are_the_test_set():
    others = table(200, sha256=["x"] + [None] * 199)
    rows = pd.concat([others, table(3, "b", split="train", sha256=["x", "y", "z"])])
    result, _ = split(rows, hold_out="b")
    assert result["id"][result["split"] == "test"].tolist() == ["a/0", "b/0", "b/1", "b/2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hold_out": "c"}, "the sources are: a"),
        ({"hold_out": "a"}, "nothing to train on"),
        ({"group_by": "theme"}, "no column 'theme'"),
    ],
)
def test_settings_that_do_not_fit_the_rows_are_refused(options, message):
    with pytest.raises(AmdaError, match=message):
        split(table(5), **options)


def test_shares_above_one_are_refused():
    with pytest.raises(ValidationError, match="more than 1"):
        SplitSettings(valid=0.6, test=0.6)


def test_unreadable_files_with_equal_bytes_are_not_one_photo():
    rows = table(3, sha256="e3b0", error="the file is empty")
    assert group_copies(rows, DuplicateSettings()).nunique() == 3


def test_dropping_keeps_one_readable_row_of_each_group():
    rows = table(4, photo_key=["x", "x", "x", "y"], error=["missing", None, None, None])
    assert spare_copies(split(rows)[0]).tolist() == [True, False, True, False]


def test_folds_are_balanced_grouped_and_free_of_row_order():
    rows = split(table(300, theme=np.arange(300) // 4, sha256=np.arange(300) % 290))[0]
    folds = assign_folds(rows, 5, group_by="theme")
    assert np.ptp(np.bincount(folds)) <= 4
    for column in ("theme", "group"):
        assert rows.assign(fold=folds).groupby(column)["fold"].nunique().max() == 1
    assert (assign_folds(rows[::-1], 5, group_by="theme")[::-1] == folds).all()
    assert (assign_folds(rows, 5, group_by="theme", seed=1) != folds).any()


def test_cross_validation_uses_the_folds_of_the_manifest():
    rows, _ = split(table(100), folds=4)
    assert assign_folds(rows, 4, seed=7).tolist() == rows["fold"].tolist()
    assert set(assign_folds(rows, 3)) == {0, 1, 2}


def test_more_folds_than_groups_is_refused():
    with pytest.raises(AmdaError, match="there are 2"):
        assign_folds(table(6, theme=list("xxxyyy")), 3, group_by="theme")


def test_the_even_test_set_flattens_a_bell_curve():
    scores = np.append(np.random.default_rng(0).normal(0.5, 0.1, 5000), np.nan)
    ids = np.arange(len(scores))
    chosen = evenly_distributed(scores, ids)
    counts, _ = np.histogram(scores[chosen], [0, 0.36, 0.453, 0.547, 0.64, 1])
    assert counts.min() > 300
    assert counts.max() < 1.2 * counts.min()
    assert not chosen[-1]
    assert (evenly_distributed(scores[::-1], ids[::-1])[::-1] == chosen).all()
    assert evenly_distributed([0.5] * 4).all()


def test_the_hash_names_the_set_of_ids():
    assert hash_of_ids(["a", "b"]) == hash_of_ids(["b", "a"]) != hash_of_ids(["ab"])
