"""Writing one layer as a table of patient, or note, by concept."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import Max

import assertion
from annotator.adjudication.evidence import StudyRecord
from annotator.common.wording import counted
from annotator.corpus.concept_list import ConceptList
from annotator.exchange.layers import Layer, LayerKind
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion import InputError, Mention
from assertion.deriving import derive_labels
from assertion.scoring import Level
from assertion.scoring.concept_table import TABLE_FORMATS, ConceptRow, concept_table, write_concept_table

UNPLACED: dict[str, Any] = {"start": None, "end": None, "mention": None, "evidence": "(a quote that the note lacks)"}
NOT_ASKED: dict[str, Any] = {"positive": None, "result": "not asked"}


def check_table(access: Access, layer: Layer, format: str) -> None:
    if format not in TABLE_FORMATS:
        raise InputError(f"A table by concept is written as {', '.join(TABLE_FORMATS)}, and not as {format}.")
    if layer.kind == LayerKind.NOTES or layer == Layer(LayerKind.RATER):
        raise InputError("A table by concept needs one set of labels: choose the gold, one rater or a run.")
    if layer.kind != LayerKind.RUN and not access.study.attributes:
        raise InputError("Raters mark no mentions in this study. Export the notes, which have their answers.")


def write_table(
    study: Study,
    layer: Layer,
    documents: Iterator[assertion.Document],
    level: Level,
    format: str,
    path: Path,
    counts: Counter[str],
) -> dict[str, Any]:
    sizes = Counter[str]()

    def labelled() -> Iterator[assertion.Document]:
        for document in documents:
            if document.mentions is None:
                counts["Documents left out, since they have answers alone"] += 1
                continue
            # A quote that the note lacks has no place in it, but is still what a run said.
            document.mentions += [Mention.labelled(0, 0, each.labels, each.code) for each in document.unplaced]
            derive_labels(study.schema, document.mentions)
            sizes.update(documents=1, mentions=len(document.mentions))
            yield document

    not_asked = set() if layer.kind == LayerKind.RUN else _not_asked(study, level)

    def explained(row: ConceptRow) -> ConceptRow:
        unit = row.patient or row.id if level == Level.PATIENT else row.id
        if not row.positive and (unit, row.code) in not_asked:
            return row._replace(**NOT_ASKED)
        return row._replace(**UNPLACED) if row.end == 0 else row

    frozen = study.releases.filter(name=layer.name).values_list("record__design__group_by", flat=True)
    group_by = (layer.kind == LayerKind.GOLD and frozen.first()) or study.group_by
    rows = concept_table(labelled(), level, ConceptList(study).names, rule=study.positive_rule, group_by=group_by)
    write_concept_table(map(explained, rows), path, format)
    return {
        "message": f"Exported a table of {level} by concept, from {counted(sizes['documents'], 'document')}.",
        "notes": [f"{what}: {number:,}." for what, number in counts.items() if number],
        "documents": sizes["documents"],
        "mentions": sizes["mentions"],
    }


def _not_asked(study: Study, level: Level) -> set[tuple[str, str]]:
    """Each note or patient that people finished before a concept was listed, with that concept's code."""
    unlisted = StudyRecord.of(study).unlisted_in
    unit = "item__document__group" if level == Level.PATIENT else "item__document__name"
    finished = study.tasks.filter(imported=False).exclude(finished_at=None)
    items = finished.values_list("item", unit).annotate(version=Max("design_version")) if unlisted else ()
    return {
        (name.partition(":")[2] if level == Level.PATIENT else name, code)
        for _, name, version in items
        for code, versions in unlisted.items()
        if version in versions
    }
