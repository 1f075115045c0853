"""Every classifier on every combination of feature sets, and the rules, all on the same folds."""

from typing import Any, NamedTuple

import numpy as np

from assertion.learning.features import FEATURE_SETS, FEATURES
from assertion.learning.gold import deal_folds
from assertion.papers.grounding.classifiers import CLASSIFIERS, Predict, majority
from assertion.papers.grounding.tasks import COMBINATIONS, FOLDS, HOLDOUTS, Dataset, Task
from assertion.stats.accuracy import Evaluation
from assertion.stats.arrays import Bools, Floats, Ints

MEASURES = {"precision": "ppv", "recall": "sensitivity", "f1": "f1"}
SHUFFLES = 5
# `deal_folds` puts rare mentions in the first folds. This renumbering puts some on both sides of every hold-out.
_SPREAD = np.array([0, 7, 3, 1, 8, 5, 2, 9, 4, 6])


class SystemScores(NamedTuple):
    """One system's scores: JSON for cross-validation and each hold-out, and each fold's F1 for the t-tests."""

    scores: dict[str, Any]
    fold_f1: list[float | None]


def columns(combination: str) -> list[int]:
    order = list(FEATURES)
    return [order.index(name) for feature_set in COMBINATIONS[combination] for name in FEATURE_SETS[feature_set]]


def scores(task: Task, evaluation: Evaluation) -> dict[str, Any]:
    """Precision, recall and F1 of both classes."""
    return {
        name: {measure: evaluation.measure(known_as, code).to_json() for measure, known_as in MEASURES.items()}
        for code, name in enumerate(task.classes)
    }


class Grid:
    def __init__(self, task: Task, data: Dataset, seed: int) -> None:
        self.task, self.data, self.seed = task, data, seed
        self.rare_class = int(np.bincount(data.labels).argmin())
        self.folds = _SPREAD[deal_folds(data.groups, (data.labels == self.rare_class).tolist(), FOLDS, seed)]

    def learn(self, classifier: str, features: Floats, rows: Bools) -> Predict:
        labels = self.data.labels[rows]
        learner = CLASSIFIERS[classifier] if labels.min() < labels.max() else majority
        return learner(features[rows], labels, self.seed)

    def run(self, classifier: str, combination: str) -> SystemScores:
        features = self.data.features[:, columns(combination)]

        def predicted(tested: Bools) -> Ints:
            return self.learn(classifier, features, ~tested)(features[tested])

        pooled = np.zeros_like(self.data.labels)
        for fold in range(FOLDS):
            pooled[self.folds == fold] = predicted(self.folds == fold)
        held_out = {name: predicted(self.folds >= trained) for name, trained in HOLDOUTS.items()}
        return self._system_scores(pooled, held_out)

    def run_rules(self, name: str) -> SystemScores:
        labels = self.data.by_rules[name]
        return self._system_scores(
            labels, {split: labels[self.folds >= trained] for split, trained in HOLDOUTS.items()}
        )

    def _evaluate(self, predicted: Ints, least_fold: int = 0) -> Evaluation:
        rows = self.folds >= least_fold
        return Evaluation(self.data.labels[rows], predicted, self.data.clusters[rows], n_labels=2)

    def _system_scores(self, pooled: Ints, held_out: dict[str, Ints]) -> SystemScores:
        whole = self._evaluate(pooled)
        found = {"cv": scores(self.task, whole)}
        for split, predicted in held_out.items():
            found[split] = scores(self.task, self._evaluate(predicted, HOLDOUTS[split]))
        by_fold = whole.by(self.folds)
        return SystemScores(found, [by_fold[fold].measure("f1", 0).value for fold in range(FOLDS)])

    def importance(self) -> list[dict[str, Any]]:
        """How far the forest's held-out F1 for the rarer class falls when one feature's values are shuffled."""
        features = self.data.features
        random = np.random.default_rng(self.seed)
        shuffled = [random.permutation(features) for _ in range(SHUFFLES)]
        whole = np.zeros_like(self.data.labels)
        spoiled = np.zeros((len(FEATURES), SHUFFLES, len(whole)), dtype=np.int64)
        for fold in range(FOLDS):
            tested = self.folds == fold
            predict = self.learn("random_forest", features, ~tested)
            whole[tested] = predict(features[tested])
            for column in range(len(FEATURES)):
                copies = np.tile(features[tested], (SHUFFLES, 1))
                copies[:, column] = np.concatenate([other[tested, column] for other in shuffled])
                spoiled[column][:, tested] = predict(copies).reshape(SHUFFLES, -1)

        def f1(predicted: Ints) -> float:
            return self._evaluate(predicted).measure("f1", self.rare_class).value or 0.0

        intact = f1(whole)
        drops = [sum(intact - f1(predicted) for predicted in runs) / SHUFFLES for runs in spoiled]
        sets = [name for name, members in FEATURE_SETS.items() for _ in members]
        rows: list[dict[str, Any]] = [
            {"feature": feature, "set": feature_set, "meaning": meaning, "f1_drop": drop}
            for (feature, meaning), feature_set, drop in zip(FEATURES.items(), sets, drops, strict=True)
        ]
        return sorted(rows, key=lambda row: -row["f1_drop"])
