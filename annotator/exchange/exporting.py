"""Writing one layer of a study in any format."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import assertion
from annotator.audit.recording import audit
from annotator.common.progress import Progress, no_progress
from annotator.common.wording import counted
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document
from annotator.exchange.concept_tables import check_table, write_table
from annotator.exchange.layers import Layer, LayerKind
from annotator.exchange.rated_documents import Notes, RatedDocuments, raters_of
from annotator.exchange.run_documents import RunDocuments, run_choices, run_title
from annotator.exchange.whole_notes import WholeNotes
from annotator.studies.access import Access, Right
from assertion import InputError, formats
from assertion.scoring import Level

WRITABLE = {name: format for name, format in formats.FORMATS.items() if format.can_write}
WITH_SOURCE = ("jsonl", "csv", "tsv", "xlsx", "parquet")
LEVELS = {
    Level.MENTION.value: "The notes, with every mention",
    Level.NOTE.value: "A table of note by concept, with the evidence",
    Level.PATIENT.value: "A table of patient by concept, with the evidence",
}

LabelNotes = Callable[[Notes], Iterator[assertion.Document]]


def layer_choices(access: Access) -> dict[str, dict[str, str]]:
    """Every layer that can be exported, with its description, under headings."""
    releases = access.study.releases.filter(withdrawn_at=None).order_by("-pk").values_list("name", flat=True)
    raters = {f"rater:{user}": f"Rated by {user}" for user in raters_of(access)}
    return {
        "Gold": {"gold": "The gold as it stands", **{f"gold:{name}": f"Release {name}" for name in releases}},
        "Raters": {**raters, "rater": "Every rater's, each named"} if len(raters) > 1 else raters,
        "Algorithms and imported runs": {
            f"run:{name}": run_title(name, run) for name, run in run_choices(access).items()
        },
        "No labels": {"notes": "The notes, with any spans that they came with"},
    }


def open_layer(
    access: Access, layer: Layer, format: str, counts: Counter[str], level: str = Level.MENTION
) -> LabelNotes:
    """What gives notes the layer's labels, counting all that it leaves out. Refuses an export that can't be made."""
    access.require(Right.MANAGE)
    if format not in WRITABLE:
        raise InputError(f"{format[:40]!r} is not a format to export in. Choose from: {', '.join(WRITABLE)}.")
    if level != Level.MENTION:
        check_table(access, layer, format)
    if layer.kind == LayerKind.NOTES:
        return _with_given_spans
    if layer.kind == LayerKind.RUN:
        return RunDocuments(access, layer.name, counts).label
    if level != Level.MENTION:
        return WholeNotes(access, layer, counts).label
    # NOTE_NLP's rows point into the warehouse's own notes, so they must keep those ids and offsets.
    return RatedDocuments(access, layer, counts, excerpts=format != "omop").label


def export_layer(
    access: Access, layer: Layer, format: str, path: Path, progress: Progress = no_progress, level: str = Level.MENTION
) -> dict[str, Any]:
    """Returns the counts, a `message`, and `notes` on what was left out."""
    counts = Counter[str]()
    label = open_layer(access, layer, format, counts, level)
    documents = (each for notes in _notes(access, progress) for each in label(notes))
    if level != Level.MENTION:
        result = write_table(access, layer, documents, Level(level), format, path, counts)
        audit(access, "exported", f"{layer} by {level} as {format}: {result['documents']} documents")
        return result
    summary = formats.write(documents, path, format, access.study.schema)
    for what, number in counts.items():
        summary.count(what, number)
    if layer.kind == LayerKind.GOLD and format not in WITH_SOURCE:
        what = "Mentions written without the way that they became gold, which jsonl and the tables hold"
        summary.count(what, summary.mentions)
    audit(access, "exported", f"{layer} as {format}: {summary.documents} documents")
    return {
        "message": f"Exported {counted(summary.documents, 'document')} with {counted(summary.mentions, 'mention')}.",
        "notes": summary.notes,
        "documents": summary.documents,
        "mentions": summary.mentions,
    }


def _notes(access: Access, progress: Progress) -> Iterator[Notes]:
    for batch in document_batches(access.documents(), progress):
        yield {key: assertion.Document(*row) for key, *row in batch.values_list("pk", "name", "text", "meta")}


def _with_given_spans(notes: Notes) -> Iterator[assertion.Document]:
    spans = dict(Document.objects.filter(pk__in=list(notes)).values_list("pk", "spans"))
    return (assertion.Document(note.id, note.text, note.meta, spans.get(key)) for key, note in notes.items())
