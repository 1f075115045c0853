"""The 2012 paper's two tasks, the systems that are compared, and the gold as arrays for each task."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from assertion.errors import InputError
from assertion.learning.features import FEATURE_SETS, FEATURES, paper_features, settings
from assertion.learning.gold import labelled, shortfall, verdicts
from assertion.records import Document, Mention
from assertion.rules import DEFAULT_ALGORITHM, RuleSet
from assertion.stats.arrays import Floats, Ints

FOLDS = 10
LEAST_MENTIONS = 50
LEAST_OF_EACH = 10  # mentions of each class
LEAST_GROUPS_OF_EACH = 3
RULES = ("context", "pertinent")
LEARNERS = ("random_forest", "knn", "naive_bayes", "svm")
# By the paper's names, such as TrigLingScore: the feature sets in each, from all four down to one.
COMBINATIONS = {"".join(sets): sets for size in (4, 3, 2, 1) for sets in combinations(FEATURE_SETS, size)}
ALL_FEATURES = next(iter(COMBINATIONS))
HOLDOUTS = {"30/70": 3, "50/50": 5, "70/30": 7}  # how many of the ten folds each trains on


class Task(NamedTuple):
    """A choice between two classes. The first is the one that the paper scores."""

    name: str
    title: str
    attribute: str
    classes: tuple[str, str]

    def takes(self, gold: Mention) -> bool:
        """Temporal grounding leaves out other people's conditions, as the paper does."""
        return bool(getattr(gold, self.attribute)) and (self.attribute == "experiencer" or gold.experiencer != "other")

    def code(self, mention: Mention) -> int:
        return int(getattr(mention, self.attribute) != self.classes[0])

    def lack(self, documents: list[Document], group_by: str) -> str | None:
        """What the gold would need for this task, if it is too little."""
        rows = [(self.code(m), d.group(group_by)) for d in documents for m in d.mentions or () if self.takes(m)]
        lack = shortfall(
            (len(rows), LEAST_MENTIONS, f"mentions labelled for {self.attribute}"),
            (len({group for _, group in rows}), FOLDS, f"patients or documents labelled for {self.attribute}"),
        )
        for code, name in enumerate(self.classes):
            groups = [group for label, group in rows if label == code]
            lack = lack or shortfall((len(groups), LEAST_OF_EACH, f"mentions that are “{name}”"))
            lack = lack or shortfall(
                (len(set(groups)), LEAST_GROUPS_OF_EACH, f"patients or documents with a mention that is “{name}”")
            )
        return lack and f"{self.title} takes {lack}."


GROUNDING = Task("temporal_grounding", "Temporal grounding", "temporality", ("historical", "not historical"))
ATTRIBUTION = Task("condition_attribution", "Condition attribution", "experiencer", ("patient", "other"))
TASKS = (GROUNDING, ATTRIBUTION)


def check_experiment(documents: Iterable[Document], *, group_by: str = "patient") -> dict[str, str | None]:
    """What each task lacks, or None where it can run. Raises InputError if neither can."""
    documents = labelled(documents)
    lacks = {task.name: task.lack(documents, group_by) for task in TASKS}
    if all(lacks.values()):
        raise InputError(" ".join(["There is too little gold.", *map(str, lacks.values())]))
    return lacks


class Dataset(NamedTuple):
    features: Floats
    labels: Ints
    groups: list[str]
    clusters: Ints  # the groups, numbered
    by_rules: dict[str, Ints]


def dataset(task: Task, documents: list[Document], group_by: str) -> Dataset:
    headings = RuleSet.builtin(DEFAULT_ALGORITHM).headings
    rows, labels, groups = [], [], []
    by_rules: dict[str, list[int]] = {name: [] for name in RULES}
    for document in documents:
        gold = document.mentions or []
        ruled = {name: verdicts(document, RuleSet.builtin(name)) for name in RULES}
        for index, setting in settings(document.text, [mention.span for mention in gold], headings):
            if task.takes(gold[index]):
                rows.append(paper_features(setting))
                labels.append(task.code(gold[index]))
                groups.append(document.group(group_by))
                for name, codes in by_rules.items():
                    codes.append(task.code(ruled[name][index]))
    return Dataset(
        np.array(rows, dtype=float).reshape(-1, len(FEATURES)),
        np.array(labels, dtype=np.int64),
        groups,
        np.unique(groups, return_inverse=True)[1],
        {name: np.array(codes, dtype=np.int64) for name, codes in by_rules.items()},
    )
