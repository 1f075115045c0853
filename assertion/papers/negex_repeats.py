"""The 2001 paper's handling of a term that occurs more than once in a sentence.

Both functions take one row for each mention: its status, and codes for its sentence and its term. Every occurrence
keeps its row and is scored, as in the paper.
"""

import numpy as np
from numpy.typing import ArrayLike

from assertion.records import ATTRIBUTES
from assertion.stats.arrays import MISSING, Bools, Ints, bound, codes, label_codes, renumber

STATUSES = ATTRIBUTES["status"]
ABSENT, AMBIGUOUS = STATUSES.index("absent"), STATUSES.index("ambiguous")


def merge_repeated_gold(status: ArrayLike, sentences: ArrayLike, terms: ArrayLike) -> Ints:
    """Occurrences whose labels differ all become ambiguous."""
    labels, seen = _statuses_seen(status, sentences, terms)
    return np.where((seen.sum(axis=1) > 1) & (labels != MISSING), AMBIGUOUS, labels)


def merge_repeated_predictions(status: ArrayLike, sentences: ArrayLike, terms: ArrayLike) -> Ints:
    """If any occurrence is absent, all are."""
    labels, seen = _statuses_seen(status, sentences, terms)
    return np.where(seen[:, ABSENT] & (labels != MISSING), ABSENT, labels)


def _statuses_seen(status: ArrayLike, sentences: ArrayLike, terms: ArrayLike) -> tuple[Ints, Bools]:
    """The labels, and for each mention the statuses that its term has in its sentence."""
    labels = label_codes(status, "status", len(STATUSES))
    term = codes(terms, "terms", like=labels)
    names, group = renumber(codes(sentences, "sentences", like=labels) * bound(term) + term)
    seen = np.zeros((len(names), len(STATUSES)), dtype=bool)
    seen[group[labels != MISSING], labels[labels != MISSING]] = True
    return labels, seen[group]
