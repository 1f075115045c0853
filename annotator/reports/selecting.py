"""Finding the mentions behind a count in a report."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from annotator.reports.grouping import META, Facet
from annotator.reports.levels import TargetScores
from annotator.reports.reporting import Report
from annotator.reports.scoring import ALL
from annotator.reports.tabulating import Columns
from annotator.studies.access import Right
from assertion import DEFAULT_ALGORITHM, InputError
from assertion.schema import CODE
from assertion.scoring import Level
from assertion.scoring.units import YES
from assertion.stats import MISSING
from assertion.stats.accuracy import INVENTED, Counts
from assertion.stats.arrays import Bools, Ints
from assertion.stats.comparison import paired_test

Selection = Mapping[str, Any]

NOTHING = "(none)"  # in a query, in place of a label
CELLS = {
    "tp": "true positives",
    "fp": "false positives",
    "fn": "false negatives",
    "tn": "true negatives",
    "wrong": "errors",
    "only": "right where the other algorithm is wrong",
    "disputed": "disagreed on",
    "positive": "positive in the gold",
    "unplaced": "quotes that are not in the note",
    "rejected": "fixed mentions that were rejected",
}


class Matches(NamedTuple):
    """Some rows of a table of mentions, in both parts of the study, and words that say what they have in common."""

    mentions: Columns
    rows: Ints
    title: str
    conditions: list[str]


def matches(report: Report, selection: Selection) -> Matches:
    kinds = {
        "gold": _gold,
        "ratings": _choices if "choice" in selection else _ratings,
        "spans": _spans,
        "units": _units,
    }
    return kinds[selection.get("of", "gold")](report, selection)


def _code(report: Report, label: str, nothing: int = MISSING) -> int:
    if label not in (*report.values, NOTHING):
        raise InputError(f"“{label}” is not a label of {report.attribute}.")
    return report.values.index(label) if label in report.values else nothing


def _group(facet: Facet, selection: Selection, conditions: list[str]) -> Bools:
    chosen = facet.having(selection.get("key", ""))
    if chosen.any():
        by = {"aid": "items", "group": "sentences"}.get(selection["by"], selection["by"].removeprefix(META))
        conditions.append(f"{by}: {facet.names[facet.codes[chosen.argmax()]]}")
    return chosen


def _gold(report: Report, selection: Selection) -> Matches:
    gold, system, attribute, label = report.gold_of(ALL), report.system, report.attribute, report.label
    view, cell = selection.get("view", ALL), selection.get("cell", "")
    mentions, scores = gold.rows(system), gold.scores(system, attribute)[ALL]
    # Only a count of errors takes in the mentions that an algorithm invented.
    chosen = scores.scored & ((scores.gold != INVENTED) | bool(cell or "gold" in selection))
    chosen &= gold.views.get(view, gold.chosen)[mentions["item"]]
    conditions = [f"{view} gold"] * (view != ALL)
    sides = ("gold", scores.gold, INVENTED, "gold"), ("said", scores.predicted, MISSING, f"{system.name} said")
    for name, labels, nothing, whose in sides:
        if name in selection:
            chosen &= labels == _code(report, selection[name], nothing)
            conditions.append(f"{whose}: {selection[name]}")
    if by := selection.get("by"):
        facet = gold.phrases(system) if by == "phrase" else report.grouping.facet(mentions, by, gold.arms)
        chosen &= _group(facet, selection, conditions)

    subject = attribute if label is None else f"“{report.values[label]}”"
    title = f"Gold mentions, by {attribute}"
    if cell == "only":
        if gold.end_to_end(system) or gold.end_to_end(report.other):
            raise InputError("Two algorithms are compared on the gold's spans: add scoring=gold-spans.")
        chosen &= scores.rows("right", label) & gold.scores(report.other, attribute)[ALL].rows("wrong", label)
        title = f"Where {system.name} is right about {subject} and {report.other.name} is wrong"
    elif cell:
        if cell != "wrong" and (cell not in Counts._fields or label is None):
            raise InputError("That kind of count needs a label, or is not a count of gold mentions.")
        chosen &= scores.rows(cell, label)
        title = f"{CELLS[cell].capitalize()} of {system.name} on {subject}"
    return Matches(mentions, np.flatnonzero(chosen), title, conditions)


def _ratings(report: Report, selection: Selection) -> Matches:
    ratings, attribute, conditions = report.ratings, report.attribute, list[str]()
    votes = np.stack([ratings.gave(attribute, code) for code in range(len(report.values))])
    chosen = votes.sum(axis=0) > 1
    if disputed := selection.get("cell") == "disputed":
        chosen &= np.count_nonzero(votes, axis=0) > 1
    labels = [_code(report, selection[name]) for name in ("first", "second") if name in selection]
    if len(labels) == 2:
        chosen &= ratings.confused(attribute, *labels)
    for label, whose in ("first", "one"), ("second", "another"):
        if label in selection:
            if (rater := selection.get(whose)) is not None:
                report.access.require(Right.MANAGE)  # an adjudicator may not learn which rater said what
            chosen &= ratings.gave(attribute, _code(report, selection[label]), rater) > 0
            conditions.append(f"{dict(enumerate(ratings.names)).get(rater, 'a rater')} said: {selection[label]}")  # type: ignore[arg-type]
    if by := selection.get("by"):
        chosen &= _group(report.rated_facet(by), selection, conditions)
    title = f"Mentions whose {attribute} was {'disagreed on' if disputed else 'labelled by two or more raters'}"
    return Matches(ratings.mentions, ratings.once(attribute, chosen), title, conditions)


def _choices(report: Report, selection: Selection) -> Matches:
    name, disputed = selection["choice"], selection.get("cell") == "disputed"
    if name not in report.ratings.choices:
        raise InputError(f"No rater has answered “{name}”.")
    choice, how = report.ratings.choices[name], "disagreed on" if disputed else "chosen by two or more raters"
    title = f"Mentions whose concept was {how}" if name == CODE else f"Items whose answer to {name} was {how}"
    return Matches(choice.rows, choice.shared(disputed=disputed), title, [])


def unit_scores(report: Report, selection: Selection) -> TargetScores:
    levels, level = report.levels_of(ALL), report.target.counted_by(report.level)
    if selection.get("cell") != "positive":
        return levels.scores(report.system, report.target, level)
    if level == Level.MENTION:
        raise InputError("Prevalence is counted by note or by patient.")
    return levels.prevalence(report.target, level)


def unit_facet(report: Report, scores: TargetScores, by: str, part: str) -> Facet:
    """The group of each row of these scores, by a metadata field."""
    if not by.startswith(META):
        raise InputError("Scores by concept are grouped by a metadata field.")
    levels = report.levels_of(part)
    items = report.grouping.facet({"item": np.arange(len(levels.gold.chosen))}, by, levels.gold.arms)
    return levels.facet(items, scores, report.target, report.level)


def _units(report: Report, selection: Selection) -> Matches:
    system, target, scores = report.system, report.target, unit_scores(report, selection)
    view, cell, level = selection.get("view", ALL), selection.get("cell", "tp"), target.counted_by(report.level)
    if view not in scores.views or cell not in (*Counts._fields, "only", "positive"):
        raise InputError("There is no such count by concept.")
    title = f"{CELLS[cell].capitalize()} of {system.name} for {target.name}, by {level}"
    if cell == "only":
        first, second = report.levels_of(ALL).paired([system, report.other], target, level)[view]
        rows = paired_test(first, second, YES).only_first
        title = f"The {level}s where {system.name} is right about {target.name} and {report.other.name} is wrong"
    elif cell == "positive":
        rows = np.flatnonzero(scores.views[view].rows("tp", YES))
        title = f"The {level}s that are positive for {target.name} in the gold"
    else:
        rows = np.flatnonzero(scores.views[view].rows(cell, YES))
    conditions = [f"{view} gold"] * (view != ALL)
    if by := selection.get("by"):
        rows = rows[_group(unit_facet(report, scores, by, ALL), selection, conditions)[rows]]
    return Matches({"item": scores.items}, rows, title, conditions)


def _spans(report: Report, selection: Selection) -> Matches:
    view, match, cell = selection.get("view", ALL), selection.get("match", "exact"), selection.get("cell", "tp")
    name = report.system.name
    if cell in ("unplaced", "rejected"):
        table = report.gold_of(ALL).rejected if cell == "rejected" else report.gold_of(ALL).unplaced(report.system)
        title = CELLS[cell].capitalize() + f", from {name}" * (cell == "unplaced")
        return Matches(table, np.arange(len(table["item"])), title, [])
    found = report.gold_of(ALL).found(report.system if report.system.finds else report.known[DEFAULT_ALGORITHM], view)
    score = found.finding(overlapping=match == "overlapping")
    kinds = {
        "tp": (found.gold, score.found, f"Gold spans that {name} found"),
        "fn": (found.gold, ~score.found, f"Gold spans that {name} missed"),
        "fp": (found.system, ~score.right, f"Spans that {name} found and the gold lacks"),
    }
    if cell not in kinds:
        raise InputError("Spans are counted as tp, fp or fn.")
    rows, chosen, title = kinds[cell]
    mentions = {"item": rows.owner, "start": rows.start, "end": rows.end}
    return Matches(mentions, np.flatnonzero(chosen), title, [f"{match} match", *[f"{view} gold"] * (view != ALL)])
