"""Sending finished work back to its rater, and taking that back."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from annotator.accounts.models import User
from annotator.assignment.checking import check_team
from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.common.progress import Progress, no_progress
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from assertion import InputError

MOST_REASON = 500
FINISHED = ~Q(state=Task.State.OPEN)
REOPENED = Q(state=Task.State.OPEN) & ~Q(reopen_reason="")
UNCHANGED_SINCE_REOPENED = REOPENED & Q(version=F("reopened_version"))


def _chosen(access: Access, rater: User, document: str, tasks: Collection[int]) -> QuerySet[Task]:
    """A rater's tasks: all of them, or those in the named document, or those with these ids."""
    found = access.require(Right.MANAGE).study.tasks.filter(rater=rater)
    if document:
        found = found.filter(item__document__study=access.study, item__document__name=document)
    return found.filter(pk__in=tasks) if tasks else found


def check_reopening(access: Access, rater: User, reason: str, document: str = "", tasks: Collection[int] = ()) -> None:
    if not reason.strip() or len(reason) > MOST_REASON:
        raise InputError(f"Give a reason, in up to {MOST_REASON} characters.")
    check_team(access, [rater])
    found = _chosen(access, rater, document, tasks).filter(FINISHED)
    if tasks and (missing := set(tasks) - set(found.values_list("pk", flat=True))):
        raise InputError(f"Task {min(missing)} is not one that {rater} has finished here.")
    if not found.exists():
        raise InputError(f"{rater} has finished nothing {f'in a document named {document!r}' if document else 'yet'}.")


def reopen(
    access: Access,
    rater: User,
    reason: str,
    document: str = "",
    tasks: Collection[int] = (),
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Send finished work back, with its labels in place and the reason on screen. It leaves the gold until redone."""
    check_reopening(access, rater, reason, document, tasks)
    why = reason.strip()
    changes = {"reopen_reason": why, "reopened_from": F("state"), "reopened_version": F("version") + 1}
    chosen, record = _chosen(access, rater, document, tasks), ("reopened work", f"{rater}, because: {why}")
    count = _move(access, chosen, FINISHED, {**changes, "state": Task.State.OPEN}, record, progress)
    return {"message": f"Tasks reopened for {rater}: {count:,}."}


def cancel_reopening(
    access: Access, rater: User, document: str = "", tasks: Collection[int] = (), progress: Progress = no_progress
) -> dict[str, Any]:
    """Put reopened tasks back as they were. Any that the rater has changed since stay open, for them to finish."""
    chosen, record = _chosen(access, rater, document, tasks), ("cancelled reopening", str(rater))
    changes = {"state": F("reopened_from"), "reopen_reason": ""}
    count = _move(access, chosen, UNCHANGED_SINCE_REOPENED, changes, record, progress)
    message = f"Reopened tasks of {rater} that are finished again: {count:,}."
    if begun := chosen.filter(REOPENED).count():
        message += f" Still open, as {rater} has changed them since: {begun:,}."
    return {"message": message}


def _move(
    access: Access,
    tasks: QuerySet[Task],
    condition: Q,
    changes: dict[str, Any],
    record: tuple[str, str],
    progress: Progress,
) -> int:
    """Change the tasks that meet the condition, in short transactions, with a `record` of action and detail."""
    keys, count = list(tasks.filter(condition).order_by("pk").values_list("pk", flat=True)), 0
    for chunk in chunks(keys):
        progress(count, len(keys))
        with transaction.atomic():
            # The rater may have saved since the keys were read.
            still = Task.objects.filter(condition, pk__in=chunk).order_by("pk").select_for_update()
            if items := dict(still.values_list("pk", "item")):
                # The new version makes a save from a tab that still has the old task fail.
                count += Task.objects.filter(pk__in=items).update(version=F("version") + 1, save_id="", **changes)
                tasks_changed.send(Task, study=access.study, item_ids=list(items.values()))
                audit(access, record[0], f"{record[1]} (tasks {', '.join(map(str, items))})")
    return count


@job_named("reopen")
def reopen_by_key(access: Access, progress: Progress, rater: int, **which: Any) -> dict[str, Any]:
    return reopen(access, User.objects.get(pk=rater), progress=progress, **which)


@job_named("cancel-reopening")
def cancel_by_key(access: Access, progress: Progress, rater: int) -> dict[str, Any]:
    return cancel_reopening(access, User.objects.get(pk=rater), progress=progress)
