"""The parts of a report. Each is a module whose `exhibits(report)` gives its tables and charts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from annotator.reports.exhibits import Exhibit
from annotator.reports.reporting import Report
from annotator.reports.tabs import (
    accuracy,
    agreement,
    anchoring,
    breakdowns,
    comparison,
    finding,
    methods,
    negation,
    summary,
)
from annotator.reports.tabs.caveats import caveats


class Tab(NamedTuple):
    name: str
    title: str
    exhibits: Callable[[Report], Iterable[Exhibit]]
    controls: tuple[str, ...]  # the options that it heeds
    gold: bool = True  # its figures rest on the gold
    ratings: bool = False  # or on the ratings
    quotes: bool = False  # it shows terms or metadata to those who may read the notes

    def caveats(self, report: Report) -> list[str]:
        return caveats(report, gold=self.gold, ratings=self.ratings, levels="level" in self.controls)


_GOLD = ("release", "part")
_LEVEL = ("level", "concept")
_SCORED = (*_LEVEL, "scoring", *_GOLD)
_BROKEN_DOWN = ("by", "attribute", "label", "algorithm", *_SCORED)
_AGREED = ("attribute", "label", "release")
TABS = {
    tab.name: tab
    for tab in [
        Tab("summary", "Summary", summary.exhibits, _SCORED, ratings=True),
        Tab("agreement", "Agreement", agreement.exhibits, _AGREED, gold=False, ratings=True, quotes=True),
        Tab("accuracy", "Algorithms", accuracy.exhibits, ("attribute", "algorithm", *_SCORED)),
        Tab("negation", "Negation", negation.exhibits, ("algorithm", *_GOLD), quotes=True),
        Tab("finding", "Concept finding", finding.exhibits, _GOLD),
        Tab("comparison", "Compare", comparison.exhibits, (*_LEVEL, "attribute", "algorithm", "other", *_GOLD)),
        Tab("anchoring", "Anchoring", anchoring.exhibits, _GOLD, ratings=True),
        Tab("breakdowns", "Breakdowns", breakdowns.exhibits, _BROKEN_DOWN, ratings=True, quotes=True),
        Tab("methods", "Write-up", methods.exhibits, _SCORED, ratings=True),
    ]
}
