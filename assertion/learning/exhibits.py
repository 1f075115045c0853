"""The paper's Tables 4 and 5 and Figure 1, cut from a task's results. Each is None where its task lacked gold.

Rows and columns are lists, because a database that stores JSON may reorder the keys of an object.
"""

from typing import Any

from assertion.learning.classifiers import CLASSIFIERS
from assertion.learning.grid import ALL_FEATURES, COMBINATIONS
from assertion.learning.tasks import RULES

Json = dict[str, Any]

TITLES = {
    "random_forest": "Random forest",
    "knn": "k-nearest neighbours",
    "naive_bayes": "Naive Bayes",
    "svm": "Polynomial SVM",
    "majority": "Majority class",
    "context": "ConText",
    "pertinent": "Pertinent",
}
SPLIT = "70/30"
TABLE_4_ROWS = (ALL_FEATURES, "TrigLingScore", "TrigConScore", "Con")


def _cells(entries: Json, names: list[str], classes: list[str]) -> list[Json]:
    return [
        {"system": name, "title": TITLES[name], "f1": {label: entries[name]["cv"][label]["f1"] for label in classes}}
        for name in names
    ]


def table4(task: Json) -> Json | None:
    """Condition attribution: both classes' cross-validated F1."""
    if task["lacking"]:
        return None
    classes = task["classes"]
    return {
        "classes": classes,
        "rows": [{"features": c, "cells": _cells(task["grid"][c], list(CLASSIFIERS), classes)} for c in TABLE_4_ROWS],
        "rules": _cells(task["rules"], list(RULES), classes),
    }


def table5(task: Json) -> Json | None:
    """Temporal grounding on the 70/30 hold-out, with all the features: picking the best would flatter the learners."""
    if task["lacking"]:
        return None
    entries = task["grid"][ALL_FEATURES] | task["rules"]
    rows = [
        {"system": name, "title": TITLES[name], **entry[SPLIT][task["classes"][0]], "versus": entry["versus"]}
        for name, entry in entries.items()
    ]
    return {"features": ALL_FEATURES, "split": SPLIT, "rows": rows}


def figure1(task: Json) -> Json | None:
    """Temporal grounding: each classifier's F1 on the 70/30 hold-out, for each combination of feature sets."""
    if task["lacking"]:
        return None

    def f1(entry: Json) -> Any:
        return entry[SPLIT][task["classes"][0]]["f1"]

    return {
        "split": SPLIT,
        "features": list(COMBINATIONS),
        "series": [
            {"system": name, "title": TITLES[name], "f1": [f1(task["grid"][c][name]) for c in COMBINATIONS]}
            for name in CLASSIFIERS
        ],
        "rules": [{"system": name, "title": TITLES[name], "f1": f1(task["rules"][name])} for name in RULES],
    }
