"""Each loss against a case worked on paper."""

from math import log

import numpy as np
import pytest

from amda_model.framework import ms
from amda_model.training import losses
from amda_model.training.layers import tensor


def value(loss, *arrays):
    return loss(*(tensor(np.array(array)) for array in arrays)).item()


def test_squared_error_weighs_ratings_and_skips_masked_ones():
    predicted, rated = [[0.5, 0.9], [0.2, 0.4]], [[0.7, 0.0], [0.1, 0.4]]
    loss = value(losses.squared_error, predicted, rated, [[1, 0], [3, 1]])
    assert loss == pytest.approx((0.04 + 3 * 0.01 + 0) / 5)


def test_a_batch_without_ratings_costs_nothing():
    assert value(losses.squared_error, [[0.5]], [[0.0]], [[0]]) == 0


def test_class_loss_is_cross_entropy():
    logits = np.log([[1, 3], [1, 1], [9, 1]])
    loss = value(losses.class_loss, logits, [[0, 1], [1, 0], [0, 1]], [[1], [1], [0]])
    assert loss == pytest.approx(-(log(3 / 4) + log(1 / 2)) / 2, rel=1e-5)


def test_soft_loss_is_the_teachers_entropy_relative_to_the_student():
    student, teacher = np.log([[1, 1]]), np.log([[1, 3]])
    loss = value(losses.soft_loss, student, teacher, [[1]])
    assert loss == pytest.approx(0.25 * log(0.25 / 0.5) + 0.75 * log(0.75 / 0.5), rel=1e-5)


def test_only_the_student_learns_from_the_soft_loss():
    inputs = (tensor(np.array(a)) for a in (np.log([[1, 1]]), np.log([[1, 3]]), [[1]]))
    student, teacher = ms.grad(losses.soft_loss, (0, 1))(*inputs)
    assert student.asnumpy() == pytest.approx(np.array([[0.25, -0.25]]), rel=1e-5)
    assert not teacher.asnumpy().any()


def test_ranking_loss_counts_only_pairs_from_one_source():
    # The first pair's scores say 3:1 and its ratings 1:4. The third photo is from elsewhere.
    predicted = np.log([[3], [1], [50]]) * losses.RANK_TEMPERATURE
    rated = np.log([[1], [4], [0.1]]) * losses.RANK_TEMPERATURE
    same_source = [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    loss = value(losses.ranking_loss, predicted, rated, [[1], [1], [1]], same_source)
    assert loss == pytest.approx(-(0.2 * log(0.75) + 0.8 * log(0.25)), rel=1e-5)
