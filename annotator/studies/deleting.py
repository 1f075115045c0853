"""Deleting a document or a study for good."""

import secrets
from array import array
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.adjudication.models import Decision, Release, ReleaseView
from annotator.assignment.models import Task
from annotator.assignment.weighting import leave_sample
from annotator.audit.models import Event
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.common.errors import Conflict
from annotator.common.locks import exclusive
from annotator.common.progress import Progress, no_progress
from annotator.corpus.models import Document, Item
from annotator.jobs import files
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import job_named, name_of_job
from annotator.jobs.running import start_job
from annotator.reports.forgetting import forget
from annotator.studies.access import Access, Right, open_studies, slug_for
from annotator.studies.erasing import remaining_copies, unfinished_wipes, wipe_later
from annotator.studies.models import Study
from annotator.studies.ownership import rows_of, study_tables
from annotator.studies.steadying import study_lock
from assertion import InputError

DELETED = "DELETED-"  # a slug in capitals hides a study: see `open_studies`
BEING_DELETED = " (being deleted)"


def patient_of(document: Document) -> str | None:
    """The document's value for the study's grouping field, which is usually the patient."""
    field, _, name = document.group.partition(f"{document.study.group_by}:")
    return None if field else name


def _documents_to_delete(document: Document, whole_patient: bool) -> QuerySet[Document]:
    documents = document.study.documents
    return documents.filter(group=document.group) if whole_patient else documents.filter(pk=document.pk)


def goes_with_document(document: Document, *, whole_patient: bool = False) -> dict[str, Any]:
    documents = _documents_to_delete(document, whole_patient)
    return {
        "documents": documents.count(),
        "items": Item.objects.filter(document__in=documents).count(),
        "tasks": Task.objects.filter(item__document__in=documents).count(),
        "decisions": Decision.objects.filter(item__document__in=documents).count(),
        "releases": [release.name for release in _releases_holding(documents)],
        "algorithms": 0,
        "copies": remaining_copies(document.study),
    }


def goes_with_study(access: Access) -> dict[str, Any]:
    study = access.study
    return {
        "documents": study.documents.count(),
        "items": study.items.count(),
        "tasks": study.tasks.count(),
        "decisions": rows_of(study, Decision).count(),
        "releases": list(study.releases.values_list("name", flat=True)),
        "algorithms": study.algorithms.count(),
        "copies": remaining_copies(study),
    }


def delete_document(access: Access, document: Document, confirmation: str, *, whole_patient: bool = False) -> None:
    """`confirmation` must be its id; or its patient's, to delete all of that patient's documents."""
    study, documents = access.require(Right.MANAGE).study, _documents_to_delete(document, whole_patient)
    name = (whole_patient and patient_of(document)) or document.name
    if confirmation.strip() != name.strip():
        raise InputError(f"To delete this, confirm with its id, {name}.")
    with study_lock(study, wait=False) as free, transaction.atomic():
        if running := study.jobs.filter(state=Job.State.RUNNING).first():
            raise Conflict(f"“{running}” is running, and may be reading this document. Try again when it has ended.")
        if not free:
            raise Conflict("An import or a change of design is under way. Try again when it has ended.")
        withdrawn = list(_releases_holding(documents))
        Release.objects.filter(pk__in=[release.pk for release in withdrawn]).update(withdrawn_at=timezone.now())
        ReleaseView.objects.filter(release__in=withdrawn).delete()  # they may quote the note
        # A job's message or result may quote the note.
        study.jobs.exclude(state=Job.State.QUEUED).delete()
        study.jobs.filter(arguments__has_key="token").delete()
        for each in documents.values_list("name", flat=True):
            audit(access, "deleted document", each)
        for release in withdrawn:
            audit(access, "withdrew release", release.name)
        remove_documents(study, documents)
        files.remove_all(study)
        wipe_later()


def remove_documents(study: Study, documents: QuerySet[Document]) -> None:
    """Delete the documents and all work on them. Call inside a transaction, and then `wipe_later`."""
    keys = list(documents.values_list("pk", flat=True))
    leave_sample(study, documents)
    for rows in Task.objects, Decision.objects:
        rows.filter(item__document__in=documents).only("pk").delete()
    documents.only("pk").delete()
    forget(study, keys)
    transaction.on_commit(lambda: forget(study, keys))  # a report may have read them again meanwhile


def delete_study(access: Access, confirmation: str) -> Job | None:
    """`confirmation` must be its name. The study is hidden at once, and its rows are then removed."""
    study = access.require(Right.MANAGE).study
    if confirmation.strip() not in (study.name.strip(), study.slug):
        raise InputError(f"To delete this study, confirm with its name, {study.name}.")
    with transaction.atomic():
        audit(access, "deleted study", study.slug)
        hidden = {"slug": f"{DELETED}{secrets.token_hex(8)}", "name": study.name[:80] + BEING_DELETED}
        Study.objects.filter(pk=study.pk).update(**hidden)
        for rows in study.memberships, study.invitations, study.jobs:
            rows.all().delete()
        if access.user:
            return start_job(access.user, f"Deleting {study.name}", purge_job)
    finish_deletions()
    return None


@job_named("delete-study")
def purge_job(user: User | None, progress: Progress) -> dict[str, str]:
    finish_deletions(progress)
    return {"message": "The study is deleted."}


def finish_deletions(progress: Progress = no_progress, *, wait: bool = True) -> None:
    """Remove the rows of every deleted study. Without `wait`, return if another process is already doing so."""
    with exclusive("deleting", wait=wait) as held:
        for study in hidden_studies().filter(slug__startswith=DELETED) if held else ():
            with study_lock(study):  # an import that is under way would add rows to tables already emptied
                purge(study, progress)


def hidden_studies() -> QuerySet[Study]:
    return Study.objects.exclude(pk__in=open_studies())


def was_deleted(name: str, *, since: datetime) -> bool:
    return Event.objects.filter(action="deleted study", detail=slug_for(name), at__gte=since).exists()


def pending_deletions(user: User) -> list[str]:
    """What is not yet gone, a sentence each: the person's own deletions, or all of them for an administrator."""
    if not user.is_superuser:
        jobs = Job.objects.filter(user=user, name=name_of_job(purge_job), state__in=ACTIVE)
        return [f"{job.title} is not finished yet." for job in jobs]
    studies = hidden_studies().filter(slug__startswith=DELETED)
    pending = [f"Deleting {study.name.removesuffix(BEING_DELETED)} is not finished yet." for study in studies]
    if wipe := unfinished_wipes().order_by("pk").first():
        pending.append(f"Deleted text is not yet wiped from the database's files. {wipe.message}".strip())
    return pending


def purge(study: Study, progress: Progress = no_progress) -> None:
    """Remove all but its audit log, in short transactions, so that other studies' raters go on saving."""
    files.remove_all(study)
    forget(study, study.documents.values_list("pk", flat=True))
    tables = [model for model in reversed(study_tables()) if model is not Event]
    total, done = sum(rows_of(study, model).count() for model in tables), 0
    for model in tables:
        in_order = rows_of(study, model).order_by("pk")  # three times as fast, since it follows the disk pages
        for keys in chunks(array("q", in_order.values_list("pk", flat=True).iterator()), 900):
            progress(done, total)
            with transaction.atomic():
                model._base_manager.filter(pk__in=keys).only("pk").delete()
                if model is Study:
                    wipe_later()
            done += len(keys)


def _releases_holding(documents: QuerySet[Document]) -> QuerySet[Release]:
    held = Item.objects.filter(document__in=documents).values("release_entries__release")
    rated = documents.values("release_documents__release")
    return Release.objects.filter(Q(pk__in=held) | Q(pk__in=rated), withdrawn_at=None).order_by("pk")
