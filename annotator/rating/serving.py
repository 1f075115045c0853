"""Handing tasks to their rater."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.corpus.engines import labeler_of
from annotator.corpus.models import Document
from annotator.corpus.runs import outputs, preannotator, ready_run, runs_of
from annotator.rating.reading import OwnTask, open_tasks, own_task
from annotator.studies.access import Access
from annotator.studies.guidelines import current_guidelines
from assertion import Labeler, Mention
from assertion.records import Span

BATCH = 6
FEWEST = 2
SURROUNDING_CHARACTERS = 1500  # on each side of a sentence


def next_tasks(access: Access, limit: int | None = None, exclude: Collection[int] = ()) -> list[OwnTask]:
    """The person's next open tasks, in order. With no `limit`, a few."""
    tasks = open_tasks(access, limit or BATCH, exclude)
    ready = next((index for index, task in enumerate(tasks) if not task.served), len(tasks))
    # New tasks are handed out in batches, so that most calls write nothing.
    if ready == len(tasks) or (limit is None and ready >= FEWEST):
        return tasks[:ready]
    _hand_out(access, [task for task in tasks if not task.served])
    return [task for task in open_tasks(access, len(tasks), exclude) if task.served]


def serve_task(access: Access, task_id: int) -> OwnTask:
    """One of the person's tasks, in whatever state."""
    task = own_task(access, task_id)
    if task.served:
        _log_view(access, [task])
        return task
    _hand_out(access, [task])
    return own_task(access, task_id)


def _hand_out(access: Access, tasks: Sequence[OwnTask]) -> None:
    """Record the suggestions and guidelines on each task, so that they don't change while the rater works on it."""
    # Work that was imported, or saved without being fetched, was done with no suggestions on screen.
    aided = [task for task in tasks if not task.unaided and not task.version]
    run = preannotator(access.study) if aided else None
    if run:
        documents = Document.objects.filter(pk__in=[task.document_id for task in aided])
        run = ready_run(run, documents)
        outputs(run, documents.exclude(outputs__run=run))
    guidelines = current_guidelines(access.study).version
    with transaction.atomic():
        # Not filtered by rater: SQLite would then scan all of that rater's tasks.
        unserved = Task.objects.filter(served_at=None)
        unserved.filter(pk__in=[task.id for task in aided]).update(run=run)
        unserved.filter(pk__in=[task.id for task in tasks]).update(
            served_at=timezone.now(), guidelines_version=guidelines
        )
        _log_view(access, tasks)


def _log_view(access: Access, tasks: Sequence[OwnTask], action: str = "viewed items to rate") -> None:
    audit(access, action, ", ".join(f"item {task.item_id} of {task.document_name}" for task in tasks))


def prelabel(access: Access, task: OwnTask, span: Span) -> Mention | None:
    """What the task's own engine says of a span that the rater marked. None if unaided, or the run imported."""
    if not task.aided or task.run_id is None:
        return None
    if span in task.suggested:
        return task.suggested[span]
    run = runs_of(access.study).get(pk=task.run_id)
    if run.imported:
        return None
    engine = labeler_of(run)
    quick = Labeler(rules=engine.rules) if engine.slow else engine  # the rater is waiting
    return quick.label(_document_text(task), [span])[0]


class Surroundings(NamedTuple):
    before: str
    after: str
    whole: bool  # with the item between them, they make the whole document


def surroundings(access: Access, task: OwnTask) -> Surroundings:
    text = _document_text(task)
    first, last = max(task.start - SURROUNDING_CHARACTERS, 0), task.end + SURROUNDING_CHARACTERS
    _log_view(access, [task], "viewed surroundings")
    return Surroundings(text[first : task.start], text[task.end : last], first == 0 and last >= len(text))


def _document_text(task: OwnTask) -> str:
    return Document.objects.values_list("text", flat=True).get(pk=task.document_id)
