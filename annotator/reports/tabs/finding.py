"""Finding the mentions, which is scored apart from labelling them."""

from collections.abc import Iterator

from annotator.adjudication.systems import SystemKind
from annotator.common.wording import counted
from annotator.reports.exhibits import Cell, Exhibit, Remark, Table
from annotator.reports.reporting import Report
from annotator.reports.scoring import WEIGHTED
from annotator.reports.tabs.common import VIEW, count, in_views, no_gold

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
    if not searched:
        yield FIXED if gold.chosen.any() else no_gold(report)
        return
    rows: list[list[Cell]] = []
    for system in (each for each in report.systems if each.finds):
        name = "Built-in algorithms" if system.kind == SystemKind.BUILT_IN else system.name
        views = {view: gold.found(system, view) for view in gold.views if view != WEIGHTED}
        for match in MATCHES:
            for view, found in views.items():
                score = found.finding(overlapping=match == "overlapping")
                query = {"of": "spans", "algorithm": system.name, "view": view, "match": match}
                cells = [count(report, getattr(score, cell), cell=cell, **query) for cell in ("tp", "fp", "fn")]
                rows.append([name, match, view, *cells, score.precision, score.recall, score.f1])
    yield in_views(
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
