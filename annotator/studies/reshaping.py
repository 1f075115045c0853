"""Bringing what a study holds into line with its changed design."""

from typing import Any

from django.db import connection, transaction

import assertion
from annotator.adjudication.settling import settle_study
from annotator.assignment.changing import redraw_unaided
from annotator.common.bulk import chunks
from annotator.common.progress import Progress
from annotator.corpus import storing
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document
from annotator.corpus.runs import preannotator
from annotator.studies.access import Access
from annotator.studies.models import Study


def apply_design(
    access: Access, progress: Progress, *, recut: bool, regroup: bool, settle: bool, redraw: bool
) -> dict[str, Any]:
    study, said = access.study, ["The design is saved."]
    if regroup:
        _regroup(study, progress)
        said.append("The notes are grouped and split afresh.")
    if recut:
        kept = _recut(study, progress)
        said.append(f"Items to rate: {study.items.filter(ratable=True).count():,}.")
        if kept:
            said.append(f"Notes that keep their old items, as labels were imported for them meanwhile: {kept:,}.")
    if recut or regroup:
        study.reshaping = False
        study.save(update_fields=["reshaping"])
    if settle:
        settle_study(study)
        said.append("The gold is worked out afresh.")
    if redraw:
        redraw_unaided(access, progress)
        said.append("The new unaided share is drawn from the items that no rater has been shown.")
    return {"message": " ".join(said)}


def _regroup(study: Study, progress: Progress) -> None:
    keys, done = list(study.documents.values_list("pk", flat=True)), 0
    # Plain SQL, since `bulk_update` would hold the write lock many times as long.
    sql = f'UPDATE {Document._meta.db_table} SET "group" = %s, split = %s WHERE id = %s'
    for some in chunks(keys):
        progress(done, len(keys))
        rows = Document.objects.filter(pk__in=some).values_list("pk", "name", "meta")
        groups = {pk: assertion.Document(name, "", meta).group(study.group_by) for pk, name, meta in rows}
        values = [(group, storing.split_of(study, group), pk) for pk, group in groups.items()]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(sql, values)
        done += len(some)


def _recut(study: Study, progress: Progress) -> int:
    """Returns how many documents had come into use, and so were left alone."""
    run, kept = preannotator(study), 0
    for batch in document_batches(study.documents.all(), progress):
        rows = batch.values_list("pk", "name", "text", "spans")
        records = {pk: assertion.Document(name, text, mentions=spans) for pk, name, text, spans in rows}
        prepared = storing.prepare(study, run, list(records.values()), take_spans=True)
        with transaction.atomic():
            free = set(batch.values_list("pk", flat=True)) - (used := storing.in_use(list(records)))
            pairs = zip(records, prepared, strict=True)
            storing.replace_items(study, run, [(key, each) for key, each in pairs if key in free])
        kept += len(used)
    return kept
