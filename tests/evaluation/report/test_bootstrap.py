import numpy as np
import pytest
from scipy import stats

from planmend.evaluation.report import bootstrap

VALUES = np.random.default_rng(0).gamma(2, 3, 150)
SEEDS = np.arange(len(VALUES))


def mean(values, seeds):
    return bootstrap.ratios(values[:, None], np.ones((len(values), 1)), seeds)[0]


@pytest.mark.parametrize(("ours", "statistic"), [(mean, np.mean), (bootstrap.median, np.median)])
def test_the_interval_agrees_with_scipys(ours, statistic):
    rng = np.random.default_rng(1)
    low, high = stats.bootstrap(
        [VALUES], statistic, method="percentile", random_state=rng
    ).confidence_interval
    estimate = ours(VALUES, SEEDS)
    assert estimate.value == pytest.approx(statistic(VALUES))
    assert (estimate.low, estimate.high) == pytest.approx((low, high), abs=0.1 * (high - low))


@pytest.mark.parametrize("count", [20, 150])
@pytest.mark.parametrize("ours", [mean, bootstrap.median])
def test_more_trials_of_the_same_seeds_do_not_narrow_it(ours, count):
    values, seeds = VALUES[:count], SEEDS[:count]
    once, tenfold = ours(values, seeds), ours(np.tile(values, 10), np.tile(seeds, 10))
    assert once.low < once.value < once.high
    assert tenfold[:3] == pytest.approx(once[:3])


def test_one_seed_gives_no_interval_and_no_measurement_no_figure():
    tops, bottoms = np.array([[4.0, 0], [0, 0]]), np.array([[2.0, 0], [0, 0]])
    assert bootstrap.ratios(tops, bottoms, np.arange(2)) == [bootstrap.Estimate(2, trials=1), None]
