"""Changing work that is assigned already: taking it back, drawing its unaided share again, and reopening it."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from annotator.accounts.models import User
from annotator.assignment.assigning import set_team
from annotator.assignment.checking import arranging, assigned_items, check_team
from annotator.assignment.dealing import Slot, choose_unaided
from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.assignment.storing import carry_out, read_slots
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.common.progress import Progress, no_progress
from annotator.corpus.models import Item
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from annotator.studies.guidelines import current_guidelines
from annotator.studies.models import Study
from assertion import InputError

MOST_REASON = 500


def withdraw(study: Study, items: QuerySet[Item], progress: Progress = no_progress) -> int:
    """Remove these items' unstarted tasks, and return how many."""
    return carry_out(study, (), lambda: read_slots(study, items, ()), progress)["removed"]


@job_named("take-back")
def take_back(access: Access, progress: Progress = no_progress) -> dict[str, Any]:
    """Undo the assignment, as far as it is unstarted."""
    with arranging(access) as study:
        removed = withdraw(study, assigned_items(study), progress)
        with transaction.atomic():
            set_team(study, ())
            audit(access, "took back work", f"{removed} unstarted tasks")
    return {"message": f"Unstarted tasks taken back: {removed:,}."}


def redraw_unaided(access: Access, progress: Progress = no_progress) -> None:
    """After a change of the unaided share. Items that a rater has been shown stay as they are."""
    with arranging(access) as study:

        def plan() -> list[Slot]:
            slots = read_slots(study, assigned_items(study), ())
            for slot in slots:
                slot.raters = slot.had
            choose_unaided(slots, study.unaided_share, study.seed)
            return slots

        carry_out(study, (), plan, progress)


def finished_tasks(access: Access, rater: User, document: str = "", tasks: Collection[int] = ()) -> QuerySet[Task]:
    """A rater's done and skipped tasks: all of them, or those in the named document, or those with these ids."""
    found = access.require(Right.MANAGE).study.tasks.filter(rater=rater).exclude(state=Task.State.OPEN)
    if document:
        found = found.filter(item__document__study=access.study, item__document__name=document)
    return found.filter(pk__in=tasks) if tasks else found


def check_reopening(access: Access, rater: User, reason: str, document: str = "", tasks: Collection[int] = ()) -> None:
    if not reason.strip() or len(reason) > MOST_REASON:
        raise InputError(f"Give a reason for the record, in up to {MOST_REASON} characters.")
    check_team(access, [rater])
    found = finished_tasks(access, rater, document, tasks)
    if tasks and (missing := set(tasks) - set(found.values_list("pk", flat=True))):
        raise InputError(f"Task {min(missing)} is not one that {rater} has finished here.")
    if not found.exists():
        raise InputError(f"{rater} has finished nothing {f'in a document named {document!r}' if document else 'yet'}.")


@job_named("reopen")
def reopen(
    access: Access, progress: Progress, rater: int, reason: str, document: str = "", tasks: Collection[int] = ()
) -> dict[str, Any]:
    """Send finished work back to its rater, with their labels in place. It is no gold until it is done again."""
    user = User.objects.get(pk=rater)
    check_reopening(access, user, reason, document, tasks)
    finished = finished_tasks(access, user, document, tasks)
    rows, done = list(finished.order_by("pk").values_list("pk", "item")), 0
    guidelines = current_guidelines(access.study).version
    for chunk in chunks(rows):
        progress(done, len(rows))
        ids = [pk for pk, _ in chunk]
        with transaction.atomic():
            # The new version turns away a save from a tab that still has the task as finished.
            Task.objects.filter(pk__in=ids).update(
                state=Task.State.OPEN, version=F("version") + 1, save_id="", guidelines_version=guidelines
            )
            tasks_changed.send(Task, study=access.study, item_ids=[item for _, item in chunk])
            audit(access, "reopened work", f"{user}, because: {reason.strip()} (tasks {', '.join(map(str, ids))})")
        done += len(chunk)
    return {"message": f"Tasks reopened for {user}: {done:,}."}
