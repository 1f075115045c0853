"""Adding documents to a study."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import assertion
from annotator.common.bulk import insert_rows
from annotator.corpus.engines import labeler_of
from annotator.corpus.items import Cut, cut_items, is_fixed
from annotator.corpus.models import Document, Item, Output, Run, Split
from annotator.corpus.runs import annotate
from annotator.corpus.spans import bare, in_order
from annotator.studies.models import Study
from assertion import Mention

DEVELOPMENT_SHARE = 0.7


def split_of(study: Study, group: str) -> str:
    """Drawn from a hash, so that a group's later documents join its earlier ones."""
    draw = int.from_bytes(hashlib.blake2b(f"{study.seed}:{group}".encode(), digest_size=4).digest()) / 2**32
    return Split.DEVELOPMENT.value if draw < DEVELOPMENT_SHARE else Split.TEST.value


class Prepared(NamedTuple):
    """A document with the engine's work on it done, so that storing it holds the database only briefly."""

    record: assertion.Document
    given: list[Mention] | None
    suggested: list[Mention]
    cuts: list[Cut]


def prepare(study: Study, run: Run, records: Sequence[assertion.Document], *, take_spans: bool) -> list[Prepared]:
    """Pre-annotate and cut. With `take_spans`, a record's mentions are the ones to rate; otherwise the engine's are."""
    engine, prepared = labeler_of(run), []
    for record in records:
        given = in_order(map(bare, record.mentions)) if take_spans and record.mentions is not None else None
        suggested = annotate(engine, record.text, given)
        cuts = cut_items(study, record.text, suggested, fixed=is_fixed(study, given), keep_whole=record.mentions or ())
        prepared.append(Prepared(record, given, suggested, cuts))
    return prepared


def store(study: Study, run: Run, prepared: Sequence[Prepared]) -> None:
    """Write new documents with their items and suggestions. Call inside a transaction."""
    rows = []
    for record, given, _, _ in prepared:
        group = record.group(study.group_by)
        rows.append((record.id, record.text, record.meta, given, group, split_of(study, group)))
    insert_rows(Document, ["name", "text", "meta", "spans", "group", "split"], rows, study_id=study.pk)
    ids = dict(study.documents.filter(name__in=[row[0] for row in rows]).values_list("name", "pk"))
    store_items(study, run, [(ids[each.record.id], each) for each in prepared])


def store_items(study: Study, run: Run, prepared: Sequence[tuple[int, Prepared]]) -> None:
    """Write the items and suggestions of documents, given by key, that have none."""
    items = [(pk, *cut) for pk, each in prepared for cut in each.cuts]
    insert_rows(Item, ["document_id", *Cut._fields], items, study_id=study.pk)
    insert_rows(Output, ["document_id", "mentions"], [(pk, each.suggested) for pk, each in prepared], run_id=run.pk)
