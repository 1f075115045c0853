"""The parts of a report. Each is a module whose `exhibits(report)` gives its tables and charts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from annotator.reports.exhibits import Exhibit
from annotator.reports.reporting import EVERY_ROW, Report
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
from annotator.reports.tabs.common import main_rows
from annotator.studies.presets import NEGEX


class Tab(NamedTuple):
    name: str
    title: str
    exhibits: Callable[[Report], Iterable[Exhibit]]
    controls: tuple[str, ...]  # the options that it uses
    gold: bool = True  # its figures rest on the gold
    ratings: bool = False  # or on the ratings
    quotes: bool = False  # it shows terms or metadata to those who may read the notes
    preset: str = ""  # the preset whose paper it reproduces; other studies get it only on request

    def suits(self, preset: str) -> bool:
        return self.preset in ("", preset)

    def opened(self, report: Report) -> Report:
        """A tab with a menu of algorithms starts on the study's own."""
        return report.on_own() if "algorithm" in self.controls else report

    def shown(self, report: Report) -> list[Exhibit]:
        """The folded exhibits come last."""
        return rows_asked_for(report, sorted(self.exhibits(report), key=lambda each: each.folded))

    def caveats(self, report: Report) -> list[str]:
        return caveats(report, gold=self.gold, ratings=self.ratings, levels="level" in self.controls)


def rows_asked_for(report: Report, exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    """Unaided and unweighted rows are left out, unless they are asked for."""
    return list(exhibits if report.options.rows == EVERY_ROW else map(main_rows, exhibits))


_GOLD = ("release", "figures", "part")
_LEVEL = ("level", "concept")
_VIEWED = (*_GOLD, "rows")
_SCORED = (*_LEVEL, "scoring", *_VIEWED)
_BROKEN_DOWN = ("by", "attribute", "label", "algorithm", *_SCORED)
_AGREED = ("attribute", "label", "release", "figures")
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
