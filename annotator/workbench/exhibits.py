"""A stored experiment as tables and charts."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from django.http import Http404

from annotator.reports.exhibits import Cell, Chart, Exhibit, Point, Remark, Table
from assertion.stats import Estimate

Json = dict[str, Any]

# A database may reorder the keys of stored JSON, so their order is given here.
TASKS = ("temporal_grounding", "condition_attribution")
LEARNERS = ("random_forest", "knn", "naive_bayes", "svm")
SYSTEMS = (*LEARNERS, "majority", "context", "pertinent")
SETS = {"Trig": "trigger terms", "Ling": "tense and modal verbs", "Con": "context", "Score": "trigger scores"}
COMBINATIONS = ["".join(sets) for size in (4, 3, 2, 1) for sets in combinations(SETS, size)]
SPLITS = {"cv": "10-fold", "30/70": "30/70", "50/50": "50/50", "70/30": "70/30"}
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
TEST_COLUMNS = ["Difference in F1", "t", "p"]
TEST_NOTE = "Paired t-tests over the ten folds, corrected for their overlap, and not adjusted for the number of tests."
SETS_NOTE = "Feature sets: " + "; ".join(f"{name}, {meaning}" for name, meaning in SETS.items()) + "."


def exhibits_of(result: Json, name: str) -> list[Exhibit]:
    """One task's, the paper's own first."""
    task, titles = result["tasks"][name], result["systems"]
    if task["lacking"]:
        return [Remark(f"{name}-lacking", "Too little gold for this task", task["lacking"], empty=True)]
    papers: list[Exhibit] = (
        [_table5(result["table5"]), _figure1(result["figure1"])] if name == TASKS[0] else [_table4(result["table4"])]
    )
    parts = _test_part, _t_tests, _set_gains, _importance, _grid
    return [*papers, *(part(name, task, titles) for part in parts)]


def all_exhibits(result: Json) -> list[Exhibit]:
    return [exhibit for name in TASKS for exhibit in exhibits_of(result, name)]


def find_exhibit(result: Json, key: str) -> Exhibit:
    for exhibit in all_exhibits(result):
        if exhibit.key == key:
            return exhibit
    raise Http404("The experiment has no such table or chart.")


def _scores(scores: Json) -> list[Cell]:
    return [Estimate(**scores[measure]) for measure in MEASURES]


def _test(test: Json) -> list[Cell]:
    return [Estimate(**test["difference"]), test["t"], None if test["p_value"] is None else f"{test['p_value']:.2g}"]


def _systems(task: Json, features: str) -> Iterator[tuple[str, Json]]:
    entries = task["grid"][features] | task["rules"]
    return ((name, entries[name]) for name in SYSTEMS)


def _table4(table: Json) -> Table:
    def line(features: str, cell: Json) -> list[Cell]:
        return [features, cell["title"], *(Estimate(**cell["f1"][label]) for label in table["classes"])]

    rows = [line(row["features"], cell) for row in table["rows"] for cell in row["cells"]]
    return Table(
        "table-4",
        "Table 4. Condition attribution",
        "Whose condition is it? F1 by 10-fold cross-validation. Most are the patient’s, so “other” is the harder test.",
        ["Features", "System", *(f"F1, {label}" for label in table["classes"])],
        rows + [line("Rules", cell) for cell in table["rules"]],
        headings=2,
        notes=[SETS_NOTE],
    )


def _table5(table: Json) -> Table:
    return Table(
        "table-5",
        "Table 5. Temporal grounding",
        "Finding historical conditions with all features, trained on 70% of the development part and scored on 30%.",
        ["System", *MEASURES.values()],
        [[row["title"], *_scores(row)] for row in table["rows"]],
        notes=[
            "Precision: of those called historical, the share that are. Recall: of those that are, the share found."
        ],
    )


def _figure1(figure: Json) -> Chart:
    learners = [series for series in figure["series"] if series["system"] in LEARNERS]
    points = [
        Point(series["title"], features, Estimate(**f1))
        for series in learners
        for features, f1 in zip(figure["features"], series["f1"], strict=True)
    ]
    baselines = [(series["title"], series["f1"][0]) for series in figure["series"] if series not in learners]
    baselines += [(rules["title"], rules["f1"]) for rules in figure["rules"]]
    return Chart(
        "figure-1",
        "Figure 1. Temporal grounding by feature set",
        f"F1 for historical conditions on the 70/30 hold-out. {SETS_NOTE}",
        "F1",
        [Point("Without features", title, Estimate(**f1)) for title, f1 in baselines] + points,
    )


def _test_part(name: str, task: Json, titles: Json) -> Table | Remark:
    key, title, best = f"{name}-test", f"{task['title']} on the test part", task["best"]
    chosen = f"{titles[best['classifier']]} with {best['features']} did best in cross-validation."
    if not task["test"]:
        return Remark(key, title, f"{chosen} The test part has no gold to score it on. Run this again when it has.")
    systems = task["test"]["systems"]
    rows = [
        [label, titles[system], *_scores(systems[system][label])]
        for label in task["classes"]
        for system in SYSTEMS
        if system in systems
    ]
    meaning = f"{chosen} These scores come from gold that played no part in that choice, so report these."
    return Table(key, title, meaning, ["Class", "System", *MEASURES.values()], rows, headings=2)


def _t_tests(name: str, task: Json, titles: Json) -> Table:
    entries = dict(_systems(task, COMBINATIONS[0]))
    return Table(
        f"{name}-t-tests",
        f"{task['title']}: is a difference more than chance?",
        f"F1 for “{task['classes'][0]}” with all features. Above zero, the first system is the better.",
        ["System", "Against", *TEST_COLUMNS],
        [
            [titles[one], titles[other], *_test(entries[one]["versus"][other])]
            for one, other in combinations(SYSTEMS, 2)
        ],
        headings=2,
        notes=[TEST_NOTE],
    )


def _set_gains(name: str, task: Json, titles: Json) -> Table:
    return Table(
        f"{name}-feature-sets",
        f"{task['title']}: which feature sets matter",
        f"What each set adds to the random forest’s F1 for “{task['classes'][0]}”, given the other three.",
        ["Feature set", *TEST_COLUMNS],
        [[f"{each} ({meaning})", *_test(task["set_gains"][each])] for each, meaning in SETS.items()],
        notes=[TEST_NOTE],
    )


def _importance(name: str, task: Json, titles: Json) -> Table:
    return Table(
        f"{name}-features",
        f"{task['title']}: which features matter",
        f"How far the random forest’s held-out F1 for “{task['rare_class']}” falls when one feature is shuffled.",
        ["Feature", "Meaning", "Set", "Fall in F1"],
        [[row["feature"], row["meaning"], row["set"], row["f1_drop"]] for row in task["importance"]],
        headings=3,
    )


def _grid(name: str, task: Json, titles: Json) -> Table:
    def line(features: str, system: str, entry: Json) -> list[Cell]:
        return [features, titles[system], *(Estimate(**entry[split][task["rare_class"]]["f1"]) for split in SPLITS)]

    rows = [
        line("Rules" if system in task["rules"] else features, system, entry)
        for features in COMBINATIONS
        for system, entry in _systems(task, features)
        if system not in task["rules"] or features == COMBINATIONS[-1]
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
