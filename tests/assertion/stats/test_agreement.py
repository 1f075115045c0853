from itertools import combinations

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats import inter_rater

from assertion.stats import MISSING
from assertion.stats.agreement import COEFFICIENTS, Agreement
from tests.benchmarks import many_raters
from tests.benchmarks.rare_labels import Design, behaviour


def agreement(grid, clusters=None):
    """`grid` has a row for each mention and a column for each rater."""
    grid = np.array(grid)
    mention, rater = np.indices(grid.shape).reshape(2, -1)
    return Agreement(mention, rater, grid.ravel(), mention if clusters is None else clusters[mention], n_labels=3)


def ratings(raters, gaps=0.0, n=200):
    rng = np.random.default_rng(raters)
    truth = rng.choice(3, (n, 1), p=[0.6, 0.3, 0.1])
    grid = np.where(rng.random((n, raters)) < 0.8, truth, rng.integers(3, size=(n, raters)))
    return np.where(rng.random(grid.shape) < gaps, MISSING, grid)


@pytest.mark.parametrize("label", [None, 1])
def test_cohen_and_alpha_match_other_libraries_despite_gaps(label):
    grid = ratings(4, gaps=0.3)
    ours, seen = agreement(grid), grid if label is None else grid == label
    shared = {pair: seen[(grid[:, pair] >= 0).all(axis=1)][:, pair].T for pair in combinations(range(4), 2)}
    kappas = {pair: cohen_kappa_score(*both) for pair, both in shared.items()}
    assert {pair: kappa.value for pair, kappa in ours.pairs(label).items()} == pytest.approx(kappas)
    mean = np.average(list(kappas.values()), weights=[both.size for both in shared.values()])
    assert ours.coefficient("cohen_kappa", label).value == pytest.approx(mean)
    alpha = krippendorff.alpha(np.where(grid < 0, np.nan, seen).T, level_of_measurement="nominal")
    assert ours.coefficient("krippendorff_alpha", label).value == pytest.approx(alpha)


def test_fleiss_matches_statsmodels():
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings(4))[0])
    assert agreement(ratings(4)).coefficient("fleiss_kappa").value == pytest.approx(expected)


@pytest.mark.parametrize("name", ["cohen_kappa", "fleiss_kappa", "krippendorff_alpha"])
def test_a_large_samples_interval_matches_statsmodels(name):
    grid = ratings(2, n=5000)
    table = confusion_matrix(*grid.T)
    theirs, ours = inter_rater.cohens_kappa(table), agreement(grid).coefficient(name)
    assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=5e-4)
    assert (agreement(grid).pair_confusions()[0, 1] == table).all()
    assert np.triu(agreement(grid).confusion).sum() == 5000


def test_ac1_stays_high_where_a_rare_label_sinks_kappa():
    raters = agreement(np.repeat([[0, 0], [0, 1], [1, 0]], [118, 5, 2], axis=0))
    chance = 2 * (7 / 250) * (243 / 250)
    assert raters.coefficient("gwet_ac1", 1).value == pytest.approx((118 / 125 - chance) / (1 - chance))
    assert raters.coefficient("cohen_kappa").value < 0


@pytest.mark.parametrize("name", ["cohen_kappa", "fleiss_kappa", "krippendorff_alpha"])
def test_a_rare_labels_interval_depends_on_how_its_own_mentions_cluster(name):
    def interval(disputed):
        grid = np.zeros((420, 2), dtype=int)
        grid[disputed, np.arange(7) % 2] = 1
        estimate = agreement(grid, np.arange(420) // 35).coefficient(name)
        return estimate.low, estimate.high

    (low, high), (_, high_if_bunched) = interval(np.arange(7) * 35), interval(np.arange(7))
    assert -0.05 < low < 0 < 0.4 < high < 0.6 < 0.8 < high_if_bunched


@pytest.mark.parametrize("design", [Design(20, 0.005, 0.5, 0.005, 0.02), Design(100, 0.01, 0.1, 0.002, 0.2)])
def test_a_rare_labels_interval_holds_the_truth_without_being_vacuous(design):
    held, width, _ = behaviour(design, 500)
    assert held > 0.93
    assert width < 0.8


def test_undefined_coefficients_say_why():
    assert "same answer" in agreement([[0, 0]] * 5).coefficient("cohen_kappa").reason
    assert "same answer" in agreement([[0, 0, 0]] * 5).coefficient("krippendorff_alpha").reason
    alone = agreement([[0, MISSING]])
    assert "two raters" in alone.coefficient("gwet_ac1").reason
    assert (alone.pairs(), alone.by([0, 0]), alone.most_disputed([0, 0]), alone.confusion.sum()) == ({}, {}, {}, 0)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.integers(-1, 2), min_size=4, max_size=4), min_size=1, max_size=25), st.integers(1, 9))
def test_intervals_have_width_and_ignore_order_and_names(grid, groups):
    clusters = np.arange(len(grid)) % groups
    one, other = agreement(grid, clusters), agreement(np.array(grid)[::-1, [3, 1, 0, 2]], 99 - clusters[::-1])
    assert set(one.pairs().values()) == set(other.pairs().values())
    for name in COEFFICIENTS:
        result = one.coefficient(name)
        assert result == other.coefficient(name)
        assert result.reason or (result.low <= result.value <= result.high and result.high - result.low > 0.01)


def test_a_breakdown_equals_its_parts():
    raters = agreement(ratings(3, gaps=0.2), np.arange(200) // 7)
    week = raters.mentions % 4
    for name in COEFFICIENTS:
        assert raters.by(week)[2].coefficient(name) == raters.where(week == 2).coefficient(name)
    assert raters.by(week)[2].pairs() == raters.where(week == 2).pairs()


def test_the_most_disputed_terms_come_first():
    terms = agreement([[0, 1], [0, 0], [1, 2], [0, 1], [0, 0]]).most_disputed(np.repeat([4, 4, 7, 7, 9], 2))
    assert [(term, part.disputed, part.n) for term, part in terms.items()] == [(7, 2, 2), (4, 1, 2)]


def test_a_raters_second_label_on_a_mention_is_refused():
    with pytest.raises(ValueError, match="twice"):
        Agreement([0, 0], [1, 1], [0, 1], [0, 0], n_labels=2).coefficient("observed")


def test_kappas_interval_holds_the_truth_where_each_pair_of_raters_shares_few_mentions():
    bias, held = many_raters.behaviour(many_raters.Design(50, 8, 0.1), 40)["cohen_kappa"]
    assert (bias < -0.03, held >= 0.9) == (True, True)
