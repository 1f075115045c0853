import pickle

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support
from statsmodels.stats.proportion import proportion_confint

from assertion.papers.negex_repeats import merge_repeated_gold, merge_repeated_predictions
from assertion.stats import MISSING
from assertion.stats.accuracy import MEASURES, Evaluation
from assertion.stats.comparison import difference
from assertion.stats.weighted import WeightedEvaluation


def sample(seed, n=300):
    rng = np.random.default_rng(seed)
    gold = rng.integers(3, size=n)
    predicted = np.where(rng.random(n) < 0.7, gold, rng.integers(-1, 3, size=n))
    return gold, predicted, rng.integers(40, size=n)


@pytest.mark.parametrize("weighted", [False, True])
def test_scores_match_scikit_learn(weighted):
    gold, predicted, clusters = sample(1)
    scores, weights = Evaluation(gold, predicted, clusters, n_labels=3), None
    if weighted:
        scores = WeightedEvaluation(scores, clusters, np.arange(40) % 2, population=[20, 74])
        weights = np.where(clusters % 2, 3.7, 1)
    expected = precision_recall_fscore_support(gold, predicted, labels=[0, 1, 2], sample_weight=weights)
    for name, values in zip(["ppv", "sensitivity", "f1"], expected[:3], strict=True):
        assert [scores.measure(name, label).value for label in range(3)] == pytest.approx(values)
    assert scores.accuracy().value == pytest.approx(accuracy_score(gold, predicted, sample_weight=weights))
    assert (scores.confusion == confusion_matrix(gold, predicted, labels=[0, 1, 2, MISSING])[:3]).all()


def test_the_papers_counts_give_its_table_3():
    counts = [267, 49, 57, 231, 19, 612]
    gold, predicted, group = np.repeat([[1, 0, 1, 0, 1, 0], [1, 1, 0, 0, 0, 0], [1, 1, 1, 1, 2, 2]], counts, axis=1)
    scores = Evaluation(gold, predicted, np.arange(len(gold)), n_labels=3)
    table = [[part.measure(name, 1).value for name in MEASURES[:4]] for part in (*scores.by(group).values(), scores)]
    assert [[value and round(100 * value, 2) for value in row] for row in table] == [
        [82.41, 82.50, 84.49, 80.21],
        [0, 100, None, 96.99],
        [77.84, 94.51, 84.49, 91.73],
    ]


@pytest.mark.parametrize("hits", [0, 1, 17, 20])
def test_independent_mentions_get_wilsons_interval(hits):
    result = Evaluation([1] * 20, np.arange(20) < hits, range(20), n_labels=2).measure("sensitivity", 1)
    assert (result.low, result.high) == pytest.approx(proportion_confint(hits, 20, method="wilson"), abs=1e-8)


@pytest.mark.parametrize("hits", [30, 40])
def test_copies_within_a_cluster_do_not_narrow_the_interval(hits):
    rows = np.array([np.ones(40, dtype=int), np.arange(40) < hits, np.arange(40)])
    once, copied = (Evaluation(*np.tile(rows, times), n_labels=2).accuracy() for times in (1, 10))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_order_numbering_and_breakdowns_change_no_bit():
    gold, predicted, clusters = sample(2)
    order = np.random.default_rng(0).permutation(300)
    whole = Evaluation(gold, predicted, clusters, n_labels=3)
    moved = Evaluation(gold[order], predicted[order], 10**6 - 7 * clusters[order], n_labels=3)
    for name in MEASURES:
        assert whole.measure(name, 1) == moved.measure(name, 1)
        assert whole.by(np.arange(300) % 3)[2].measure(name, 1) == moved.where(order % 3 == 2).measure(name, 1)


def test_unlabelled_gold_is_not_scored_and_a_missing_prediction_is_a_miss():
    scores = Evaluation([MISSING, 1, 1, 0], [1, MISSING, 1, 0], range(4), n_labels=3)
    assert (scores.n, scores.missing, scores.counts(1)) == (3, 1, (1, 0, 1, 1))
    assert scores.measure("f1", 2).value is None
    assert scores.where([False] * 4).accuracy().reason == "no gold mention has this attribute"
    assert Evaluation([], [], [], n_labels=3).by([]) == {}
    assert pickle.loads(pickle.dumps(scores.accuracy())) == scores.accuracy()


def test_an_unpredicted_attribute_is_undefined_and_still_has_a_baseline():
    scores = Evaluation([1, 1, 1, 0], [MISSING] * 4, range(4), n_labels=2)
    assert "does not predict" in scores.measure("f1", 1).reason
    assert (scores.majority, scores.baseline().accuracy().value, scores.share(0).value) == (1, 0.75, 0.25)


def test_frequent_terms_are_ranked_by_errors():
    scores = Evaluation([1, 1, 1, 0, 1], [1, 1, 0, 1, 0], range(5), n_labels=2)
    assert list(scores.frequent_errors([3, 3, 8, 8, 9], 1, at_least=2).items()) == [
        (8, (0, 1, 1, 0)),
        (3, (2, 0, 0, 0)),
    ]


def test_a_term_repeated_in_a_sentence_is_treated_as_one():
    rows = [0, 1, 0, 1, 1, MISSING], [0, 0, 0, 1, 1, 1], [5, 5, 6, 5, 5, 5]
    assert merge_repeated_gold(*rows).tolist() == [2, 2, 0, 1, 1, MISSING]
    assert merge_repeated_predictions(*rows).tolist() == [1, 1, 0, 1, 1, MISSING]


def test_a_weighted_evaluation_keeps_its_weights_in_parts_baseline_and_differences():
    def weighted(predicted, population=(3, 200)):
        rows = Evaluation([1, 1, 1, 0, 1, 0], predicted, range(6), n_labels=2)
        return WeightedEvaluation(rows, [0, 1, 2, 3, MISSING, 4], [0, 0, 0, 1, 1], population=population)

    scores = weighted([1, 1, 0, 0, 1, 1])
    assert (scores.n, scores.share(1).value, scores.majority) == (5, pytest.approx(3 / 203), 0)
    assert scores.baseline().accuracy().value == pytest.approx(200 / 203)
    assert scores.by([0, 1, 1, 1, 1, 0])[0].accuracy().value == pytest.approx(1 / 101)
    assert scores.where([1, 0, 1, 1, 0, 0]).accuracy().value == pytest.approx(101 / 102)
    gap = difference(scores.accuracy(), weighted([1, 1, 1, 0, 1, 1]).accuracy())
    assert gap.low < gap.value == pytest.approx(-1 / 203)
    assert "no gold yet" in weighted([1] * 6, (3, 200, 5)).accuracy().reason
