"""Finding the mentions, which is scored apart from labelling them."""

from collections.abc import Iterator

import numpy as np

from annotator.adjudication.systems import System, SystemKind
from annotator.common.wording import counted
from annotator.reports.exhibits import Cell, Exhibit, Remark, Table
from annotator.reports.reporting import Report
from annotator.reports.scoring import WEIGHTED
from annotator.reports.tabs.common import VIEW, count, in_views, no_gold
from assertion import DEFAULT_ALGORITHM
from assertion.stats import Estimate
from assertion.stats.accuracy import Evaluation
from assertion.stats.arrays import Ints

MATCHES = ("exact", "overlapping")
FIXED = Remark(
    "fixed-mentions",
    "The mentions here were fixed beforehand",
    "Raters only labelled them, so this gold can't say what an algorithm missed. Scoring concept finding takes a "
    "study with open mentions, or imported gold.",
    empty=True,
)


def exhibits(report: Report) -> Iterator[Exhibit]:
    gold = report.gold
    searched = int((gold.chosen & gold.items["searched"]).sum())
    if searched:
        yield spans_table(report, searched)
    elif not len(gold.rejected["item"]):
        yield FIXED if gold.chosen.any() else no_gold(report)
    if len(gold.rejected["item"]):
        yield rejected_table(report)
    if runs := [each for each in report.shown(report.systems) if each.imported and len(gold.unplaced(each)["item"])]:
        yield unplaced_table(report, runs)


def _share(report: Report, some: Ints, others: Ints) -> Estimate:
    """The share that `some` are of all these mentions. Each array holds its mentions' items."""
    labels = np.repeat([1, 0], [len(some), len(others)])
    return Evaluation(labels, labels, report.evidence.clusters[np.concatenate([some, others])], n_labels=2).share(1)


def rejected_table(report: Report) -> Table:
    gold = report.gold
    kept, rejected = gold.mentions["item"][~gold.items["searched"][gold.mentions["item"]]], gold.rejected["item"]
    return Table(
        "rejected",
        "Fixed mentions that raters rejected",
        "These words did not name their concept. Each is a false positive of any algorithm that found it.",
        ["Mentions", "Kept", "Rejected", "Precision"],
        [
            [
                "Fixed",
                len(kept),
                count(report, len(rejected), of="spans", cell="rejected"),
                _share(report, kept, rejected),
            ]
        ],
        notes=["Precision: the share of the fixed mentions that were kept, unweighted."],
    )


def unplaced_table(report: Report, runs: list[System]) -> Table:
    gold = report.gold
    rows: list[list[Cell]] = []
    for run in runs:
        output, unplaced = gold.evidence.output(run), gold.unplaced(run)["item"]
        placed = output["item"][~output["unplaced"] & (gold.chosen | gold.coverage.items)[output["item"]]]
        listed = count(report, len(unplaced), of="spans", cell="unplaced", algorithm=run.name)
        rows.append([run.name, len(placed), listed, _share(report, unplaced, placed)])
    return Table(
        "unplaced",
        "Quotes that are not in the note",
        "A run quoted words that the note lacks. Each is scored as a mention that the gold lacks.",
        ["Run", "In the note", "Not in the note", "Share not in the note"],
        rows,
        notes=["Only the notes that have gold are counted, unweighted."],
    )


def spans_table(report: Report, searched: int) -> Table:
    gold = report.gold
    rows: list[list[Cell]] = []
    finding = [each for each in report.systems if each.finds]
    for system in dict.fromkeys([*report.shown(finding), report.known[DEFAULT_ALGORITHM]]):
        name = "Built-in algorithms" if system.kind == SystemKind.BUILT_IN else system.name
        views = {view: gold.found(system, view) for view in gold.views if view != WEIGHTED}
        for match in MATCHES:
            for view, found in views.items():
                score = found.finding(overlapping=match == "overlapping")
                query = {"of": "spans", "algorithm": system.name, "view": view, "match": match}
                cells = [count(report, getattr(score, cell), cell=cell, **query) for cell in ("tp", "fp", "fn")]
                rows.append([name, match, view, *cells, score.precision, score.recall, score.f1])
    return in_views(
        Table(
            "concept-finding",
            "Finding the mentions",
            f"The spans that each algorithm finds by itself, against the gold's, in {counted(searched, 'item')}.",
            ["Algorithm", "Match", VIEW, "Found", "Extra", "Missed", "Precision", "Recall", "F1"],
            rows,
            headings=3,
            notes=[
                "Exact: the same start and end. Overlapping: any character in common. A span matches at most one.",
                "Precision: the share of the algorithm's spans that are in the gold. It is too low if the gold marks "
                "only some of each note's mentions.",
                "Recall: the share of the gold's spans that the algorithm found.",
                "The built-in algorithms all use the study's vocabulary, and so find the same spans.",
            ],
        )
    )
