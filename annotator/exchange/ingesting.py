"""Bringing notes and labels into a study."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

import assertion
from annotator.adjudication.importing import import_gold
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.progress import Progress, no_progress
from annotator.corpus import storing
from annotator.corpus.models import Document, Output, Run
from annotator.corpus.runs import preannotator
from annotator.corpus.spans import in_order
from annotator.exchange import checking
from annotator.exchange.layers import Layer, LayerKind
from annotator.rating.importing import import_judgments
from annotator.studies.access import Access, Right
from annotator.studies.enrolling import ensure_rater
from annotator.studies.models import Study
from assertion import InputError

DESIGN = ("unit", "mentions", "group_by", "seed", "gold_policy", "attributes")  # a lead may change it mid-import


@dataclass
class Counts:
    new_documents: int = 0
    known_documents: int = 0
    labelled: int = 0  # items that gained a rater's labels or gold; for a run, documents
    in_other_groups: int = 0  # known documents that the file gives to another patient than the study does


@dataclass
class Checked:
    """Records that have passed every check, in a nameless file that goes when it is closed or the process dies."""

    layer: Layer
    spool: IO[bytes]
    design: tuple[Any, ...] | None  # None for a study that is yet to be made
    count: int = 0
    fields: set[str] = field(default_factory=set)  # those that any record's meta has
    has_labels: bool = False

    def add(self, records: checking.Records) -> None:
        self.count += len(records)
        for record in records:
            self.fields.update(record.meta)
            self.has_labels = self.has_labels or any(mention.labels() for mention in record.mentions or ())
        pickle.dump([_distinct_spans(record) for record in records], self.spool)

    def chunks(self) -> Iterator[checking.Records]:
        end = self.spool.seek(0, os.SEEK_END)
        self.spool.seek(0)
        while self.spool.tell() < end:
            yield pickle.load(self.spool)


def ingest(
    access: Access, read: Callable[[], Iterable[assertion.Document]], layer: Layer, progress: Progress = no_progress
) -> Counts:
    """Import and pre-annotate, in two passes: one to check everything, and one to store it.

    So a refused file changes nothing, and yet the writing is in short transactions that let raters go on saving.
    What is there already is left alone, so an import that was cut short can simply be run again.
    """
    with check(access, read(), layer, progress) as checked:
        return store(access, checked, progress)


@contextmanager
def check(access: Access, records: Iterable[assertion.Document], layer: Layer, progress: Progress) -> Iterator[Checked]:
    """The first pass. It changes nothing, and raises InputError at the first fault."""
    access.require(Right.MANAGE)
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as spool:
        checked = Checked(layer, spool, _design_of(access.study).first())
        for chunk in checking.checked_chunks(access, records, layer):
            checked.add(chunk)
            progress(0, checked.count)
        if not checked.count:
            raise InputError("There are no documents in this file.")
        yield checked


def store(access: Access, checked: Checked, progress: Progress) -> Counts:
    """The second pass."""
    run, counts, met, done = preannotator(access.study), Counts(), set[str](), 0
    for records in checked.chunks():
        progress(done, checked.count)
        _store_chunk(access, run, records, checked, counts)
        met.update(record.id for record in records)
        done += len(records)
    counts.known_documents = len(met) - counts.new_documents
    detail = f"{checked.layer}: {counts.new_documents} new documents, {counts.known_documents} known"
    audit(access, "imported", detail)
    return counts


def _design_of(study: Study) -> QuerySet[Any]:
    return Study.objects.filter(pk=study.pk).values_list(*DESIGN)


def _distinct_spans(record: assertion.Document) -> assertion.Document:
    if record.mentions:
        record.mentions = in_order({mention.span: mention for mention in record.mentions}.values())
    return record


def _store_chunk(access: Access, run: Run, records: checking.Records, checked: Checked, counts: Counts) -> None:
    study, layer = access.study, checked.layer
    take_spans = layer.kind == LayerKind.NOTES
    by_name = {record.id: record for record in sorted(records, key=lambda record: record.mentions is not None)}
    groups = dict(study.documents.filter(name__in=list(by_name)).values_list("name", "group"))
    unknown = [by_name[name] for name in dict.fromkeys(record.id for record in records) if name not in groups]
    counts.in_other_groups += sum(
        study.group_by in by_name[name].meta and by_name[name].group(study.group_by) != group
        for name, group in groups.items()
    )
    prepared = storing.prepare(study, run, unknown, take_spans=take_spans)

    with transaction.atomic():
        # One import at a time writes to a study; and raters may have saved since the first pass.
        design = _design_of(study).select_for_update(no_key=True).get()
        if design != (checked.design or design):
            checked.design = design
            study.refresh_from_db()
            prepared = storing.prepare(study, run, unknown, take_spans=take_spans)
        known = checking.check_against_study(access, records, layer)
        new = [each for each in prepared if each.record.id not in known]
        storing.store(study, run, new)
        counts.new_documents += len(new)
        if layer.kind == LayerKind.NOTES:
            if known:
                _replace_spans(access, run, [record for record in records if record.id in known])
        else:
            counts.labelled += _store_labels(access, records, layer)


def _replace_spans(access: Access, run: Run, records: checking.Records) -> None:
    changed = checking.changed_spans(access, records)
    prepared = storing.prepare(access.study, run, list(changed.values()), take_spans=True)
    for key, each in zip(changed, prepared, strict=True):
        Document.objects.filter(pk=key).update(spans=each.given)
    storing.replace_items(access.study, run, list(zip(changed, prepared, strict=True)))


def _store_labels(access: Access, records: checking.Records, layer: Layer) -> int:
    def by_item(theirs: checking.Records) -> dict[int, list[assertion.Mention]]:
        return {item: share for item, (_, share) in checking.labels_by_item(access, theirs).items()}

    if layer.kind == LayerKind.GOLD:
        return import_gold(access, by_item(records))
    if layer.kind == LayerKind.RATER:
        return sum(
            import_judgments(access.study, ensure_rater(access, name, readmit=False), by_item(theirs))
            for name, theirs in checking.by_rater(records, layer).items()
        )

    # A run is nobody's work, so importing it again replaces it.
    run, _ = access.study.runs.get_or_create(name=layer.name, imported=True)
    labelled = {record.id: record.mentions for record in records if record.mentions is not None}
    ids = dict(access.study.documents.filter(name__in=list(labelled)).values_list("name", "pk"))
    run.outputs.filter(document__in=list(ids.values())).delete()
    insert_rows(Output, ["document_id", "mentions"], [(ids[name], labelled[name]) for name in ids], run_id=run.pk)
    return len(ids)
