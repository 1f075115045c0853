"""Writing one layer as a table of patient, or note, by concept."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import assertion
from annotator.adjudication.evidence import StudyRecord
from annotator.adjudication.freezing import record_of
from annotator.adjudication.gold import find_release
from annotator.common.progress import no_progress
from annotator.common.wording import counted
from annotator.corpus.concept_list import ConceptList
from annotator.exchange.layers import Layer, LayerKind
from annotator.exchange.whole_notes import WholeNote
from annotator.studies.access import Access
from assertion import InputError, Mention
from assertion.deriving import derive_labels
from assertion.scoring import Level
from assertion.scoring.concept_table import TABLE_FORMATS, ConceptRow, concept_table, write_concept_table

UNPLACED: dict[str, Any] = {"start": None, "end": None, "mention": None, "evidence": "(a quote that the note lacks)"}
NOT_ASKED: dict[str, Any] = {"positive": None, "result": "not asked"}
FIXED = "Documents with fixed mentions, in which a 0 does not rule out a mention that raters could not add"


def check_table(access: Access, layer: Layer, format: str) -> None:
    if format not in TABLE_FORMATS:
        raise InputError(f"A table by concept is written as {', '.join(TABLE_FORMATS)}, and not as {format}.")
    if layer.kind == LayerKind.NOTES or layer == Layer(LayerKind.RATER):
        raise InputError("A table by concept needs one set of labels: choose the gold, one rater or a run.")
    if layer.kind != LayerKind.RUN and not access.study.attributes:
        raise InputError("Raters mark no mentions in this study. Export the notes, which have their answers.")


def write_table(
    access: Access,
    layer: Layer,
    documents: Iterator[assertion.Document],
    level: Level,
    format: str,
    path: Path,
    counts: Counter[str],
) -> dict[str, Any]:
    """A release's table follows the release's own concepts, grouping and rule for a positive."""
    study, sizes, frozen = access.study, Counter[str](), layer.kind == LayerKind.GOLD and layer.name
    record = record_of(find_release(access, layer.name), no_progress) if frozen else StudyRecord.of(study)
    names = record.concepts or ({} if study.listed_concepts else ConceptList(study).names)
    group_by = record.design["group_by"]
    # For each note or patient, the `WholeNote.rated_under` and `fixed_under` of its notes.
    rated, fixed = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)

    def labelled() -> Iterator[assertion.Document]:
        for document in documents:
            if document.mentions is None:
                counts["Documents left out, since they have answers alone"] += 1
                continue
            if isinstance(document, WholeNote):
                unit = document.group(group_by).partition(":")[2] if level == Level.PATIENT else document.id
                rated[unit] |= document.rated_under
                fixed[unit] |= document.fixed_under
                counts[FIXED] += document.fixed
            # A quote that the note lacks has no place in it, but is still what a run said.
            document.mentions += [Mention.labelled(0, 0, each.labels, each.code) for each in document.unplaced]
            derive_labels(study.schema, document.mentions)
            sizes.update(documents=1, mentions=len(document.mentions))
            counts["Mentions left out, since they name no concept"] += sum(not each.code for each in document.mentions)
            yield document

    def was_asked(unit: str, code: str) -> bool:
        return rated[unit].isdisjoint(record.unasked_in(code)) and fixed[unit].isdisjoint(record.unfound_in(code))

    def explained(row: ConceptRow) -> ConceptRow:
        unit = (row.patient if level == Level.PATIENT else None) or row.id or ""
        if row.code and not row.positive and not was_asked(unit, row.code):
            return row._replace(**NOT_ASKED)
        return row._replace(**UNPLACED) if row.end == 0 else row

    rows = concept_table(labelled(), level, names, rule=record.rule, group_by=group_by)
    write_concept_table(map(explained, rows), path, format)
    return {
        "message": f"Exported a table of {level} by concept, from {counted(sizes['documents'], 'document')}.",
        "notes": [f"{what}: {number:,}." for what, number in counts.items() if number],
        "documents": sizes["documents"],
        "mentions": sizes["mentions"],
    }
