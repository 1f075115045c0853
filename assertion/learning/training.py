"""Train a model. It may change an attribute's labels only if cross-validation shows a gain."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from threadpoolctl import threadpool_limits

from assertion.errors import InputError
from assertion.learning.digests import digests_of, without_digests
from assertion.learning.evidence import BUCKETS, WORD_BUCKETS
from assertion.learning.examples import READING_STEPS, Base, Examples, examples_for, own_emphasis, read_mentions
from assertion.learning.gold import Progress, Steps, deal_folds, labelled, shortfall
from assertion.learning.model import UNITS, Model, decide
from assertion.learning.neural import NEURAL, adapted
from assertion.learning.neural.engine import Neural
from assertion.learning.regression import calibrate, fit
from assertion.learning.storage import Head
from assertion.records import ATTRIBUTES, Document
from assertion.rules import DEFAULT_ALGORITHM, RuleSet
from assertion.stats.accuracy import Evaluation
from assertion.stats.arrays import Bools, Floats, Ints

FOLDS = 5
LEAST_MENTIONS = 30
PENALTY, OWN_PENALTY = 2.0, 0.25  # less for a study's own attribute, which has no algorithm's label to stay close to
WORD_WEIGHT = 0.5  # single words are many and each is seen seldom, so they are trusted less than general clues
LEAST_GROUPS_PER_CLUE = 2  # for privacy: a clue found in only one patient's notes never enters a model
LEAST_GAIN = 1.0  # in standard errors
MOST_VALUES = 20  # of an attribute of the study's own
DIRECTIONS = 96  # the encoder's vectors are reduced to this many principal components


def check_training(
    documents: Iterable[Document],
    *,
    group_by: str = "patient",
    algorithm: str = DEFAULT_ALGORITHM,
    rules: RuleSet | None = None,
) -> None:
    """Raise the InputError that `train` would for too little gold, without training."""
    _lacks(labelled(documents), group_by, _base(algorithm, rules))


def _base(algorithm: str, rules: RuleSet | None) -> Base:
    return rules or (Neural.builtin() if algorithm == NEURAL else RuleSet.builtin(algorithm))


def _lacks(documents: list[Document], group_by: str, base: Base) -> dict[str, str | None]:
    """For each attribute, what it would take to learn it. Only on `neural` are a study's own attributes learned."""
    own = (
        {name for d in documents for m in d.mentions or () for name in m.own or ()} if isinstance(base, Neural) else ()
    )
    lacks, counts = {}, {}
    for attribute in (*base.attributes, *sorted(own)):
        found = [(d.group(group_by), value) for d in documents for m in d.mentions or () if (value := m.get(attribute))]
        counts[attribute] = len(found)
        lacks[attribute] = shortfall(
            (len(found), LEAST_MENTIONS, f"mentions labelled for {attribute}"),
            (len({group for group, _ in found}), FOLDS, f"patients or documents labelled for {attribute}"),
        )
        if attribute in own and not 2 <= (used := len({value for _, value in found})) <= MOST_VALUES:
            lacks[attribute] = f"2 to {MOST_VALUES} values of {attribute} in the gold (it has {used})"
    if all(lacks.values()):
        nearest = max(counts, key=counts.__getitem__)
        raise InputError(f"There is too little gold. Training takes {lacks[nearest]}.")
    return lacks


def train(
    documents: Iterable[Document],
    *,
    group_by: str = "patient",
    algorithm: str = DEFAULT_ALGORITHM,
    rules: RuleSet | None = None,
    progress: Progress | None = None,
    seed: int = 0,
) -> Model:
    """Learn from gold documents to correct `algorithm`, or `rules` in its place. The same gold gives the same model."""
    base = _base(algorithm, rules)
    documents = labelled(documents)
    lacks = _lacks(documents, group_by, base)
    learnable = [attribute for attribute, lack in lacks.items() if not lack]
    steps = Steps(progress, READING_STEPS + len(learnable) * (FOLDS + 1))
    heads, blocks = [], []
    reports: dict[str, dict[str, Any]] = {
        attribute: {"learned": False, "reason": f"{_left(attribute, base)}: it takes {lack}."}
        for attribute, lack in lacks.items()
    }
    with threadpool_limits(1):  # the arrays are too small for more threads to help
        mentions = read_mentions(documents, group_by, base, steps)
        buckets, columns = np.unique(mentions.clues.indices, return_inverse=True)
        trust = np.where(buckets < WORD_BUCKETS, WORD_WEIGHT, 1.0)
        clues = csr_array((trust[columns], columns, mentions.clues.indptr), shape=(len(mentions.gold), len(buckets)))
        directions = np.linalg.eigh(mentions.vectors.T @ mentions.vectors).eigenvectors[:, -DIRECTIONS:]
        features = csr_array(hstack([clues, csr_array(mentions.vectors @ directions)], format="csr"))
        emphasis = np.append(own_emphasis(documents, buckets.astype(np.int64)), np.ones(directions.shape[1]))
        for attribute in learnable:
            examples = examples_for(attribute, mentions, features, emphasis, base)
            head, reports[attribute] = _validate(examples, base, seed, steps)
            if head.overrules or attribute in ATTRIBUTES:
                fitted = _fit(examples, np.ones(len(examples.gold), dtype=bool))
                heads.append(head)
                blocks.append(np.vstack([fitted[: len(buckets)] * trust[:, None], directions @ fitted[len(buckets) :]]))
            steps.advance()
    if not heads:
        raise InputError(f"Nothing was learned. {learnable[0]}: {reports[learnable[0]]['reason']}")
    table = (np.hstack(blocks) * UNITS).round().clip(-32_000, 32_000).astype(np.int16)
    places, used = np.append(buckets, BUCKETS + np.arange(len(directions))), table.any(axis=1)
    weights = dict(zip(places[used].tolist(), map(tuple, table[used].tolist()), strict=True))
    report = {
        "mentions": len(mentions.gold),
        "groups": len(set(mentions.groups)),
        "folds": FOLDS,
        "attributes": reports,
    }
    digests = digests_of(document.text for document in documents) | without_digests(base.rules.source)[1]
    kind = Model if isinstance(base, RuleSet) else adapted.AdaptedModel
    return kind(base.rules, tuple(heads), weights, report, digests)


def _left(attribute: str, base: Base) -> str:
    if attribute not in base.attributes:
        return "Left unlabelled"
    return "Left to the rules" if isinstance(base, RuleSet) else "Left to neural"


def _fit(examples: Examples, chosen: Bools) -> Floats:
    rows = np.flatnonzero(chosen)
    features = examples.features[rows]
    membership = csr_array((np.ones(len(rows)), (examples.groups[rows], np.arange(len(rows)))))
    shared = np.flatnonzero(np.bincount((membership @ features).indices) >= LEAST_GROUPS_PER_CLUE)
    weights = np.zeros((features.shape[1], len(examples.values)))
    features, gold, start = features[:, shared], examples.gold[rows], examples.start[rows]
    if examples.emphasis is None:
        weights[shared] = fit(features, gold, start, PENALTY)
    else:
        scale = examples.emphasis[shared] + _association(features, np.eye(len(examples.values))[gold])
        weights[shared] = fit(csr_array(features * scale), gold, start, OWN_PENALTY) * scale[:, None]
    return weights


def _association(features: "csr_array[np.float64]", truth: Floats) -> Floats:
    """How much more often than by chance each feature goes with some value, as a squared logarithm.

    It scales the features for a study's own attribute, so that the few words that decide it outweigh the rest.
    """
    seen = np.asarray(features.astype(bool).T @ truth)
    expected = seen.sum(axis=1, keepdims=True) * truth.mean(axis=0)
    ratios: Floats = np.log((seen + 1) / (expected + 1)).max(axis=1)
    return np.square(ratios)


def _decisions(scores: Floats, verdict: Ints, overrules: bool) -> tuple[Ints, Floats]:
    labels, odds = zip(*map(decide, scores.tolist(), verdict.tolist(), [overrules] * len(scores)), strict=True)
    return np.array(labels), np.array(odds)


def _validate(examples: Examples, base: Base, seed: int, steps: Steps) -> tuple[Head, dict[str, Any]]:
    """Decide from held-out folds whether the model may overrule its base, and calibrate it on those folds."""
    attribute, values, features, gold, start, groups, _ = examples
    verdict, scores = start.argmax(axis=1), start.copy()
    folds = np.array(deal_folds(list(map(str, groups)), (gold != verdict).tolist(), FOLDS, seed))
    for fold in range(FOLDS):
        scores[folds == fold] += np.asarray(features[np.flatnonzero(folds == fold)] @ _fit(examples, folds != fold))
        steps.advance()

    labels, _ = _decisions(scores, verdict, overrules=True)
    gains = (labels == gold).astype(int) - (verdict == gold)
    by_group = np.bincount(groups, gains)
    # Errors in one patient's notes are correlated, so the gain's standard error is taken over patients.
    overrules = bool(by_group.sum() > LEAST_GAIN * np.sqrt(np.square(by_group).sum()))
    kept, odds = _decisions(scores, verdict, overrules)
    head = Head(attribute, overrules, *calibrate(odds, (kept == gold).astype(np.int64)), values)

    fixed, broken = int((gains > 0).sum()), int((gains < 0).sum())
    outcome = "Learned" if overrules else f"{_left(attribute, base)}, since the gain was not clear"
    errors = "the rules' errors" if isinstance(base, RuleSet) else "neural's errors"
    if attribute not in base.attributes:
        errors = f"the errors of always saying {values[0]},"
    tally = f"the model fixed {fixed:,} of {errors} and made {broken:,} of its own"
    return head, {
        "learned": overrules,
        "reason": f"{outcome}: in cross-validation {tally}.",
        "n": len(gold),
        "fixed": fixed,
        "broken": broken,
        "rules": _scores(examples, verdict),
        "model": _scores(examples, labels),
    }


def _scores(examples: Examples, predicted: Ints) -> dict[str, Any]:
    values = examples.values
    evaluation = Evaluation(examples.gold, predicted, examples.groups, n_labels=len(values))
    return {
        "errors": int((predicted != examples.gold).sum()),
        "accuracy": evaluation.accuracy().to_json(),
        "f1": {value: evaluation.measure("f1", code).to_json() for code, value in enumerate(values)},
    }
