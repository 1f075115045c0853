"""Dividing a file's labels among the study's items, for each rater or for the gold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from annotator.corpus.models import Item
from annotator.corpus.spans import bare, deal
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.models import Study
from assertion import Document, Mention


@dataclass
class ItemLabels:
    """One rater's labels, or the gold, each by item."""

    records: dict[int, Document] = field(default_factory=dict)
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    answers: dict[int, dict[str, str]] = field(default_factory=dict)
    misfits: list[tuple[Document, str]] = field(default_factory=list)  # records that were left out, with the cause


def is_labelled(record: Document) -> bool:
    """An empty list of mentions says that there are none. No list says that nobody has looked."""
    return record.mentions is not None or bool(record.answers)


def rater_of(record: Document, layer: Layer) -> str:
    """The rater's name, or "" for gold, a run or plain notes."""
    return (layer.name or record.rater or "") if layer.kind == LayerKind.RATER else ""


def share_out(study: Study, records: Sequence[Document], layer: Layer) -> dict[str, ItemLabels]:
    """Each rater's labels, by name. Records of documents that the study lacks are skipped."""
    labelled, attributes = list(filter(is_labelled, records)), study.schema.names
    documents = study.documents.filter(name__in=[record.id for record in labelled])
    items: dict[str, list[list[Any]]] = defaultdict(list)
    rows = Item.objects.filter(document__in=documents).order_by("start")
    for name, *item in rows.values_list("document__name", "pk", "start", "end", "ratable", "spans"):
        items[name].append(item)

    shared: dict[str, ItemLabels] = defaultdict(ItemLabels)
    for record in labelled:
        if record.id not in items:
            continue
        theirs, bounds = shared[rater_of(record, layer)], [(start, end) for _, start, end, *_ in items[record.id]]
        shares, strays = deal((bare(mention, attributes) for mention in record.mentions or ()), bounds)
        if strays:
            where = f"{strays[0].start}-{strays[0].end}"
            theirs.misfits.append((record, f"has a mention at {where} that is in none of the study's sentences."))
            continue
        # Gold that gives a note no mention is kept even if the note has nothing to rate, since it is a true negative.
        negative = layer.kind == LayerKind.GOLD and not any(shares) and not any(row[3] for row in items[record.id])
        for (key, _, _, ratable, fixed), share in zip(items[record.id], shares, strict=True):
            codes = {mention.span: mention.code for mention in fixed or ()}
            for mention in share:
                mention.code = mention.code or codes.get(mention.span)
            if share or ratable or negative or record.answers:
                theirs.records[key], theirs.mentions[key], theirs.answers[key] = record, share, record.answers
    return shared
