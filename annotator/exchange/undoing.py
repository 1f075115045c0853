"""Taking an import back, as long as nobody has worked on what it brought."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

import assertion
from annotator.adjudication.models import Decision, ReleaseDocument, ReleaseItem
from annotator.adjudication.settling import lock_items, settle
from annotator.assignment.models import UNSTARTED, Task
from annotator.audit.recording import audit
from annotator.common.bulk import chunks, insert_rows
from annotator.common.errors import Conflict
from annotator.common.progress import Progress
from annotator.common.wording import counted
from annotator.corpus import storing
from annotator.corpus.models import EarlierSpans, Import, Item
from annotator.corpus.runs import preannotator
from annotator.exchange.layers import Layer, LayerKind
from annotator.jobs.names import job_named
from annotator.jobs.running import JobOrResult, now_or_later
from annotator.studies.access import Access, Right
from annotator.studies.deleting import remove_documents
from annotator.studies.erasing import wipe_later
from annotator.studies.steadying import study_lock, study_lock_now
from assertion import InputError

TOO_LATE = "This import can no longer be undone."


def find_import(access: Access, key: int) -> Import:
    if entry := access.require(Right.MANAGE).study.imports.filter(pk=key).first():
        return entry
    raise InputError("This study has no such import. It may have been undone already.")


def start_undoing(access: Access, key: int) -> JobOrResult:
    entry = find_import(access, key)
    with study_lock_now(access.study):
        return now_or_later(access, f"Undoing import {entry.pk}", undo_import, key=key)


@job_named("undo-import")
def undo_import(access: Access, progress: Progress, key: int) -> dict[str, Any]:
    """Checks every batch first, and each again as it is removed, since raters go on saving. Safe to run twice."""
    with study_lock(access.study):
        entry = find_import(access, key)
        if entry.replaced:
            raise Conflict(f"{TOO_LATE} It replaced earlier output of its run, which can only be deleted whole.")
        batches, removed = list(chunks(_documents_of(entry))), entry.documents.count()
        for documents in batches:
            _check_untouched(entry, documents)
        for done, documents in enumerate(batches):
            progress(done, len(batches))
            with transaction.atomic():
                for items in chunks(
                    Item.objects.filter(document__in=documents).order_by("pk").values_list("pk", flat=True)
                ):
                    lock_items(items)
                _check_untouched(entry, documents)
                _take_back(entry, documents)
        with transaction.atomic():
            if (layer := Layer.parse(entry.layer)).kind == LayerKind.RUN:
                unused = access.study.runs.exclude(pk__in=access.study.tasks.exclude(run=None).values("run"))
                unused.filter(imported=True, name=layer.name, suggests=False, outputs=None).delete()
            audit(access, "undid import", f"import {entry.pk}, {entry.layer}: {entry.new_documents} documents")
            if entry.new_documents:
                wipe_later()
            entry.delete()
    return {"message": f"The import is undone. It took {counted(removed, 'document')} with it."}


def _documents_of(entry: Import) -> list[int]:
    """The keys of the documents that the import added, labelled or gave new spans."""
    return sorted(
        {
            *entry.documents.values_list("pk", flat=True),
            *entry.labels.values_list("item__document", flat=True),
            *entry.earlier_spans.values_list("document", flat=True),
            *entry.outputs.values_list("document", flat=True),
        }
    )


def _check_untouched(entry: Import, documents: list[int]) -> None:
    these = Q(item__document__in=documents)
    on_its_note, its_labels = Q(item__document__from_import=entry), entry.labels.filter(item=OuterRef("item"))
    on_its_item = on_its_note | Q(Exists(its_labels))
    its_task = Q(Exists(its_labels.filter(rater=OuterRef("rater"))))
    as_imported = its_task & Q(version=1, state=Task.State.DONE)
    # Gold from another import doesn't depend on these raters, so it blocks the undo only if its document would go.
    unaffected = Q(imported=True) & (Q(Exists(its_labels.filter(rater=None))) | ~on_its_note)
    its_output = entry.outputs.filter(run=OuterRef("run"), document=OuterRef("item__document"))
    respanned = list(entry.earlier_spans.filter(document__in=documents).values_list("document", flat=True))
    tasks = Task.objects.filter(these)
    released = (
        ReleaseItem.objects.filter(these, on_its_item),
        ReleaseDocument.objects.filter(document__in=documents, document__from_import=entry),
    )
    if tasks.filter(on_its_note | its_task).exclude(UNSTARTED | as_imported).exists():
        cause = "A rater has worked on it, or another import has labelled its notes"
    elif Decision.objects.filter(these, on_its_item).exclude(unaffected).exists():
        cause = "An adjudicator has worked on it, or another import has given its notes gold"
    elif any(rows.filter(release__withdrawn_at=None).exists() for rows in released):
        cause = "A release rests on it"
    elif tasks.filter(Exists(its_output)).exists():
        cause = "Raters were shown its labels"
    elif storing.in_use(respanned):
        cause = "Notes have been sampled, assigned or rated with its spans"
    elif EarlierSpans.objects.filter(document__in=respanned, from_import__gt=entry.pk).exists():
        cause = "A later import changed its spans; undo that one first"
    else:
        return
    raise Conflict(f"{TOO_LATE} {cause}.")


def _take_back(entry: Import, documents: list[int]) -> None:
    study, labels = entry.study, entry.labels.filter(item__document__in=documents)
    for rater in set(labels.values_list("rater", flat=True)):
        positions = dict(labels.filter(rater=rater).values_list("item", "position"))
        items = labels.filter(rater=rater).values("item")
        if rater is None:
            Decision.objects.filter(item__in=items).delete()
        else:
            Task.objects.filter(rater=rater, item__in=items).only("pk").delete()
            # If the import finished an assigned task, the rater gets it back unstarted.
            if study.memberships.filter(user=rater).exists():
                assigned = [row for row in positions.items() if row[1] is not None]
                insert_rows(Task, ["item_id", "position"], assigned, study_id=study.pk, rater_id=rater)
        settle(study, positions)
    labels.delete()
    entry.outputs.filter(document__in=documents).delete()

    earlier = entry.earlier_spans.filter(document__in=documents)
    rows = earlier.values_list("document", "document__name", "document__text", "spans")
    if records := {key: assertion.Document(name, text, mentions=spans) for key, name, text, spans in rows}:
        run = preannotator(study)
        prepared = storing.prepare(study, run, list(records.values()), take_spans=True)
        storing.replace_spans(study, run, list(zip(records, prepared, strict=True)))
        earlier.delete()
    if (brought := entry.documents.filter(pk__in=documents)).exists():
        remove_documents(study, brought)
