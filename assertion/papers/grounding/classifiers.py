"""The 2012 paper's classifiers. Each learns from features and labels of 0 or 1, and returns its predicting function."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import SVC

from assertion.stats.arrays import Floats, Ints

Predict = Callable[[Floats], Ints]

NEIGHBOURS = 5
TREES = 50
_BLOCK = 500  # rows whose distances are held at once


def _distinct(features: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The distinct rows, and how often each has each label. Most features are flags, so few rows are distinct."""
    rows, which = np.unique(features, axis=0, return_inverse=True)
    return rows, np.bincount(which * 2 + labels, minlength=2 * len(rows)).reshape(-1, 2)


def _ranges(features: Floats) -> Floats:
    ranges = np.ptp(features, axis=0)
    return np.where(ranges > 0, ranges, 1.0)


def majority(features: Floats, labels: Ints, seed: int) -> Predict:
    return lambda new: np.full(len(new), np.bincount(labels).argmax())


def naive_bayes(features: Floats, labels: Ints, seed: int) -> Predict:
    """Categorical, since no feature is near normal. The bins are negative, zero, and tertiles of the positives."""
    edges = [[-1e-9, 0, *(np.quantile(c[c > 0], [1 / 3, 2 / 3]) if (c > 0).any() else [])] for c in features.T]

    def categories(rows: Floats) -> Ints:
        return np.column_stack([np.searchsorted(cuts, column) for cuts, column in zip(edges, rows.T, strict=True)])

    model = CategoricalNB(min_categories=5).fit(categories(features), labels)
    return lambda new: np.asarray(model.predict(categories(new)))


def nearest_neighbours(features: Floats, labels: Ints, seed: int) -> Predict:
    """All rows as near as the fifth get a vote. scikit-learn would pick five of hundreds of equal rows by position."""
    ranges = _ranges(features)
    rows, votes = _distinct(features / ranges, labels)

    def vote(block: Floats) -> Ints:
        distances = cdist(block / ranges, rows).round(9)
        nearest = np.argpartition(distances, np.arange(min(NEIGHBOURS, len(rows))), axis=1)[:, :NEIGHBOURS]
        enough = votes.sum(axis=1)[nearest].cumsum(axis=1) >= min(NEIGHBOURS, len(labels))
        block_rows = np.arange(len(block))
        radius = distances[block_rows, nearest[block_rows, enough.argmax(axis=1)]]
        return np.asarray(((distances <= radius[:, None]) @ votes.astype(float)).argmax(axis=1))

    return lambda new: np.concatenate([vote(new[start : start + _BLOCK]) for start in range(0, len(new), _BLOCK)])


def random_forest(features: Floats, labels: Ints, seed: int) -> Predict:
    model = RandomForestClassifier(TREES, random_state=seed).fit(features, labels)
    return lambda new: np.asarray(model.predict(new))


def polynomial_svm(features: Floats, labels: Ints, seed: int) -> Predict:
    """Of degree 2. A repeated row is given once with its count as its weight, which has the same solution."""
    ranges = _ranges(features)
    rows, counts = _distinct(features / ranges, labels)
    row, label = np.nonzero(counts)
    model = SVC(kernel="poly", degree=2, gamma=1.0, coef0=1.0).fit(rows[row], label, sample_weight=counts[row, label])
    return lambda new: np.asarray(model.predict(new / ranges))


CLASSIFIERS: dict[str, Callable[[Floats, Ints, int], Predict]] = {
    "random_forest": random_forest,
    "knn": nearest_neighbours,
    "naive_bayes": naive_bayes,
    "svm": polynomial_svm,
    "majority": majority,
}
