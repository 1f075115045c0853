"""Finding the mentions that a count counted."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from annotator.reports.facets import META, Facet
from annotator.reports.layers import Items
from annotator.reports.options import ALL
from annotator.reports.report import Report
from annotator.reports.selection import CELLS
from assertion import InputError
from assertion.stats import MISSING
from assertion.stats.arrays import Bools, Ints, bound

Selection = Mapping[str, Any]


class Matches(NamedTuple):
    """Spans in both parts of the study, and words that say what they have in common."""

    items: Items
    table: Ints  # a column a span: its item's position, its start and its end
    title: str
    conditions: list[str]

    def in_part(self, *, test: bool) -> Ints:
        """A row a span: its item's key, its start and its end."""
        item, start, end = self.table[:, self.items.test[self.table[0]] == test]
        return np.stack([self.items["item"][item], start, end], axis=1)


def matches(report: Report, selection: Selection) -> Matches:
    return {"gold": _gold, "ratings": _ratings, "spans": _spans}[selection.get("of", "gold")](report, selection)


def _code(report: Report, label: str) -> int:
    if label not in (*report.values, "none"):
        raise InputError(f"“{label}” is not a label of {report.attribute}.")
    return MISSING if label == "none" else report.values.index(label)


def _group(facet: Facet, selection: Selection, conditions: list[str]) -> Bools:
    chosen = facet.having(selection.get("key", ""))
    if chosen.any():
        by = {"aid": "items", "group": "sentences"}.get(selection["by"], selection["by"].removeprefix(META))
        conditions.append(f"{by}: {facet.names[facet.codes[chosen.argmax()]]}")
    return chosen


def _gold(report: Report, selection: Selection) -> Matches:
    gold, system, attribute, label = report.gold_of(ALL), report.system, report.attribute, report.label
    truth, said = gold.labels(attribute), gold.predictions(system, attribute)
    view, cell = selection.get("view", ALL), selection.get("cell", "")
    chosen = (truth != MISSING) & gold.views.get(view, True)
    conditions = [f"{view} gold"] * (view != ALL)
    for name, labels, whose in ("gold", truth, "gold"), ("said", said, f"{system.name} said"):
        if name in selection:
            chosen &= labels == _code(report, selection[name])
            conditions.append(f"{whose}: {selection[name]}")
    if by := selection.get("by"):
        chosen &= _group(gold.phrases(system) if by == "phrase" else gold.facet(by), selection, conditions)

    def right(labels: Ints) -> Bools:
        return np.asarray(labels == truth if label is None else (labels == label) == (truth == label))

    subject = attribute if label is None else f"“{report.values[label]}”"
    title = f"Gold mentions, by {attribute}"
    if cell == "only":
        chosen &= right(said) & ~right(gold.predictions(report.other, attribute))
        title = f"Where {system.name} is right about {subject} and {report.other.name} is wrong"
    elif cell:
        if cell == "disputed" or (cell != "wrong" and label is None):
            raise InputError("That kind of count needs a label, or is not a count of gold mentions.")
        chosen &= right(said) == (cell in ("tp", "tn"))
        if cell != "wrong":
            chosen &= (said == label) == (cell in ("tp", "fp"))
        title = f"{CELLS[cell].capitalize()} of {system.name} on {subject}"
    return Matches(gold.items, np.stack([gold.item, gold["start"], gold["end"]])[:, chosen], title, conditions)


def _ratings(report: Report, selection: Selection) -> Matches:
    ratings = report.ratings
    labels, mentions = ratings[report.attribute], ratings.mentions

    def votes(rows: Bools) -> Ints:
        """For each judgment, how many of its mention's judgments are among these."""
        return np.bincount(mentions[rows], minlength=bound(mentions))[mentions]

    labelled, conditions = labels != MISSING, list[str]()
    chosen = labelled & (votes(labelled) > 1)
    if selection.get("cell") == "disputed":
        chosen &= sum(votes(labels == code) > 0 for code in range(len(report.values))) > 1
    for label, rater in ("first", "one"), ("second", "another"):
        if label in selection:
            gave = labels == _code(report, selection[label])
            twice = rater not in selection and selection.get("first") == selection.get("second")
            chosen &= votes(gave & (ratings.raters == selection[rater]) if rater in selection else gave) > twice
            conditions.append(f"{ratings.names.get(selection.get(rater, 0), 'a rater')} said: {selection[label]}")
    if by := selection.get("by"):
        chosen &= _group(ratings.facet(by), selection, conditions)
    once = np.flatnonzero(chosen)[np.unique(mentions[chosen], return_index=True)[1]]
    what = "disagreed on" if selection.get("cell") == "disputed" else "labelled by two or more raters"
    table = np.stack([ratings.item[once], ratings["start"][once], ratings["end"][once]])
    return Matches(ratings.items, table, f"Mentions whose {report.attribute} was {what}", conditions)


def _spans(report: Report, selection: Selection) -> Matches:
    gold, system = report.gold_of(ALL), report.system
    view, match, cell = selection.get("view", ALL), selection.get("match", "exact"), selection.get("cell", "tp")
    ours, theirs = gold.spans(system, view)
    score = gold.finding(system, view, overlapping=match == "overlapping")
    kinds = {
        "tp": (ours, score.found, f"Gold spans that {system.name} found"),
        "fn": (ours, ~score.found, f"Gold spans that {system.name} missed"),
        "fp": (theirs, ~score.right, f"Spans that {system.name} found and the gold lacks"),
    }
    if cell not in kinds:
        raise InputError("Spans are counted as tp, fp or fn.")
    spans, chosen, title = kinds[cell]
    return Matches(gold.items, spans.table()[:, chosen], title, [f"{match} match", *[f"{view} gold"] * (view != ALL)])
