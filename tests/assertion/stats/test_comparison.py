import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep

from assertion.papers.grounding.t_test import corrected_t_test
from assertion.stats.accuracy import Evaluation
from assertion.stats.comparison import difference, paired_test
from assertion.stats.means import mean
from assertion.stats.planning import expected_margins
from tests.benchmarks.coverage import DESIGNS, coverage


def algorithms(counts, size=1):
    """Two algorithms, from how often both are right, only the first, only the second, and neither."""
    answers = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], counts, axis=1)
    return [Evaluation(np.ones_like(side), side, np.arange(len(side)) // size, n_labels=2) for side in answers]


@pytest.mark.parametrize("counts", [(50, 12, 4, 5), (9, 3, 3, 1), (9, 0, 0, 1), (10, 3100, 2950, 5)])
def test_without_clusters_the_paired_test_is_mcnemars(counts):
    result = paired_test(*algorithms(counts))
    assert result.p_value == pytest.approx(mcnemar(np.reshape(counts, (2, 2))).pvalue, rel=1e-3)
    assert (len(result.only_first), len(result.only_second)) == counts[1:3]


def test_a_lead_in_two_clusters_proves_nothing():
    assert paired_test(*algorithms((100, 20, 0, 0), size=10)).p_value == 0.5


def test_separate_subsets_get_newcombes_interval():
    scores, _ = algorithms((56, 0, 0, 24))
    parts = scores.by(np.repeat([0, 1, 0, 1], [36, 20, 4, 20]))
    result = difference(parts[0].accuracy(), parts[1].accuracy())
    assert (result.low, result.high) == pytest.approx(confint_proportions_2indep(36, 40, 20, 40, method="newcomb"))
    assert result.sign == 1


@pytest.mark.parametrize("counts", [(20, 0, 0, 0), (10, 0, 0, 10)])
def test_identical_algorithms_might_still_differ(counts):
    result = difference(*(side.accuracy() for side in algorithms(counts)))
    assert (result.value, result.sign) == (0, 0)
    assert result.high == pytest.approx(-result.low)
    assert result.high > 0.05


def test_a_mean_has_a_t_interval_on_the_log_scale():
    seconds = [4.0, 9.5, 3.0, 7.25, 12.0]
    result = mean(seconds, range(5))
    assert np.log(result.high / result.value) == pytest.approx(stats.t.ppf(0.975, 4) * stats.sem(seconds) / 7.15)
    assert mean(seconds, [0] * 5).low is None
    assert mean([], []).value is None


def test_overlapping_folds_shrink_the_t_statistic():
    first, second = np.random.default_rng(0).random((2, 10)).tolist()
    t = stats.ttest_rel(first, second).statistic / np.sqrt(1 + 10 / 9)
    assert corrected_t_test(first, second)[1:] == pytest.approx((t, 2 * stats.t.sf(abs(t), 9)))
    assert corrected_t_test(first, first).p_value is None


def test_planned_margins_match_the_interval_that_the_sample_gets():
    planned = expected_margins(1000, 0, mentions_per_item=1)
    got = algorithms((200, 0, 0, 50))[0].measure("sensitivity", 1)
    assert planned.sensitivity == pytest.approx((got.high - got.low) / 2)
    assert planned.kappa is None
    assert expected_margins(1000, 0.1).kappa > expected_margins(1000, 0.5).kappa


def test_intervals_hold_the_truth_in_tightly_clustered_studies():
    shares = coverage(DESIGNS["Tight"], 120, truth_mentions=200_000)
    assert min(shares.values()) > 0.86
    assert 0.93 < np.mean(list(shares.values())) < 0.98
