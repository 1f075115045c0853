"""Wording and helpers that several tabs share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from annotator.adjudication.systems import System
from annotator.common.wording import counted
from annotator.reports.exhibits import Cell, Chart, Count, Exhibit, Point, Remark, Table
from annotator.reports.grouping import UNAIDED, Facet
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL, WEIGHTED
from assertion.schema import CODE
from assertion.stats import MISSING, Estimate
from assertion.stats.accuracy import Evaluation

VIEW = "Gold"  # the column that says which view of the gold a row rests on
VIEWS = {
    WEIGHTED: "Weighted: an estimate for all the study's notes. The counts are those of the sample.",
    UNAIDED: "Unaided: only the gold that was made with no suggestions on screen.",
}
UNWEIGHTED = "All: unweighted, so the kinds of note that were sampled most heavily count for too much."
MEASURES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV", "f1": "F1"}
MEASURE_MEANINGS = [
    "Sensitivity (recall): of the mentions that have the label, the share that were given it.",
    "Specificity: of the mentions that don't have it, the share that were not given it.",
    "PPV (precision): of the mentions given the label, the share that have it.",
    "NPV: of the mentions not given the label, the share that don't have it.",
]
F1_MEANING = "F1: the harmonic mean of sensitivity and PPV; 1 is perfect."
END_TO_END_MEANING = "Each is scored on the spans that it found itself, matched with the gold's by overlap."
GOLD_MENTIONS = "Gold mentions"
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

MOST_PAIRS = 10  # above this many, pairs of raters appear only in the kappa matrix

NO_GOLD = Remark(
    "no-gold",
    "No gold to score against yet",
    "An item becomes gold when its raters finish and agree, or when it is adjudicated. One rater is enough. "
    "A lead can assign items to raters, or import a file as gold.",
    empty=True,
)
WITHHELD = Remark(
    "no-gold",
    "No gold that you may see yet",
    "The items that you have yet to rate are withheld from you, whatever gold they have. Finish your tasks to see it.",
    empty=True,
)
NO_OVERLAP = Remark(
    "no-agreement",
    "No agreement to measure yet",
    "Agreement needs a mention that two raters have both labelled. A lead can assign items with some overlap.",
    empty=True,
)


def count(report: Report, value: int, **query: str) -> Count:
    """A count of gold mentions, with the query that lists their sentences."""
    whole = {"release": report.options.release, "part": report.part, "scoring": report.options.scoring}
    whole |= {"attribute": report.attribute, **query}
    defaults = [("part", ALL), ("view", ALL)]
    return Count(value, {name: each for name, each in whole.items() if each and (name, each) not in defaults})


def rated(report: Report, value: int, **query: str) -> Count:
    """A number of mentions that several raters labelled."""
    return count(report, value, of="ratings", part=ALL, **query)


def counts(report: Report, scores: Evaluation, code: int, **query: str) -> list[Cell]:
    """The cells of the COUNTS columns."""
    if not scores.predicts:
        return [None] * len(COUNTS)
    cells = scores.counts(code)._asdict().items()
    return [count(report, value, label=report.values[code], cell=cell, **query) for cell, value in cells]


def groups(scores: Mapping[str, Evaluation], facet: Facet) -> dict[int, dict[str, Evaluation]]:
    """The scores by group and then by view. A group is left out of any view in which it has no gold."""
    parts = {view: each.by(facet.codes) for view, each in scores.items()}
    return {code: {view: part[code] for view, part in parts.items() if code in part} for code in parts[ALL]}


def in_views(table: Table) -> Table:
    """Explain a table's VIEW column, which is its last heading, or drop it if there is only the one view."""
    index = table.headings - 1
    views = {row[index] for row in table.rows}
    if views - {ALL}:
        notes = [meaning for view, meaning in VIEWS.items() if view in views]
        return replace(table, notes=[*table.notes, *notes, *[UNWEIGHTED] * ({ALL, WEIGHTED} <= views)])
    columns = [*table.columns[:index], *table.columns[index + 1 :]]
    return replace(
        table, columns=columns, rows=[[*row[:index], *row[index + 1 :]] for row in table.rows], headings=index
    )


def _with_rows(table: Table, rows: Sequence[Sequence[Cell]]) -> Table:
    notes = [note for note in table.notes if note not in (*VIEWS.values(), UNWEIGHTED)]
    return in_views(replace(table, rows=rows, notes=notes))


def unaided_rows(table: Table) -> Table:
    """The table must have a VIEW column."""
    return _with_rows(table, [row for row in table.rows if row[table.headings - 1] == UNAIDED])


def main_rows(exhibit: Exhibit) -> Exhibit:
    """Keep one row or point for each figure: the weighted one if there is one, or else that of all the gold."""
    if isinstance(exhibit, Chart):
        return replace(exhibit, points=[each for each in exhibit.points if not each.secondary])
    if not isinstance(exhibit, Table) or exhibit.headings == 1 or exhibit.columns[exhibit.headings - 1] != VIEW:
        return exhibit
    index = exhibit.headings - 1
    weighted = {tuple(row[:index]) for row in exhibit.rows if row[index] == WEIGHTED}
    rows = [row for row in exhibit.rows if row[index] == (WEIGHTED if tuple(row[:index]) in weighted else ALL)]
    return _with_rows(exhibit, rows)


def gold_sizes(report: Report, labels: Sequence[tuple[str, int]]) -> dict[str, list[int]]:
    """By view, how many gold mentions have each of these labels, given as attribute and code."""
    gold = report.gold
    return {
        view: [
            int((gold.mentions[f"label {name}"][items[gold.mentions["item"]]] == code).sum()) for name, code in labels
        ]
        for view, items in gold.views.items()
    }


def points(group: str, label: str, estimates: Mapping[str, Estimate]) -> Iterator[Point]:
    """A point for each view. The first is the headline."""
    for number, (view, estimate) in enumerate(estimates.items()):
        name = view if number else label if view == ALL else f"{label} ({view})"
        yield Point(group, name, estimate, secondary=number > 0)


def of_part(report: Report) -> str:
    """Names the part in a title, since the table may appear beside tables of all the gold."""
    return "" if report.part == ALL else f" ({report.part} part)"


def scored_name(report: Report, system: System) -> str:
    """The system's name, marked if it is scored end to end, since others beside it may not be."""
    return f"{system.name} (end to end)" if report.gold.end_to_end(system) else system.name


def scoring_notes(report: Report, systems: Iterable[System]) -> list[str]:
    """Notes on how each imported run's missing and extra mentions were counted."""
    notes = []
    for system in (each for each in systems if each.imported):
        scored = report.gold.scored(system)
        if report.gold.fixed and report.gold.end_to_end(system):
            notes.append(
                f"In {counted(report.gold.fixed, 'item')}, {system.name} is scored among the fixed mentions alone, "
                "so its recall there says nothing of any other mentions."
            )
        if missed := int((scored.partner == MISSING).sum()):
            notes.append(f"{system.name} lacks {counted(missed, 'gold mention')}: each is a miss.")
        if invented := len(scored.invented):
            notes.append(
                f"{system.name} has {counted(invented, 'mention')} that the gold lacks: each is a false positive."
            )
        notes += unplaced_notes(report, system)
        if unjudged := len(scored.not_judged):
            why = "raters could not mark spans there" if report.gold.end_to_end(system) else "only the gold's spans are"
            notes.append(f"Not judged, since {why}: {counted(unjudged, 'mention')} of {system.name}.")
    return notes


def unplaced_notes(report: Report, system: System) -> list[str]:
    size = len(report.gold.unplaced(system)["item"]) if report.gold.end_to_end(system) else 0
    quotes = f"{system.name} gave {counted(size, 'quote')} that could not be found in the notes"
    return [f"{quotes}: each counts as a mention that the gold lacks."] * bool(size)


def choice_name(name: str) -> str:
    """The name to show for a question, or for the choice of a mention's concept."""
    return "concept" if name == CODE else name


def label_name(report: Report, attribute: str, value: str) -> str:
    """The label, preceded by its attribute if another attribute has a label of the same name."""
    shared = sum(value in values for values in report.schema.values.values()) > 1
    return f"{attribute}: {value}" if shared else value


def no_gold(report: Report) -> Remark:
    return WITHHELD if report.evidence.hidden.any() else NO_GOLD


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
