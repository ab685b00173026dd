import numpy as np
import pytest
from scipy import stats

from amda_core.ranks import srocc, within_source_srocc
from amda_model import bootstrap
from amda_model.metrics import label_metrics, paired_difference


def noisy(count, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    rated = random.uniform(size=count).round(1)
    return rated, rated + random.normal(0, noise, count)


def test_a_case_worked_on_paper():
    metrics = label_metrics([0.2, 0.4, 0.7, 0.9], [0.3, 0.6, 0.8, 0.7])
    assert metrics["n"] == 4
    assert metrics["mse"] == pytest.approx((0.01 + 0.04 + 0.01 + 0.04) / 4)
    assert metrics["srocc"] == pytest.approx(1 - 6 * 2 / (4**3 - 4))
    assert metrics["accuracy"] == 0.75
    assert metrics["within_one"] == 0.5


def test_correlations_equal_scipys_with_ties():
    rated, predicted = noisy(200)
    metrics = label_metrics(rated, predicted)
    assert metrics["srocc"] == pytest.approx(stats.spearmanr(rated, predicted).statistic)
    assert metrics["srocc"] == pytest.approx(srocc(rated, predicted))
    assert metrics["plcc"] == pytest.approx(stats.pearsonr(rated, predicted).statistic)


def test_weights_stand_for_repeated_rows():
    rated, predicted = noisy(50)
    times = np.random.default_rng(1).integers(0, 4, 50)
    weights = times[None].astype(float)
    ranks = [bootstrap.Ranks(values).under(weights) for values in (rated, predicted)]
    repeated = stats.spearmanr(rated.repeat(times), predicted.repeat(times)).statistic
    assert bootstrap.correlation(*ranks, weights)[0] == pytest.approx(repeated)


def test_gaps_leave_out_ratings_near_the_middle():
    gaps = label_metrics([0.3, 0.4, 0.48, 0.53, 0.9], [0.2, 0.6, 0.6, 0.4, 0.8])["accuracy_by_gap"]
    assert list(gaps) == ["0", "0.1", "0.5", "1", "1.5", "2"]
    assert gaps["0"] == {"n": 5, "accuracy": 0.4}
    assert gaps["0.5"] == {"n": 4, "accuracy": 0.5}
    assert gaps["2"] == {"n": 3, "accuracy": pytest.approx(2 / 3)}


def test_the_interval_covers_the_true_value_as_often_as_it_says():
    truth = srocc(*noisy(200_000, noise=0.3))
    found = [label_metrics(*noisy(80, 0.3, seed))["srocc_interval"] for seed in range(1, 151)]
    assert 0.9 <= np.mean([low <= truth <= high for low, high in found]) <= 0.99


def test_copies_do_not_narrow_the_interval():
    rated, predicted = noisy(60)
    once = label_metrics(rated, predicted)
    thrice = label_metrics(rated.repeat(3), predicted.repeat(3), groups=np.arange(60).repeat(3))
    assert thrice["srocc_interval"] == pytest.approx(once["srocc_interval"])


@pytest.mark.parametrize(
    ("rated", "predicted"), [([0.3], [0.4]), ([0.3, 0.5], [0.4, 0.6]), ([0.1, 0.5, 0.7], [0.3] * 3)]
)
def test_an_undefined_correlation_is_none(rated, predicted):
    metrics = label_metrics(rated, predicted)
    assert metrics["srocc"] is metrics["plcc"] is metrics["srocc_interval"] is None
    assert metrics["mse"] > 0


def test_telling_sources_apart_earns_nothing_within_source():
    random = np.random.default_rng(0)
    offsets = np.repeat([0.3, 0.7], 500)
    rated, predicted = offsets + random.normal(0, 0.05, (2, 1000))
    assert srocc(rated, predicted) > 0.7
    assert abs(within_source_srocc(rated, predicted, offsets)) < 0.1


def test_a_paired_interval_sees_a_gain_that_separate_intervals_hide():
    rated, worse = noisy(150, noise=0.2)
    better = rated + 0.9 * (worse - rated)
    difference = paired_difference(rated, better, worse)
    assert difference["srocc_interval"][0] > 0
    assert difference["mse_interval"][1] < 0
    assert (
        label_metrics(rated, better)["srocc_interval"][0]
        < label_metrics(rated, worse)["srocc_interval"][1]
    )
