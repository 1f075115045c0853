"""The parts of a report. Each is a module whose `exhibits(report)` gives its tables and charts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from annotator.reports.exhibits import Exhibit
from annotator.reports.reporting import SHOW, Report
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
from annotator.reports.tabs.common import without_unaided
from annotator.studies.presets import NEGEX


class Tab(NamedTuple):
    name: str
    title: str
    exhibits: Callable[[Report], Iterable[Exhibit]]
    controls: tuple[str, ...]  # the options that it heeds
    gold: bool = True  # its figures rest on the gold
    ratings: bool = False  # or on the ratings
    quotes: bool = False  # it shows terms or metadata to those who may read the notes
    preset: str = ""  # it repeats this preset's paper, so other studies get it only on request

    def suits(self, preset: str) -> bool:
        return self.preset in ("", preset)

    def shown(self, report: Report) -> list[Exhibit]:
        """The folded exhibits come last. The rows for the unaided gold are there only if they are asked for."""
        exhibits = sorted(self.exhibits(report), key=lambda each: each.folded)
        return list(exhibits if report.options.unaided == SHOW else map(without_unaided, exhibits))

    def caveats(self, report: Report) -> list[str]:
        return caveats(report, gold=self.gold, ratings=self.ratings, levels="level" in self.controls)


_GOLD = ("release", "part")
_LEVEL = ("level", "concept")
_VIEWED = (*_GOLD, "unaided")
_SCORED = (*_LEVEL, "scoring", *_VIEWED)
_BROKEN_DOWN = ("by", "attribute", "label", "algorithm", *_SCORED)
_AGREED = ("attribute", "label", "release")
TABS = {
    tab.name: tab
    for tab in [
        Tab("summary", "Summary", summary.exhibits, _SCORED, ratings=True),
        Tab("agreement", "Agreement", agreement.exhibits, _AGREED, gold=False, ratings=True, quotes=True),
        Tab("accuracy", "Algorithms", accuracy.exhibits, ("attribute", "algorithm", *_SCORED)),
        Tab("negation", "Negation phrases", negation.exhibits, ("algorithm", *_VIEWED), quotes=True, preset=NEGEX),
        Tab("finding", "Concept finding", finding.exhibits, _VIEWED),
        Tab("comparison", "Compare", comparison.exhibits, (*_LEVEL, "attribute", "algorithm", "other", *_VIEWED)),
        Tab("anchoring", "Anchoring", anchoring.exhibits, _GOLD, ratings=True),
        Tab("breakdowns", "Breakdowns", breakdowns.exhibits, _BROKEN_DOWN, ratings=True, quotes=True),
        Tab("methods", "Write-up", methods.exhibits, (*_LEVEL, "scoring", *_GOLD), ratings=True),
    ]
}
