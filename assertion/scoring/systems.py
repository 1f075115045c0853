"""A system's mentions, scored against the gold's."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assertion.schema import Schema
from assertion.scoring.rows import MentionRows
from assertion.stats.accuracy import INVENTED, MEASURES, Counts, Evaluation
from assertion.stats.arrays import MISSING, Bools, Ints, codes
from assertion.stats.estimate import Estimate
from assertion.stats.spans import Spans, SpanScore, find_spans, partners


@dataclass(frozen=True, eq=False)
class Scores:
    """Each evaluation has a row for each gold mention, in order, and then one for each that the system invented."""

    attributes: dict[str, Evaluation]
    gold: MentionRows
    system: MentionRows
    partner: Ints  # for each gold mention, the system's row that it is matched with, or MISSING
    invented: Ints  # the system's rows that match no gold mention, and are false positives
    not_judged: Ints  # the system's rows that match no gold mention, and are left out of the scores
    clusters: Ints  # for each item
    searched: Bools  # for each item

    def per_row(self, of_gold: ArrayLike, of_system: ArrayLike) -> NDArray[Any]:
        """Given a value for each mention of each side, such as its term, the value for each row of the evaluations."""
        return np.concatenate([np.asarray(of_gold), np.asarray(of_system)[self.invented]])

    @cached_property
    def said_in_row(self) -> Ints:
        """For each row of the evaluations, the system's row, or MISSING."""
        return np.concatenate([self.partner, self.invented])

    @cached_property
    def row_of(self) -> Ints:
        """For each of the system's rows, its row in the evaluations, or MISSING where it is not judged."""
        rows = np.full(len(self.system) + 1, MISSING)
        rows[self.said_in_row] = np.arange(len(self.said_in_row))
        return rows[:-1]

    @property
    def spans(self) -> Spans:
        """Each row's item, start and end."""
        return Spans(*map(self.per_row, self.gold.spans(), self.system.spans()))

    def finding(self, *, overlapping: bool = False) -> SpanScore:
        """How well the system finds the spans of the searched items, whatever their labels."""
        ours, theirs = (rows.spans(self.searched[rows.owner]) for rows in (self.gold, self.system))
        return find_spans(ours, theirs, self.clusters, overlapping=overlapping)


def label_json(scores: Evaluation, label: int, measure: Callable[[str], Estimate]) -> dict[str, Any]:
    """Counts and measures. Where the system predicts nothing, the counts are null and the measures say why."""
    counts = scores.counts(label)._asdict() if scores.predicts else dict.fromkeys(Counts._fields)
    return {**counts, **{name: measure(name).to_json() for name in MEASURES}}


def evaluation_json(schema: Schema, evaluations: Mapping[str, Evaluation]) -> dict[str, Any]:
    """{ATTRIBUTE: {VALUE: counts and measures}} for the attributes that have gold."""
    return {
        name: {
            value: label_json(scores, label, partial(scores.measure, label=label))
            for label, value in enumerate(schema[name].values)
        }
        for name, scores in evaluations.items()
        if scores.n
    }


def score(
    schema: Schema,
    gold: MentionRows,
    system: MentionRows,
    clusters: ArrayLike,
    *,
    end_to_end: bool = False,
    searched: ArrayLike | None = None,
    refuted: ArrayLike | None = None,
    predicts: Collection[str] | None = None,
) -> Scores:
    """Score each attribute. Both sides number the items alike, and each array has an entry for each item.

    By default this scores *labelling*: a gold mention is compared with the system's on exactly the same span, and the
    system's other mentions are not judged. With `end_to_end`, spans are matched one to one by overlap, and a mention
    that the gold lacks is a false positive, unless its item was not `searched`: raters could not mark spans there.
    `refuted` marks the system's mentions that are false positives even there. Either way, a gold mention that the
    system lacks is a miss.

    `predicts` names the system's attributes; by default, those that it has labelled.

    >>> from assertion import STANDARD, Mention
    >>> gold = MentionRows.of(STANDARD, [[Mention(0, 10, "present")]])
    >>> system = MentionRows.of(STANDARD, [[Mention(6, 10, "present"), Mention(20, 25, "present")]])
    >>> score(STANDARD, gold, system, [0], end_to_end=True).attributes["status"].counts(0)
    Counts(tp=1, fp=1, fn=0, tn=0)
    """
    cluster = codes(clusters, "clusters")
    is_searched = np.ones(len(cluster), dtype=bool) if searched is None else np.asarray(searched, dtype=bool)
    partner = partners(gold.spans(), system.spans(), overlapping=end_to_end)
    unmatched = np.delete(np.arange(len(system)), partner[partner != MISSING])
    is_refuted = np.zeros(len(system), dtype=bool) if refuted is None else np.asarray(refuted, dtype=bool)
    judged = (is_searched[system.owner] | is_refuted)[unmatched] & end_to_end
    invented = unmatched[judged]
    item = np.concatenate([gold.owner, system.owner[invented]])
    if predicts is None:
        # A system with no mentions is scored as missing everything, not as predicting no attribute.
        predicts = system.labelled if len(system) else schema.names

    evaluations = {}
    for attribute in schema.attributes:
        truth, said = gold.labels[attribute.name], system.labels[attribute.name]
        # An item whose gold mentions all lack this attribute can give no true positive, so it gives no false one.
        unasked = np.setdiff1d(gold.owner[truth == MISSING], gold.owner[truth != MISSING])
        counted = (said[invented] != MISSING) & ~np.isin(system.owner[invented], unasked)
        evaluations[attribute.name] = Evaluation(
            np.concatenate([truth, np.where(counted, INVENTED, MISSING)]),
            np.concatenate([np.append(said, MISSING)[partner], said[invented]]),
            cluster[item],
            n_labels=len(attribute.values),
            predicts=attribute.name in predicts,
        )
    return Scores(evaluations, gold, system, partner, invented, unmatched[~judged], cluster, is_searched)
