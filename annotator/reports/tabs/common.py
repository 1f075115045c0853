"""What several tabs say and do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from annotator.reports.exhibits import Cell, Count, Point, Remark, Table
from annotator.reports.facets import Facet
from annotator.reports.gold import WEIGHTED
from annotator.reports.layers import UNAIDED
from annotator.reports.options import ALL
from annotator.reports.report import Report
from assertion.stats import Estimate
from assertion.stats.accuracy import Evaluation

VIEW = "Gold"  # the column that says which view of the gold a row rests on
VIEWS = {
    UNAIDED: "Unaided: only the gold that was made with no suggestions on screen.",
    WEIGHTED: "Weighted: the stratified sample's estimate for the whole corpus. Counts and n stay raw.",
}
MEASURES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV", "f1": "F1"}
MEASURE_MEANINGS = [
    "Sensitivity (recall): of the mentions that have the label, the share that were given it.",
    "Specificity: of the mentions that don't have it, the share that were not given it.",
    "PPV (precision): of the mentions given the label, the share that have it.",
    "NPV: of the mentions not given the label, the share that don't have it.",
]
F1_MEANING = "F1: the harmonic mean of sensitivity and PPV; 1 is perfect."
NOT_PREDICTED = "not predicted"
COUNTS = ["TP", "FP", "FN", "TN"]
COUNTS_MEANING = "TP, FP, FN, TN: true and false positives, and false and true negatives."

COEFFICIENTS = {
    "observed": "Observed",
    "cohen_kappa": "Cohen's kappa",
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha": "Krippendorff's alpha",
    "gwet_ac1": "Gwet's AC1",
}
COEFFICIENT_MEANINGS = {
    "observed": "Observed: how often two raters gave a mention the same label.",
    "cohen_kappa": "Cohen's kappa: agreement beyond chance (0) up to perfect (1), averaged over pairs of raters.",
    "fleiss_kappa": "Fleiss' kappa: agreement beyond chance among all of a mention's raters together.",
    "krippendorff_alpha": "Krippendorff's alpha: agreement beyond chance, however the raters overlap.",
    "gwet_ac1": "Gwet's AC1: agreement beyond chance that holds up when one label is far commoner, where kappa drops.",
}

MOST_PAIRS = 10  # that get rows of their own; the matrix has them all

NO_GOLD = Remark(
    "no-gold",
    "No gold to score against yet",
    "An item becomes gold when its raters finish and agree, or when it is adjudicated. One rater is enough. "
    "A lead can assign items to raters, or import a file as gold.",
    empty=True,
)
NO_OVERLAP = Remark(
    "no-agreement",
    "No agreement to measure yet",
    "Agreement needs a mention that two raters have both labelled. A lead can assign items with some overlap.",
    empty=True,
)


def count(report: Report, value: int, **query: str) -> Count:
    """A number of gold mentions, which opens their sentences."""
    whole = {"release": report.options.release, "part": report.part, "attribute": report.attribute, **query}
    return Count(value, {name: value for name, value in whole.items() if value not in ("", ALL)})


def rated(report: Report, value: int, **query: str) -> Count:
    """A number of mentions that several raters labelled."""
    return Count(value, {"of": "ratings", "attribute": report.attribute, **query})


def counts(report: Report, scores: Evaluation, code: int, **query: str) -> list[Cell]:
    """For the COUNTS columns."""
    if not scores.predicts:
        return [None] * len(COUNTS)
    cells = scores.counts(code)._asdict().items()
    return [count(report, value, label=report.values[code], cell=cell, **query) for cell, value in cells]


def groups(scores: Mapping[str, Evaluation], facet: Facet) -> dict[int, dict[str, Evaluation]]:
    """Each group that has gold, with its evaluation in each view in which it has some."""
    parts = {view: each.by(facet.codes) for view, each in scores.items()}
    return {code: {view: part[code] for view, part in parts.items() if code in part} for code in parts[ALL]}


def in_views(table: Table) -> Table:
    """Explain a table's VIEW column, which is its last heading, or drop it if there is only the one view."""
    index = table.headings - 1
    views = {row[index] for row in table.rows}
    if views - {ALL}:
        return replace(table, notes=[*table.notes, *(meaning for view, meaning in VIEWS.items() if view in views)])
    columns = [*table.columns[:index], *table.columns[index + 1 :]]
    return replace(
        table, columns=columns, rows=[[*row[:index], *row[index + 1 :]] for row in table.rows], headings=index
    )


def points(group: str, label: str, estimates: Mapping[str, Estimate]) -> Iterator[Point]:
    """A point for each view."""
    for view, estimate in estimates.items():
        yield Point(group, label if view == ALL else view, estimate, secondary=view != ALL)


def of_part(report: Report) -> str:
    """For the title of a table that may stand among others of the whole gold."""
    return "" if report.part == ALL else f" ({report.part} part)"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
