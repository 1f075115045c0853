"""Writing one layer of a study in any format."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.db.models.functions import Length

import assertion
from annotator.corpus.batches import weighed_chunks
from annotator.corpus.models import Document
from annotator.studies import audit
from annotator.studies.access import Access, Right
from annotator.studies.jobs import Progress, no_progress
from annotator.transfer.layers import Kind, Layer
from annotator.transfer.machine import Machine
from annotator.transfer.wording import counted
from annotator.transfer.work import Notes, Work
from assertion import InputError, formats

WRITABLE = {name: format for name, format in formats.FORMATS.items() if format.can_write}

Labelling = Callable[[Notes], Iterator[assertion.Document]]


def open_layer(access: Access, layer: Layer, format: str, counts: Counter[str]) -> Labelling:
    """What gives notes the layer's labels, counting all that it leaves out. Refuses an export that can't be made."""
    access.require(Right.MANAGE)
    if format not in WRITABLE:
        raise InputError(f"{format[:40]!r} is not a format to export in. Choose from: {', '.join(WRITABLE)}.")
    if layer.kind == Kind.NOTES:
        return _with_given_spans
    if layer.kind == Kind.RUN:
        return Machine(access, layer.name, counts).label
    # NOTE_NLP's rows point into the warehouse's own notes, so they must keep those ids and offsets.
    return Work(access, layer, counts, excerpts=format != "omop").label


def export_layer(
    access: Access, layer: Layer, format: str, path: Path, progress: Progress = no_progress
) -> dict[str, Any]:
    """Returns the counts, a `message`, and `notes` on what was left out."""
    counts = Counter[str]()
    label = open_layer(access, layer, format, counts)
    summary = formats.write((each for notes in _notes(access, progress) for each in label(notes)), path, format)
    for what, number in counts.items():
        summary.count(what, number)
    if layer.kind == Kind.GOLD and format != "jsonl":
        summary.count("Mentions written without the way that they became gold, which jsonl holds", summary.mentions)
    audit.log(access, "exported", f"{layer} as {format}: {summary.documents} documents")
    return {
        "message": f"Exported {counted(summary.documents, 'document')} with {counted(summary.mentions, 'mention')}.",
        "notes": summary.notes,
        "documents": summary.documents,
        "mentions": summary.mentions,
    }


def _notes(access: Access, progress: Progress) -> Iterator[Notes]:
    """Each batch is a query of its own: a cursor left open would keep SQLite from taking this connection's writes."""
    sizes, done = list(access.documents().order_by("pk").values_list("pk", Length("text"))), 0
    for batch in weighed_chunks(sizes, lambda row: row[1]):
        progress(done, len(sizes))
        done += len(batch)
        rows = Document.objects.filter(pk__in=[key for key, _ in batch]).order_by("pk")
        yield {key: assertion.Document(*row) for key, *row in rows.values_list("pk", "name", "text", "meta")}


def _with_given_spans(notes: Notes) -> Iterator[assertion.Document]:
    spans = dict(Document.objects.filter(pk__in=list(notes)).values_list("pk", "spans"))
    return (assertion.Document(note.id, note.text, note.meta, spans.get(key)) for key, note in notes.items())
