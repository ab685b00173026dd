import numpy as np
import pytest

from amda_core.ranks import srocc
from amda_model.backbones import B0
from amda_model.training import ridge
from amda_model.training.closed_form import ClosedForm
from amda_model.training.emphasis import emphasis
from amda_model.training.scaling import Scaling
from training.invented import examples_of, invented_rows


def problem(count, width):
    generator = np.random.default_rng(0)
    design = (generator.normal(size=(count, width)) / width**0.5).astype(np.float32)
    features = generator.normal(size=(count, 2))
    ratings = design @ generator.normal(size=width) + features[:, 0] + generator.normal(size=count)
    return design, features, ratings, generator


@pytest.mark.parametrize("width", [10, 100], ids=["more rows", "more columns"])
def test_held_out_predictions_equal_refitting_without_the_group(width, monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.5]))
    monkeypatch.setattr(ridge, "FEATURE_PENALTIES", {7.0: 0.0})
    design, features, ratings, generator = problem(40, width)
    groups, sources = generator.integers(25, size=40), np.arange(40) % 2
    weights = generator.uniform(0.5, 2, 40)
    weights /= weights.mean()
    fit = ridge.Ridge(design.__getitem__, np.arange(40), weights, groups).fit(
        ratings, features, sources
    )

    table = np.column_stack([design, features, np.eye(2)[sources]])
    penalties = np.diag([0.5] * width + [7, 7] + [ridge.OFFSET_PENALTY] * 2)

    def solved(rows):
        weighted = table[rows].T * weights[rows]
        return np.linalg.solve(weighted @ table[rows] + penalties, weighted @ ratings[rows])

    coefficients = np.concatenate([fit.weights, fit.feature_weights, fit.offsets])
    assert coefficients == pytest.approx(solved(slice(None)), abs=1e-3)
    refitted = [table[row] @ solved(groups != groups[row]) for row in range(40)]
    assert fit.held_out == pytest.approx(refitted, abs=1e-3)


def test_rows_past_the_exact_sample_get_errors_as_large_as_held_out_ones(monkeypatch):
    design, features, ratings, _ = problem(600, 300)

    def error():
        rows = np.arange(600)
        fit = ridge.Ridge(design.__getitem__, rows, np.ones(600), rows).fit(
            ratings, features, rows * 0
        )
        return np.std(ratings - fit.held_out)

    exact = error()
    monkeypatch.setattr(ridge, "EXACT_ROWS", 150)
    assert error() == pytest.approx(exact, rel=0.05)


def test_copies_do_not_make_noise_look_learnable():
    rows, vectors = invented_rows(100)
    rows["overall"] = np.random.default_rng(1).random(100)
    twice = np.tile(np.arange(100), 2)
    examples = examples_of(rows.iloc[twice].reset_index(drop=True), labels=["overall"])
    start = ClosedForm(examples, vectors[twice])
    assert srocc(start.linear.held_out[:, 0], examples.ratings[:, 0]) < 0.3


def test_a_scarce_label_leans_on_a_common_one():
    rows, vectors = invented_rows(400)
    rows["mood"] = rows["overall"].where(rows.index < 15)
    examples = examples_of(rows, labels=["overall", "mood"])
    start = ClosedForm(examples, vectors)
    truth = examples.ratings[:, 0]
    alone, blended = start.linear.held_out[:, 1], start.estimates @ start.blend[:, 1]
    assert srocc(blended, truth) > srocc(alone, truth) + 0.05


def test_the_depth_that_explains_the_ratings_gains_weight():
    rows, _ = invented_rows(400)
    vectors = np.random.default_rng(1).standard_normal((400, B0.width), np.float32)
    shallow = B0.depths[0]
    rows["overall"] = 0.5 + 0.02 * vectors[:, :shallow].sum(1)
    examples = examples_of(rows, labels=["overall"])
    factors = emphasis(examples, vectors[examples.positions].__getitem__, Scaling.of(vectors))
    assert (factors**2).sum() == pytest.approx(1, abs=1e-4)
    assert (factors[:shallow] ** 2).sum() > 10 * shallow / B0.width
