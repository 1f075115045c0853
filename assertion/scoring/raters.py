"""Raters' mentions, compared with each other's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assertion.schema import Schema
from assertion.scoring.rows import MentionRows, encode_labels
from assertion.stats.agreement import Agreement
from assertion.stats.arrays import MISSING, Ints, bound, codes, renumber
from assertion.stats.spans import SpanAgreement, Spans

PUBLIC_COEFFICIENTS = ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")


@dataclass(frozen=True, eq=False)
class RaterAgreement:
    """Each attribute's agreement has a row for each judgment, in order. The arrays have an entry for each task."""

    attributes: dict[str, Agreement]
    judgments: MentionRows
    items: Ints
    raters: Ints
    clusters: Ints
    questions: dict[str, Agreement] = field(default_factory=dict)  # see `agree_on_questions`

    def finding(self, searched: ArrayLike | None = None) -> SpanAgreement:
        """How well the spans agree, whatever their labels, in the tasks where raters could mark spans."""
        kept = np.ones(len(self.items), dtype=bool) if searched is None else np.asarray(searched, dtype=bool)
        task, start, end = self.judgments.spans(kept[self.judgments.owner]).table()
        spans = Spans((np.cumsum(kept) - 1)[task], start, end)
        return SpanAgreement(spans, self.items[kept], self.raters[kept], self.clusters[kept])


def agreement_json(agreements: Mapping[str, Agreement]) -> dict[str, Any]:
    """{ATTRIBUTE: {"n", coefficients}} for the attributes or questions that any rater has labelled."""
    return {
        attribute: {"n": raters.n, **{name: raters.coefficient(name).to_json() for name in PUBLIC_COEFFICIENTS}}
        for attribute, raters in agreements.items()
        if (raters.labels != MISSING).any()
    }


def agree(
    schema: Schema, judgments: MentionRows, items: ArrayLike, raters: ArrayLike, clusters: ArrayLike
) -> RaterAgreement:
    """Agreement on each attribute, over the mentions whose spans match exactly.

    A judgment's owner is its task. `items`, `raters` and `clusters` give a number, such as a key, for each task.
    """
    item = codes(items, "items")
    rater, cluster = codes(raters, "raters", like=item), codes(clusters, "clusters", like=item)
    task = judgments.owner
    mention = renumber(item)[1][task]
    for edge in judgments.start, judgments.end:
        mention = renumber(mention * bound(edge) + edge)[1]
    agreements = {
        name: Agreement(mention, rater[task], judgments.labels[name], cluster[task], n_labels=len(values))
        for name, values in schema.values.items()
    }
    return RaterAgreement(agreements, judgments, item, rater, cluster)


def agree_on_questions(
    schema: Schema, answers: Sequence[Mapping[str, str]], items: ArrayLike, raters: ArrayLike, clusters: ArrayLike
) -> dict[str, Agreement]:
    """Agreement on each question. Every argument but the schema has an entry for each task."""
    item = renumber(codes(items, "items"))[1]
    labels = {each: encode_labels(each, (given.get(each.name) for given in answers)) for each in schema.questions}
    return {each.name: Agreement(item, raters, labels[each], clusters, n_labels=len(each.values)) for each in labels}
