import numpy as np
import pytest
from scipy.stats import binom
from sklearn import metrics

from assertion.stats.planning import expected_sample
from assertion.stats.stratified import RATIOS, StratifiedSample, confusion_cells
from tests.benchmarks.stratified_samples import SCENARIOS, simulate

TABLE, POPULATION = np.array([[41, 9, 0, 0], [3, 2, 4, 51], [0, 1, 2, 117]]), [310, 1450, 9240]
COUNTS = np.eye(4)[np.concatenate([np.repeat(range(4), row) for row in TABLE])]
STRATA = np.repeat(range(3), TABLE.sum(axis=1))
WEIGHTS = (POPULATION / TABLE.sum(axis=1))[STRATA]
# The estimate and standard error of samplics 0.6.1's TaylorEstimator for a ratio, with these strata, weights and fpc.
SAMPLICS = {
    "sensitivity": (0.5658449281219329, 0.12004700263547381),
    "specificity": (0.9826211546026437, 0.008131985012707761),
    "ppv": (0.6433212996389892, 0.11402087152980071),
    "npv": (0.9761091608025035, 0.011164724518658803),
    "f1": (0.6021009952082566, 0.08760375351974359),
    "prevalence": (0.0524878787878788, 0.011270130411162104),
}


@pytest.mark.parametrize("name", RATIOS)
def test_values_and_sampling_errors_are_those_of_survey_software(name):
    sample = StratifiedSample(COUNTS, STRATA, population=POPULATION)
    hits = COUNTS[:, RATIOS[name].hits].sum(axis=1) * (2 if name == "f1" else 1)
    counted = hits + COUNTS[:, RATIOS[name].misses].sum(axis=1)
    value = sample.measure(name).value
    error = sample.sampling_variance(hits - value * counted) ** 0.5 / (WEIGHTS @ counted)
    assert (value, error) == pytest.approx(SAMPLICS[name])


@pytest.mark.parametrize("seed", range(5))
def test_values_are_scikit_learns_weighted_ones_in_any_order(seed):
    random = np.random.default_rng(seed)
    gold, predicted, strata = random.integers(2, size=60), random.integers(2, size=60), random.integers(3, size=60)
    weights = (POPULATION / np.bincount(strata))[strata]
    sample = StratifiedSample(confusion_cells(gold, predicted), strata, population=POPULATION)
    backwards = StratifiedSample(confusion_cells(gold, predicted)[::-1], strata[::-1], population=POPULATION)
    ppv, sensitivity, f1, _ = metrics.precision_recall_fscore_support(gold, predicted, sample_weight=weights)
    expected = [sensitivity[1], sensitivity[0], ppv[1], ppv[0], f1[1], np.average(gold, weights=weights)]
    assert [sample.measure(name).value for name in RATIOS] == pytest.approx(expected)
    assert [str(backwards.measure(name)) for name in RATIOS] == [str(sample.measure(name)) for name in RATIOS]


@pytest.mark.parametrize("found", [0, 1, 17, 30])
def test_a_corpus_that_is_rated_whole_gets_the_mid_p_binomial_interval(found):
    counts = confusion_cells([True] * 30, np.arange(30) < found)
    estimate = StratifiedSample(counts, np.arange(30) % 2, population=[15, 15]).measure("sensitivity")
    below = [binom.cdf(found, 30, bound) - binom.pmf(found, 30, bound) / 2 for bound in (estimate.low, estimate.high)]
    assert below == pytest.approx([0.975 if found else 0.5, 0.025 if found < 30 else 0.5], abs=1e-6)


def test_a_miss_that_could_hide_in_a_large_stratum_widens_sensitivity_but_not_the_strata_systems_ppv():
    def sample(**options):
        cells = np.eye(4)[[0, 1, 3]]
        return StratifiedSample(cells, [0, 0, 1], population=[200, 20_000], copies=[90, 10, 100], **options)

    assert sample().measure("sensitivity").value == 1
    assert sample().measure("sensitivity").low < 0.3
    assert sample().measure("ppv").low < 0.5 < 0.8 < sample(calls=[True, False]).measure("ppv").low


def test_what_cannot_be_estimated_says_why():
    assert "no gold yet" in StratifiedSample([[1, 0, 0, 0]], [0], population=[5, 5]).measure("ppv").reason
    negative = StratifiedSample([[0, 0, 0, 1]], [0], population=[5, 0])
    assert "nothing in the sample is positive" in negative.measure("sensitivity").reason
    assert negative.measure("prevalence").high > 0.9
    with pytest.raises(ValueError, match="more units in the sample"):
        StratifiedSample(COUNTS, STRATA, population=[1, 1, 1])


@pytest.mark.parametrize("title", ["2%, by result, 100+100+200", "2%, by result, scored by note"])
def test_at_two_percent_the_estimates_are_near_the_truth_and_the_intervals_cover_it(title):
    results = simulate(SCENARIOS[title], trials=250)
    for truth, bias, _, covered, _ in results.values():
        assert abs(bias) < 0.04 * truth
        assert covered >= 0.92
    assert results["prevalence"][2] > 0.1  # which is how far off it is without weights


def test_the_expected_sample_has_the_assumed_accuracy_and_narrows_with_size():
    small, large = (expected_sample([400, 2000, 17_600], [100, 100, size]) for size in (200, 2000))
    assert [small.measure(name).value for name in ("sensitivity", "ppv", "prevalence")] == pytest.approx(
        [0.8, 0.8, 0.02]
    )
    assert large.measure("sensitivity").low > small.measure("sensitivity").low + 0.1
