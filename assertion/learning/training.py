"""Train our own model, and keep of it only what cross-validation bears out."""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from assertion.errors import InputError
from assertion.learning.evidence import BUCKETS, WORD_BUCKETS, Evidence
from assertion.learning.gold import Progress, Steps, deal_folds, labelled, shortfall, verdicts
from assertion.learning.model import HEAD_START, UNITS, Model, decide
from assertion.learning.regression import calibrate, fit
from assertion.learning.storage import Head
from assertion.records import ATTRIBUTES, Document
from assertion.rules import DEFAULT_ALGORITHM, RuleSet
from assertion.schema import STANDARD
from assertion.scoring import MentionRows
from assertion.stats import MISSING
from assertion.stats.accuracy import Evaluation
from assertion.stats.arrays import Bools, Floats, Ints

FOLDS = 5
LEAST_MENTIONS = 30
PENALTY = 2.0
WORD_WEIGHT = 0.5  # single words are many and each is seen seldom, so they are trusted less than general clues
LEAST_GROUPS_PER_CLUE = 2  # what only one patient's notes hold, such as a name, never enters a model
LEAST_GAIN = 1.0  # in standard errors
_READING_STEPS = 10


class _Examples(NamedTuple):
    """One attribute's mentions."""

    features: "csr_array[np.float64]"
    gold: Ints
    verdict: Ints
    groups: Ints


def check_training(documents: Iterable[Document], *, group_by: str = "patient", rules: RuleSet | None = None) -> None:
    """Raise the InputError that `train` would for too little gold, without training."""
    _lacks(labelled(documents), group_by, rules or RuleSet.builtin(DEFAULT_ALGORITHM))


def _lacks(documents: list[Document], group_by: str, rules: RuleSet) -> dict[str, str | None]:
    lacks, counts = {}, {}
    for attribute in rules.attributes:
        groups = [d.group(group_by) for d in documents for m in d.mentions or () if m.get(attribute)]
        counts[attribute] = len(groups)
        lacks[attribute] = shortfall(
            (len(groups), LEAST_MENTIONS, f"mentions labelled for {attribute}"),
            (len(set(groups)), FOLDS, f"patients or documents labelled for {attribute}"),
        )
    if all(lacks.values()):
        nearest = max(counts, key=counts.__getitem__)
        raise InputError(f"There is too little gold. Training takes {lacks[nearest]}.")
    return lacks


def train(
    documents: Iterable[Document],
    *,
    group_by: str = "patient",
    rules: RuleSet | None = None,
    progress: Progress | None = None,
    seed: int = 0,
) -> Model:
    """Learn to correct `rules` (by default, `pertinent`) from gold documents. The same gold gives the same model."""
    rules = rules or RuleSet.builtin(DEFAULT_ALGORITHM)
    documents = labelled(documents)
    lacks = _lacks(documents, group_by, rules)
    learnable = [attribute for attribute, lack in lacks.items() if not lack]
    steps = Steps(progress, _READING_STEPS + len(learnable) * (FOLDS + 1))
    features, gold, ruled, names = _read(documents, group_by, rules, steps)
    buckets, columns = np.unique(features.indices, return_inverse=True)
    trust = np.where(buckets < WORD_BUCKETS, WORD_WEIGHT, 1.0)
    features = csr_array((trust[columns], columns, features.indptr), shape=(len(gold), len(buckets)))
    groups = np.unique(names, return_inverse=True)[1]

    heads, blocks = [], []
    reports: dict[str, dict[str, Any]] = {
        attribute: {"learned": False, "reason": f"Left to the rules: it takes {lack}."}
        for attribute, lack in lacks.items()
    }
    with threadpool_limits(1):  # the vectors are too short for more threads to help
        for attribute in learnable:
            truth = gold.labels[attribute]
            rows = np.flatnonzero(truth != MISSING)
            examples = _Examples(features[rows], truth[rows], ruled.labels[attribute][rows], groups[rows])
            head, reports[attribute] = _validate(attribute, examples, seed, steps)
            heads.append(head)
            blocks.append(_fit(attribute, examples, np.ones(len(rows), dtype=bool)))
            steps.advance()
    table = (np.hstack(blocks) * trust[:, None] * UNITS).round().clip(-32_000, 32_000).astype(np.int16)
    used = table.any(axis=1)
    weights = dict(zip(buckets[used].tolist(), map(tuple, table[used].tolist()), strict=True))
    report = {"mentions": len(gold), "groups": len(set(names)), "folds": FOLDS, "attributes": reports}
    return Model(rules, tuple(heads), weights, report)


def _read(
    documents: list[Document], group_by: str, rules: RuleSet, steps: Steps
) -> tuple["csr_array[np.float64]", MentionRows, MentionRows, list[str]]:
    """For each mention: its hashed clues, its gold, the rules' verdict and its group."""
    evidence = Evidence(rules, tuple)
    columns, edges = array("i"), [0]
    gold, ruled, groups = [], [], []
    for part in range(_READING_STEPS):
        for document in documents[part::_READING_STEPS]:
            mentions = verdicts(document, rules)
            for index, found in evidence.read(document.text, mentions):
                columns.extend(sorted(chain.from_iterable(found)))
                edges.append(len(columns))
                gold.append((document.mentions or [])[index])
                ruled.append(mentions[index])
                groups.append(document.group(group_by))
        steps.advance()
    features = csr_array((np.ones(len(columns)), np.array(columns), np.array(edges)), shape=(len(gold), BUCKETS))
    return features, MentionRows.of(STANDARD, [gold]), MentionRows.of(STANDARD, [ruled]), groups


def _fit(attribute: str, examples: _Examples, chosen: Bools) -> Floats:
    rows = np.flatnonzero(chosen)
    features = examples.features[rows]
    membership = csr_array((np.ones(len(rows)), (examples.groups[rows], np.arange(len(rows)))))
    shared = np.flatnonzero(np.bincount((membership @ features).indices) >= LEAST_GROUPS_PER_CLUE)
    start = HEAD_START * np.eye(len(ATTRIBUTES[attribute]))[examples.verdict[rows]]
    weights = np.zeros((features.shape[1], start.shape[1]))
    weights[shared] = fit(features[:, shared], examples.gold[rows], start, PENALTY)
    return weights


def _decisions(scores: Floats, verdict: Ints, overrules: bool) -> tuple[Ints, Floats]:
    labels, odds = zip(*map(decide, scores.tolist(), verdict.tolist(), [overrules] * len(scores)), strict=True)
    return np.array(labels), np.array(odds)


def _validate(attribute: str, examples: _Examples, seed: int, steps: Steps) -> tuple[Head, dict[str, Any]]:
    """Decide from held-out folds whether the model may overrule the rules, and calibrate it on those folds."""
    features, gold, verdict, groups = examples
    folds = np.array(deal_folds(list(map(str, groups)), (gold != verdict).tolist(), FOLDS, seed))
    scores = np.zeros((len(gold), len(ATTRIBUTES[attribute])))
    for fold in range(FOLDS):
        weights = _fit(attribute, examples, folds != fold)
        scores[folds == fold] = np.asarray(features[np.flatnonzero(folds == fold)] @ weights)
        steps.advance()

    labels, _ = _decisions(scores, verdict, overrules=True)
    gains = (labels == gold).astype(int) - (verdict == gold)
    by_group = np.bincount(groups, gains)
    # One patient's mentions err together, so the gain is judged by group, as in a sign test.
    overrules = bool(by_group.sum() > LEAST_GAIN * np.sqrt(np.square(by_group).sum()))
    kept, odds = _decisions(scores, verdict, overrules)
    head = Head(attribute, overrules, *calibrate(odds, (kept == gold).astype(np.int64)))

    fixed, broken = int((gains > 0).sum()), int((gains < 0).sum())
    outcome = "Learned" if overrules else "Left to the rules, for want of a clear gain"
    return head, {
        "learned": overrules,
        "reason": f"{outcome}: in cross-validation the model fixed {fixed:,} of the rules' errors and made {broken:,}.",
        "n": len(gold),
        "fixed": fixed,
        "broken": broken,
        "rules": _scores(attribute, examples, verdict),
        "model": _scores(attribute, examples, labels),
    }


def _scores(attribute: str, examples: _Examples, predicted: Ints) -> dict[str, Any]:
    values = ATTRIBUTES[attribute]
    evaluation = Evaluation(examples.gold, predicted, examples.groups, n_labels=len(values))
    return {
        "errors": int((predicted != examples.gold).sum()),
        "accuracy": evaluation.accuracy().to_json(),
        "f1": {value: evaluation.measure("f1", code).to_json() for code, value in enumerate(values)},
    }
