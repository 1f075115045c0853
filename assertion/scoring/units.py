"""Yes-or-no claims, such as "has gout", from arrays: for each mention, or for each note or patient."""

from typing import NamedTuple

import numpy as np

from assertion.scoring.systems import Scores
from assertion.stats.accuracy import INVENTED, Evaluation
from assertion.stats.arrays import MISSING, Bools, Ints

YES = 1  # the label of a positive row
FIXED_MENTIONS = "the mentions were fixed, so raters could not add any that were missed"


class ConceptMentions(NamedTuple):
    """One side's mentions of a concept."""

    rows: Ints  # their positions among all that side's mentions
    positive: Bools


class UnitScores(NamedTuple):
    evaluation: Evaluation
    items: Ints  # for each of its rows, one of that row's items
    not_judged: int = 0  # units that the system calls positive only on mentions that no rater could judge


def on_fixed_mentions(scores: Evaluation, *, end_to_end: bool) -> Evaluation:
    """The same scores, without the figures that need raters to have looked for missed mentions.

    Prevalence always needs that. End to end, so does every measure but PPV.
    """
    needing_negatives = ("sensitivity", "specificity", "npv", "f1", "accuracy") if end_to_end else ()
    return scores.without(("share", *needing_negatives), FIXED_MENTIONS)


def score_mentions(
    matched: Scores, gold: ConceptMentions, system: ConceptMentions, *, predicts: bool
) -> tuple[UnitScores, Ints]:
    """Whether each mention is positive for a concept; and for each row, its place among `matched`'s rows.

    The gold's rows come first. A system's mention whose gold partner has another concept counts as INVENTED.
    """
    place = matched.row_of[system.rows]
    rows = np.concatenate([gold.rows, np.setdiff1d(place[place != MISSING], gold.rows)])
    truth = np.concatenate([gold.positive, np.full(len(rows) - len(gold.rows), INVENTED)])
    said = np.where(np.isin(rows, place), np.isin(rows, place[system.positive]), MISSING)
    items = matched.per_row(matched.gold.owner, matched.system.owner)[rows]
    return UnitScores(Evaluation(truth, said, matched.clusters[items], n_labels=2, predicts=predicts), items), rows


def concept_calls(matched: Scores, gold: ConceptMentions, system: ConceptMentions) -> tuple[Ints, Ints, Ints]:
    """For a concept, the items that `score_units` takes as `real`, `called` and `judged`."""
    calling, owner = system.rows[system.positive], matched.system.owner
    judged = calling[matched.row_of[calling] != MISSING]
    return matched.gold.owner[gold.rows[gold.positive]], owner[calling], owner[judged]


def score_units(
    unit: Ints, clusters: Ints, has_gold: Bools, real: Ints, called: Ints, judged: Ints, *, predicts: bool
) -> UnitScores:
    """A row for each note or patient, which is positive if any of its items that have gold is.

    `unit`, `clusters` and `has_gold` have an entry for each item. `real` lists the gold's positive items and `called`
    the system's. `judged` lists the called items in which raters could check the system's mention.
    """
    item_of = np.zeros(int(unit.max(initial=-1)) + 1, dtype=np.int64)
    item_of[unit] = np.arange(len(unit))

    def units(items: Ints) -> Bools:
        return np.bincount(unit[items[has_gold[items]]], minlength=len(item_of)) > 0

    truth, said = units(real), units(called)
    unjudged = said & ~truth & ~units(judged)
    scored = np.where(units(np.arange(len(unit))) & ~unjudged, truth, MISSING)
    evaluation = Evaluation(scored, said, clusters[item_of], n_labels=2, predicts=predicts)
    return UnitScores(evaluation, item_of, int(unjudged.sum()))
