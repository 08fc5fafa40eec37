import pytest
from scipy import stats

from kibitz.ratings.means import Mean

AMOUNTS = [0.31, 0.12, 0.55, 0.4, 0.27]


def of(amounts, count=1):
    mean = Mean()
    for amount in amounts:
        mean.add(amount * count, count)
    return mean


@pytest.mark.parametrize("count", [1, 7])
def test_the_interval_is_students_and_copies_within_a_cluster_do_not_narrow_it(count):
    expected = stats.ttest_1samp(AMOUNTS, 0).confidence_interval()
    assert of(AMOUNTS, count).interval() == pytest.approx(expected)


def test_one_cluster_says_nothing_and_separates_nobody():
    assert of([0.9], 20).interval() == (0, 1)
    assert of([0.9], 20).less(of(AMOUNTS))["low"] < 0
