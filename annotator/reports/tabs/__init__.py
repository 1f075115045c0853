"""The parts of a report. Each is a module whose `exhibits(report)` gives its tables and charts.

This file loads none of them, so that a server imports NumPy only when a report is asked for.
"""

from copy import deepcopy
from enum import Enum, auto
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from annotator.reports.exhibits import Exhibit

if TYPE_CHECKING:
    from annotator.reports.report import Report


class Need(Enum):
    """The rows that a tab reads."""

    GOLD = auto()
    RATINGS = auto()
    SPANS = auto()
    METADATA = auto()


class Tab(NamedTuple):
    name: str
    title: str
    needs: set[Need]
    controls: tuple[str, ...]  # the options that it heeds
    quotes: bool = False  # it shows terms or metadata to those who may read the notes

    def exhibits(self, report: "Report") -> list[Exhibit]:
        # A copy of an estimate has no arrays behind it, which a rendered page would keep until the next collection.
        return deepcopy(list(import_module(f"{__name__}.{self.name}").exhibits(report)))


_GOLD = ("release", "part")
TABS = {
    tab.name: tab
    for tab in [
        Tab("summary", "Summary", {Need.GOLD, Need.RATINGS}, _GOLD),
        Tab("agreement", "Agreement", {Need.RATINGS}, ("attribute", "label"), quotes=True),
        Tab("accuracy", "Algorithms", {Need.GOLD}, ("attribute", "algorithm", *_GOLD)),
        Tab("negation", "Negation", {Need.GOLD}, ("algorithm", *_GOLD), quotes=True),
        Tab("finding", "Concept finding", {Need.GOLD, Need.SPANS}, _GOLD),
        Tab("comparison", "Compare", {Need.GOLD}, ("attribute", "algorithm", "other", *_GOLD)),
        Tab("anchoring", "Anchoring", {Need.GOLD, Need.RATINGS}, _GOLD),
        Tab(
            "breakdowns",
            "Breakdowns",
            {Need.GOLD, Need.RATINGS, Need.METADATA},
            ("by", "attribute", "label", "algorithm", *_GOLD),
            quotes=True,
        ),
        Tab("methods", "Write-up", {Need.GOLD, Need.RATINGS}, _GOLD),
    ]
}
