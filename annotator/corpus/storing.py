"""Adding documents to a study."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Q

import assertion
from annotator.common.bulk import insert_rows
from annotator.corpus.cutting import Cut, cut_items
from annotator.corpus.engines import labeler_of
from annotator.corpus.models import Document, Exposure, Import, Item, Output, Run, Split
from annotator.corpus.runs import annotate
from annotator.corpus.spans import bare, in_order
from annotator.studies.models import Study
from assertion import Mention

DEVELOPMENT_SHARE = 0.7


def split_of(study: Study, group: str) -> str:
    """The group's part. It follows from a hash of the group's name, so notes imported later get the same part."""
    draw = int.from_bytes(hashlib.blake2b(f"{study.seed}:{group}".encode(), digest_size=4).digest()) / 2**32
    return Split.DEVELOPMENT.value if draw < DEVELOPMENT_SHARE else Split.TEST.value


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


class Prepared(NamedTuple):
    """A document that is already pre-annotated and cut, so that storing it locks the database only briefly."""

    record: assertion.Document
    given: list[Mention] | None
    suggested: list[Mention]
    cuts: list[Cut]


def prepare(study: Study, run: Run, records: Sequence[assertion.Document], *, take_spans: bool) -> list[Prepared]:
    """Pre-annotate and cut. With `take_spans`, a record's mentions are the ones to rate; otherwise the run's are."""
    given = [
        in_order(map(bare, record.mentions)) if take_spans and record.mentions is not None else None
        for record in records
    ]
    if run.imported:
        documents = study.documents.filter(name__in=[record.id for record in records])
        said = dict(run.outputs.filter(document__in=documents).values_list("document__name", "mentions"))
        suggested = [said.get(r.id, []) if spans is None else spans for r, spans in zip(records, given, strict=True)]
    else:
        suggested = annotate(labeler_of(run), [record.text for record in records], given)
    return [
        Prepared(record, spans, found, cut_items(study, record, found, spans))
        for record, spans, found in zip(records, given, suggested, strict=True)
    ]


def store(study: Study, run: Run, prepared: Sequence[Prepared], parts: Mapping[str, str], source: Import) -> None:
    """Write new documents with their items and suggestions. `parts` is by group. Call inside a transaction."""
    rows = []
    for record, given, _, _ in prepared:
        group = record.group(study.group_by)
        rows.append((record.id, record.text, text_hash(record.text), record.meta, given, group, parts[group]))
    names = ["name", "text", "text_hash", "meta", "spans", "group", "split"]
    insert_rows(Document, names, rows, study_id=study.pk, from_import_id=source.pk)
    # They are the study's newest, since an import holds its lock.
    keys = dict(study.documents.order_by("-pk").values_list("name", "pk")[: len(rows)])
    _store_items(study, run, [(keys[each.record.id], each) for each in prepared])


def _store_items(study: Study, run: Run, prepared: Sequence[tuple[int, Prepared]]) -> None:
    """Write the items and suggestions of documents that have none yet. Each comes with its key."""
    items = [(pk, *cut) for pk, each in prepared for cut in each.cuts]
    insert_rows(Item, ["document_id", *Cut._fields], items, study_id=study.pk)
    if not run.imported:
        suggestions = [(pk, each.suggested) for pk, each in prepared]
        insert_rows(Output, ["document_id", "mentions"], suggestions, run_id=run.pk)


def in_use(documents: Collection[int]) -> set[int]:
    """Of these documents, those that have been sampled, assigned or rated, so that their items must stay.

    Inside a transaction, nobody can assign the others until it ends.
    """
    if connection.in_atomic_block and connection.features.has_select_for_update:
        list(Item.objects.filter(document__in=documents).order_by("pk").select_for_update().values_list("pk"))
    used = (
        Q(tasks__isnull=False) | Q(decisions__isnull=False) | Q(stratum__isnull=False) | Q(pilot=True) | Q(shown=True)
    )
    return set(Item.objects.filter(used, document__in=documents).values_list("document", flat=True))


def replace_items(study: Study, run: Run, prepared: Sequence[tuple[int, Prepared]]) -> None:
    """Cut documents afresh, with new suggestions. Call inside a transaction, for documents that are not `in_use`."""
    keys = [pk for pk, _ in prepared]
    items = Item.objects.filter(document__in=keys)
    # Whoever has seen an algorithm's labels on a document has still seen them afterwards.
    seen = items.filter(exposures__isnull=False).values_list("document", "exposures__user", "exposures__kind")
    viewers: dict[int, list[tuple[int, str]]] = {}
    for document, user, kind in set(seen):
        viewers.setdefault(document, []).append((user, kind))
    items.delete()
    Output.objects.filter(document__in=keys, run__imported=False).delete()
    _store_items(study, run, prepared)
    new = Item.objects.filter(document__in=list(viewers)).values_list("pk", "document")
    rows = [(item, *viewer) for item, document in new for viewer in viewers[document]]
    insert_rows(Exposure, ["item_id", "user_id", "kind"], rows)


def replace_spans(study: Study, run: Run, prepared: Sequence[tuple[int, Prepared]]) -> None:
    """As `replace_items`, for documents that come with other spans than before."""
    for key, each in prepared:
        Document.objects.filter(pk=key).update(spans=each.given)
    replace_items(study, run, prepared)
