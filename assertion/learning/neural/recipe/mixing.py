"""Fit the weights of the opinions, on notes that neither the screen nor the encoder was trained on."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from assertion.learning.gold import verdicts
from assertion.learning.neural.weighing import COLUMNS, OPINIONS, Mixing, Opinions, Weigher, normalized, one_hot
from assertion.records import Document
from assertion.stats.arrays import Floats

# An opinion has one weight for all the values of an attribute, so there are few to fit. The bias has one for each.
_ATTRIBUTE_OF_COLUMN = [number for number, own in enumerate(COLUMNS.values()) for _ in range(own.start, own.stop)]
_SHARED = (len(OPINIONS) - 1) * len(COLUMNS)
_PENALTY = 1.0
# Higher thresholds send more sentences to the slow encoder, and fix almost no more errors.
UNFITTED: Mixing = {"sure": {"status": 0.96, "temporality": 0.85, "experiencer": 0.95}, "read": {}, "unread": {}}


def gather(weigher: Weigher, documents: Sequence[Document]) -> tuple[Opinions, Floats]:
    """The opinions of all the documents' mentions, and their gold."""
    each = [weigher.opinions(document.text, verdicts(document, weigher.screen.rules)) for document in documents]
    scores, read, vectors = zip(*each, strict=True)
    gold = one_hot([mention for document in documents for mention in document.mentions or ()])
    return Opinions(np.concatenate(scores, axis=1), np.concatenate(read), np.concatenate(vectors)), gold


def fit_mixing(opinions: Opinions, gold: Floats) -> Mixing:
    read, unread = (_fit(opinions.scores[:, rows], gold[rows]) for rows in (opinions.read, ~opinions.read))
    return {**UNFITTED, "read": read, "unread": unread}


def wrong_mentions(scores: Floats, gold: Floats) -> int:
    """How many mentions have a highest score that differs from a label of their gold."""
    parts = [(scores[:, columns], gold[:, columns]) for columns in COLUMNS.values()]
    return int(np.any([labels.any(1) & (own.argmax(1) != labels.argmax(1)) for own, labels in parts], axis=0).sum())


def _fit(scores: Floats, gold: Floats) -> dict[str, list[float]]:
    """By least log loss, which is also what calibrates the confidence."""

    def weights(flat: Floats) -> Floats:
        return np.vstack([flat[:_SHARED].reshape(-1, len(COLUMNS))[:, _ATTRIBUTE_OF_COLUMN], flat[_SHARED:]])

    def loss(flat: Floats) -> float:
        logs = normalized((weights(flat)[:, None] * scores).sum(axis=0))
        return float(_PENALTY * flat @ flat / 2 - (gold * logs).sum())

    best = minimize(loss, np.zeros(_SHARED + len(_ATTRIBUTE_OF_COLUMN))).x
    return dict(zip(OPINIONS, weights(best).round(3).tolist(), strict=True))
