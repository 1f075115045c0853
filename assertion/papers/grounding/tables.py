"""An experiment's result as tables and charts: the paper's Tables 4 and 5 and Figure 1, and our own.

A database may reorder the keys of stored JSON, so no order is taken from the result.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from assertion.exhibits import Cell, Chart, Exhibit, Point, Remark, Table
from assertion.papers.grounding.tasks import ALL_FEATURES, COMBINATIONS, GROUNDING, HOLDOUTS, LEARNERS, RULES, TASKS
from assertion.stats import Estimate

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
SETS = {"Trig": "trigger terms", "Ling": "tense and modal verbs", "Con": "context", "Score": "trigger scores"}
SPLITS = {"cv": "10-fold"} | {name: name for name in HOLDOUTS}
PAPERS_SPLIT = "70/30"
TABLE_4_ROWS = (ALL_FEATURES, "TrigLingScore", "TrigConScore", "Con")
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
TEST_COLUMNS = ["Difference in F1", "t", "p"]
TEST_NOTE = "Paired t-tests over the ten folds, corrected for their overlap, and not adjusted for the number of tests."
SETS_NOTE = "Feature sets: " + "; ".join(f"{name}, {meaning}" for name, meaning in SETS.items()) + "."


def exhibits_of(result: Json, name: str) -> list[Exhibit]:
    """One task's tables and charts, starting with those that the paper has."""
    task = result["tasks"][name]
    if task["lacking"]:
        return [Remark(f"{name}-lacking", "Too little gold for this task", task["lacking"], empty=True)]
    papers: list[Exhibit] = [table5(task), figure1(task)] if name == GROUNDING.name else [table4(task)]
    parts = _test_part, _t_tests, _set_gains, _importance, _grid
    return [*papers, *(part(name, task) for part in parts)]


def all_exhibits(result: Json) -> list[Exhibit]:
    return [exhibit for task in TASKS for exhibit in exhibits_of(result, task.name)]


def _scores(scores: Json) -> list[Cell]:
    return [Estimate(**scores[measure]) for measure in MEASURES]


def _test(test: Json) -> list[Cell]:
    return [Estimate(**test["difference"]), test["t"], None if test["p_value"] is None else f"{test['p_value']:.2g}"]


def _systems(task: Json, features: str) -> Iterator[tuple[str, Json]]:
    entries = task["grid"][features] | task["rules"]
    return ((name, entries[name]) for name in TITLES)


def table4(task: Json) -> Table:
    def line(features: str, system: str, entry: Json) -> list[Cell]:
        return [features, TITLES[system], *(Estimate(**entry["cv"][label]["f1"]) for label in task["classes"])]

    rows = [
        line(features, *each) for features in TABLE_4_ROWS for each in _systems(task, features) if each[0] not in RULES
    ]
    return Table(
        "table-4",
        "Table 4. Condition attribution",
        "F1 for telling the patient’s conditions from other people’s, by 10-fold cross-validation.",
        ["Features", "System", *(f"F1, {label}" for label in task["classes"])],
        rows + [line("Rules", name, task["rules"][name]) for name in RULES],
        headings=2,
        notes=[SETS_NOTE],
        advice="Most are the patient’s, so “other” is the harder test.",
    )


def _held_out(task: Json, features: str) -> dict[str, Json]:
    """Each system's scores for the class and the split that the paper reports."""
    return {system: entry[PAPERS_SPLIT][task["classes"][0]] for system, entry in _systems(task, features)}


def table5(task: Json) -> Table:
    """Uses all the features, since picking each classifier's best set would overstate its score."""
    return Table(
        "table-5",
        "Table 5. Temporal grounding",
        "Finding historical conditions with all features, trained on 70% of the development part and scored on 30%.",
        ["System", *MEASURES.values()],
        [[TITLES[system], *_scores(scores)] for system, scores in _held_out(task, ALL_FEATURES).items()],
        notes=[
            "Precision: of those called historical, the share that are. Recall: of those that are, the share found."
        ],
    )


def figure1(task: Json) -> Chart:
    def f1(system: str, features: str = ALL_FEATURES) -> Estimate:
        return Estimate(**_held_out(task, features)[system]["f1"])

    points = [Point("Without features", TITLES[system], f1(system)) for system in TITLES if system not in LEARNERS]
    points += [
        Point(TITLES[system], features, f1(system, features)) for system in LEARNERS for features in COMBINATIONS
    ]
    return Chart(
        "figure-1",
        "Figure 1. Temporal grounding by feature set",
        f"F1 for historical conditions on the 70/30 hold-out. {SETS_NOTE}",
        "F1",
        points,
    )


def _test_part(name: str, task: Json) -> Table | Remark:
    key, title, best = f"{name}-test", f"{task['title']} on the test part", task["best"]
    chosen = f"{TITLES[best['classifier']]} with {best['features']} did best in cross-validation."
    if not task["test"]:
        return Remark(key, title, f"{chosen} The test part has no gold to score it on. Run this again when it has.")
    systems = task["test"]["systems"]
    rows = [
        [label, TITLES[system], *_scores(systems[system][label])]
        for label in task["classes"]
        for system in TITLES
        if system in systems
    ]
    meaning = f"{chosen} These scores come from gold that played no part in that choice."
    columns = ["Class", "System", *MEASURES.values()]
    return Table(key, title, meaning, columns, rows, headings=2, advice="They are the ones to report.")


def _t_tests(name: str, task: Json) -> Table:
    entries = dict(_systems(task, ALL_FEATURES))
    return Table(
        f"{name}-t-tests",
        f"{task['title']}: tests of the differences between systems",
        f"F1 for “{task['classes'][0]}” with all features. Above zero, the first system is the better.",
        ["System", "Against", *TEST_COLUMNS],
        [[TITLES[one], TITLES[other], *_test(entries[one]["versus"][other])] for one, other in combinations(TITLES, 2)],
        headings=2,
        notes=[TEST_NOTE],
    )


def _set_gains(name: str, task: Json) -> Table:
    return Table(
        f"{name}-feature-sets",
        f"{task['title']}: which feature sets matter",
        f"What each set adds to the random forest’s F1 for “{task['classes'][0]}”, given the other three.",
        ["Feature set", *TEST_COLUMNS],
        [[f"{each} ({meaning})", *_test(task["set_gains"][each])] for each, meaning in SETS.items()],
        notes=[TEST_NOTE],
    )


def _importance(name: str, task: Json) -> Table:
    return Table(
        f"{name}-features",
        f"{task['title']}: which features matter",
        f"How far the random forest’s held-out F1 for “{task['rare_class']}” falls when one feature is shuffled.",
        ["Feature", "Meaning", "Set", "Fall in F1"],
        [[row["feature"], row["meaning"], row["set"], row["f1_drop"]] for row in task["importance"]],
        headings=3,
    )


def _grid(name: str, task: Json) -> Table:
    def line(features: str, system: str, entry: Json) -> list[Cell]:
        return [features, TITLES[system], *(Estimate(**entry[split][task["rare_class"]]["f1"]) for split in SPLITS)]

    rows = [
        line("Rules" if system in task["rules"] else features, system, entry)
        for features in COMBINATIONS
        for system, entry in _systems(task, features)
        if system not in task["rules"] or features == next(reversed(COMBINATIONS))
    ]
    return Table(
        f"{name}-grid",
        f"{task['title']}: every classifier and feature set",
        f"F1 for “{task['rare_class']}” by cross-validation, and on each hold-out (share trained on/share scored).",
        ["Features", "System", *SPLITS.values()],
        rows,
        headings=2,
        notes=[SETS_NOTE],
    )
