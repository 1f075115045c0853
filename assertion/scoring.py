"""From labelled documents to statistics, and from statistics to the JSON that commands and the API give."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from assertion.errors import InputError
from assertion.records import ATTRIBUTES, Document
from assertion.stats import MISSING
from assertion.stats.accuracy import MEASURES, Counts, Evaluation
from assertion.stats.agreement import Agreement
from assertion.stats.arrays import Ints, encode
from assertion.stats.spans import Spans

DEFAULT_GROUP = "patient"
PUBLIC_COEFFICIENTS = ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")
CODES: dict[str, dict[str | None, int]] = {
    name: {None: MISSING, **{value: code for code, value in enumerate(values)}} for name, values in ATTRIBUTES.items()
}


def evaluation_json(evaluations: Mapping[str, Evaluation]) -> dict[str, Any]:
    """{ATTRIBUTE: {VALUE: counts and measures}} for the attributes that have gold.

    Where the algorithm does not predict an attribute, its counts are null and its measures say why.
    """

    def row(scores: Evaluation, label: int) -> dict[str, Any]:
        counts = scores.counts(label)._asdict() if scores.predicts else dict.fromkeys(Counts._fields)
        return {**counts, **{name: scores.measure(name, label).to_json() for name in MEASURES}}

    return {
        attribute: {value: row(scores, label) for label, value in enumerate(ATTRIBUTES[attribute])}
        for attribute, scores in evaluations.items()
        if scores.n
    }


def agreement_json(agreements: Mapping[str, Agreement]) -> dict[str, Any]:
    """{ATTRIBUTE: {"n", coefficients}} for the attributes that any rater has labelled."""
    return {
        attribute: {"n": raters.n, **{name: raters.coefficient(name).to_json() for name in PUBLIC_COEFFICIENTS}}
        for attribute, raters in agreements.items()
        if (raters.labels != MISSING).any()
    }


@dataclass
class Layer:
    """One source's labels: the gold, a run, or a rater's judgments."""

    ids: set[str] = field(default_factory=set)
    marked: list[int] = field(default_factory=list)  # the documents in which it looked for mentions
    cells: list[int] = field(default_factory=list)  # each mention's document, start, end, number and label codes

    def table(self) -> Ints:
        return np.array(self.cells, dtype=np.int64).reshape(-1, 4 + len(ATTRIBUTES)).T

    def spans(self, documents: Sequence[int]) -> Spans:
        table = self.table()
        return Spans(*table[:3, np.isin(table[0], documents)])


class Alignment:
    """Lines up the mentions of several layers, by document id and exact span. It keeps no note's text.

    Documents are clustered by the metadata field `group_by`, which must then occur; by default, by patient if given.
    """

    def __init__(self, group_by: str | None = None) -> None:
        self.group_by = group_by
        self.layers: dict[str, Layer] = {}
        self._documents: dict[str, tuple[int, int, str]] = {}  # id -> number, hash of its text, first layer
        self._groups: dict[int, str] = {}
        self._mentions: dict[tuple[int, int, int], int] = {}

    def add(self, name: str, document: Document, *, groups: bool = True) -> None:
        """Add a document to a layer. With `groups`, its metadata helps to decide its cluster."""
        layer = self.layers.get(name) or self.layers.setdefault(name, Layer())

        def refuse(cause: str) -> InputError:
            return InputError(f"document “{document.id}” {cause}", document.file, document.line)

        if document.id in layer.ids:
            raise refuse("occurs twice, or has the labels of more than one rater")
        layer.ids.add(document.id)
        entry = len(self._documents), hash(document.text), name
        number, text, source = self._documents.setdefault(document.id, entry)
        if text != entry[1]:
            raise refuse(f"has a different text in {source}")
        by = self.group_by or DEFAULT_GROUP
        if groups and document.meta.get(by) not in (None, ""):
            group = document.group(by)
            if self._groups.setdefault(number, group) != group:
                raise refuse(f"has a different “{by}” in another rater's copy")
        if document.mentions is None:
            return
        layer.marked.append(number)
        seen = set()
        for mention in document.mentions:
            key = number, mention.start, mention.end
            if key in seen:
                raise refuse(f"has two mentions at {mention.start} to {mention.end}")
            seen.add(key)
            layer.cells += key
            layer.cells.append(self._mentions.setdefault(key, len(self._mentions)))
            layer.cells += [code[getattr(mention, attribute)] for attribute, code in CODES.items()]

    def clusters(self) -> Ints:
        """Each document's cluster."""
        if self.group_by and not self._groups:
            raise InputError(f"no document has “{self.group_by}” in its metadata, so there is nothing to group by")
        return encode(self._groups.get(number, number) for number in range(len(self._documents)))[0]

    def evaluations(self, gold: str, predicted: str) -> dict[str, Evaluation]:
        """One layer scored against another, for each attribute."""
        truth, answers = self.layers[gold].table(), self.layers[predicted].table()
        clusters = self.clusters()[truth[0]]
        results = {}
        for column, (attribute, values) in enumerate(ATTRIBUTES.items(), 4):
            labels = np.full(len(self._mentions), MISSING)
            labels[answers[3]] = answers[column]
            # A run that found nothing has missed everything. It has not declined an attribute.
            predicts = bool((labels != MISSING).any()) or not answers.size
            results[attribute] = Evaluation(
                truth[column], labels[truth[3]], clusters, n_labels=len(values), predicts=predicts
            )
        return results

    def agreements(self) -> dict[str, Agreement]:
        """The agreement of all the layers, for each attribute."""
        tables = [layer.table() for layer in self.layers.values()]
        raters = np.repeat(np.arange(len(tables)), [table.shape[1] for table in tables])
        rows = np.concatenate(tables, axis=1)
        clusters = self.clusters()[rows[0]]
        return {
            attribute: Agreement(rows[3], raters, rows[column], clusters, n_labels=len(values))
            for column, (attribute, values) in enumerate(ATTRIBUTES.items(), 4)
        }


def align_run(gold: Iterable[Document], predicted: Iterable[Document], group_by: str | None = None) -> Alignment:
    """The layers "the gold" and "the predictions". The gold alone decides the clusters."""
    alignment = Alignment(group_by)
    truth, answers = alignment.layers["the gold"], alignment.layers["the predictions"] = Layer(), Layer()
    for document in gold:
        alignment.add("the gold", document)
    if (truth.table()[4:] == MISSING).all():
        raise InputError("the gold has no labelled mention, so there is nothing to score")
    for document in predicted:
        alignment.add("the predictions", document, groups=False)
    if truth.ids.isdisjoint(answers.ids):
        raise InputError("the gold and the predictions have no document id in common")
    return alignment


def align_raters(sources: Mapping[str, Iterable[Document]], group_by: str | None = None) -> Alignment:
    """A layer for each named source, or for each rater in a source that names its raters."""
    alignment = Alignment(group_by)
    for name, documents in sources.items():
        empty = True
        for document in documents:
            alignment.add(f"{name} ({document.rater})" if document.rater else name, document)
            empty = False
        if empty:
            raise InputError("there is no document in it", name)
    layers = alignment.layers.values()
    if len(layers) < 2:
        raise InputError("agreement needs two or more raters: give a file for each, or one that names its raters")
    if sum(len(layer.ids) for layer in layers) == len(set().union(*(layer.ids for layer in layers))):
        raise InputError("no two raters have a document id in common")
    if all((layer.table()[4:] == MISSING).all() for layer in layers):
        raise InputError("no rater has a labelled mention, so there is nothing to compare")
    return alignment
