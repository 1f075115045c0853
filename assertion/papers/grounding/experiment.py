"""The 2012 paper's experiment on a gold standard, as JSON.

A score is {"value", "low", "high", "n"}, with a "reason" where it is undefined. The result holds:

- table4, table5, figure1: the paper's, each with "title", "columns" and "rows", or null if its task lacked gold
- systems: each system's title
- tasks.TASK: "title", "classes" and "lacking"; if nothing is lacking, also "n", "groups", "counts", "rare_class" and
    - grid.COMBINATION.CLASSIFIER, rules.NAME: precision, recall and F1 by class under "cv" and each hold-out;
      "fold_f1"; and versus.OTHER, a t-test of the first class's F1, with "difference", "t" and "p_value"
    - best: the combination and classifier with the best cross-validated F1 for the rarer class
    - test: that system, the majority class and the rules on `test_documents`, or null
    - importance: for each feature, the fall in the forest's held-out F1 for the rarer class when it is shuffled
    - set_gains: for each set, a t-test of the forest with all features against the forest without it
"""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from assertion.errors import InputError
from assertion.exhibits import as_json
from assertion.learning.features import FEATURE_SETS
from assertion.learning.gold import Progress, Steps, labelled
from assertion.papers.grounding import tables
from assertion.papers.grounding.classifiers import CLASSIFIERS
from assertion.papers.grounding.grid import Grid, SystemScores, columns, scores
from assertion.papers.grounding.t_test import corrected_t_test
from assertion.papers.grounding.tasks import (
    ALL_FEATURES,
    ATTRIBUTION,
    COMBINATIONS,
    FOLDS,
    GROUNDING,
    LEARNERS,
    RULES,
    TASKS,
    Dataset,
    check_experiment,
    dataset,
)
from assertion.records import Document
from assertion.stats.accuracy import Evaluation

VERSION = 2


def run_experiment(
    documents: Iterable[Document],
    *,
    test_documents: Iterable[Document] = (),
    group_by: str = "patient",
    progress: Progress | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Run the grid on `documents`. The best system of each task is then scored once on `test_documents`."""
    documents, test_documents = labelled(documents), labelled(test_documents)
    if {d.group(group_by) for d in documents} & {d.group(group_by) for d in test_documents}:
        raise InputError("a patient or document is in both the development part and the test part")
    lacks = check_experiment(documents, group_by=group_by)
    steps = Steps(progress, list(lacks.values()).count(None) * (len(COMBINATIONS) * len(CLASSIFIERS) + 1))
    tasks: dict[str, dict[str, Any]] = {}
    for task in TASKS:
        tasks[task.name] = {"title": task.title, "classes": list(task.classes), "lacking": lacks[task.name]}
        if not lacks[task.name]:
            grid = Grid(task, dataset(task, documents, group_by), seed)
            with threadpool_limits(1):  # the arrays are too small for more threads to help
                tasks[task.name] |= _run_task(grid, dataset(task, test_documents, group_by), steps)
    grounding, attribution = tasks[GROUNDING.name], tasks[ATTRIBUTION.name]
    return {
        "version": VERSION,
        "seed": seed,
        "folds": FOLDS,
        "systems": tables.TITLES,
        "tasks": tasks,
        "table4": None if attribution["lacking"] else as_json(tables.table4(attribution)),
        "table5": None if grounding["lacking"] else as_json(tables.table5(grounding)),
        "figure1": None if grounding["lacking"] else as_json(tables.figure1(grounding)),
    }


def _compare(first: SystemScores, second: SystemScores) -> dict[str, Any]:
    test = corrected_t_test(first.fold_f1, second.fold_f1)
    return {"difference": test.difference.to_json(), "t": test.t, "p_value": test.p_value}


def _run_task(grid: Grid, test: Dataset, steps: Steps) -> dict[str, Any]:
    task, data = grid.task, grid.data
    rules = {name: grid.run_rules(name) for name in RULES}
    results: dict[str, dict[str, SystemScores]] = {combination: {} for combination in COMBINATIONS}
    for combination, row in results.items():
        for classifier in CLASSIFIERS:
            row[classifier] = grid.run(classifier, combination)
            steps.advance()

    importance = grid.importance()
    steps.advance()

    def entry(system: SystemScores, rivals: dict[str, SystemScores]) -> dict[str, Any]:
        versus = {name: _compare(system, rival) for name, rival in rivals.items() if rival is not system}
        return {**system.scores, "fold_f1": system.fold_f1, "versus": versus}

    def merit(choice: tuple[str, str]) -> float:
        return results[choice[0]][choice[1]].scores["cv"][task.classes[grid.rare_class]]["f1"]["value"] or 0.0

    # A tie goes to the combination with the fewest feature sets.
    features, classifier = max(((c, name) for c in reversed(COMBINATIONS) for name in LEARNERS), key=merit)
    forests = {combination: row["random_forest"] for combination, row in results.items()}
    without = {(set(FEATURE_SETS) - set(rest)).pop(): "".join(rest) for rest in combinations(FEATURE_SETS, 3)}
    return {
        "n": len(data.labels),
        "groups": len(set(data.groups)),
        "counts": dict(zip(task.classes, np.bincount(data.labels).tolist(), strict=True)),
        "rare_class": task.classes[grid.rare_class],
        "rules": {name: entry(system, rules) for name, system in rules.items()},
        "grid": {c: {name: entry(one, rules | row) for name, one in row.items()} for c, row in results.items()},
        "best": {"features": features, "classifier": classifier},
        "test": _test(grid, test, features, classifier) if len(test.labels) else None,
        "importance": importance,
        "set_gains": {name: _compare(forests[ALL_FEATURES], forests[without[name]]) for name in FEATURE_SETS},
    }


def _test(grid: Grid, test: Dataset, combination: str, classifier: str) -> dict[str, Any]:
    task = grid.task
    chosen, every = columns(combination), np.ones(len(grid.data.labels), dtype=bool)
    predicted = {
        name: grid.learn(name, grid.data.features[:, chosen], every)(test.features[:, chosen])
        for name in (classifier, "majority")
    }
    return {
        "n": len(test.labels),
        "systems": {
            name: scores(task, Evaluation(test.labels, labels, test.clusters, n_labels=2))
            for name, labels in (predicted | test.by_rules).items()
        },
    }
