"""A rater's own qualifying tasks, in the shapes that the rating screen reads and saves."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import orjson
from django.db.models import Count, F, QuerySet
from django.http import Http404

from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.coaching.models import QualifyingTask
from annotator.common.fields import encode_mentions
from annotator.rating.reading import OwnTask, is_exposed
from annotator.rating.saving import Saved, checked_work, repeated, state_of
from annotator.rating.serving import BATCH
from annotator.studies.access import Access, Right
from annotator.studies.guidelines import current_guidelines
from assertion import Mention, Schema
from assertion.records import Span


def own_tasks(access: Access) -> QuerySet[QualifyingTask]:
    return access.require(Right.RATE).study.qualifying_tasks.filter(rater=access.user).order_by("pk")


def tasks_in_hand(access: Access) -> QuerySet[QualifyingTask]:
    """The tasks that can still change, since the person has not seen their results."""
    return own_tasks(access).filter(revealed_at=None)


def task_counts(access: Access) -> dict[str, int]:
    counts = tasks_in_hand(access).order_by().values_list("state").annotate(Count("pk"))
    return dict.fromkeys(Task.State.values, 0) | dict(counts)


def next_tasks(access: Access, limit: int = BATCH, exclude: Collection[int] = ()) -> list[OwnTask]:
    waiting = tasks_in_hand(access).filter(state=Task.State.OPEN).exclude(pk__in=exclude)
    return logged(access, _read(access, waiting[:limit]))


def own_task(access: Access, key: int) -> OwnTask:
    for task in _read(access, tasks_in_hand(access).filter(pk=key)):
        return task
    raise Http404("No such task, or you have seen its gold.")


def logged(access: Access, tasks: list[OwnTask]) -> list[OwnTask]:
    if tasks:
        audit(access, "viewed items to qualify on", ", ".join(f"item {t.item_id} of {t.document_name}" for t in tasks))
    return tasks


def _read(access: Access, tasks: QuerySet[QualifyingTask]) -> list[OwnTask]:
    """With no suggestions, since it is the rater's own judgment that is compared."""
    schema, guidelines = access.study.schema, current_guidelines(access.study).version
    choices = {(question.name, value) for question in schema.questions for value in question.values}
    return [
        OwnTask(
            schema=schema,
            id=task.pk,
            version=task.version,
            state=task.state,
            save_id=task.save_id,
            run_id=None,
            guidelines_version=guidelines,
            served=True,
            once_finished=task.state == Task.State.DONE,
            comment=task.comment,
            skip_reason=task.skip_reason,
            reopen_reason="",
            latest_guidelines=guidelines,
            item_id=task.item_id,
            start=task.item.start,
            end=task.item.end,
            heading=task.item.heading,
            unaided=True,
            pilot=False,
            document_id=task.item.document_id,
            document_name=task.item.document.name,
            stored_meta=orjson.dumps(task.item.document.meta).decode(),
            text=task.item.text,
            has_exposures=True,  # `is_exposed` then looks them up
            stored_mentions=encode_mentions(_still_valid(schema, mention) for mention in task.mentions),
            stored_answers=orjson.dumps(dict(task.answers.items() & choices)).decode(),
            stored_rejected=orjson.dumps(task.rejected).decode(),
            stored_spans=None if task.spans is None else encode_mentions(task.spans),
            stored_output=None,
        )
        for task in tasks.select_related("item__document")
    ]


def _still_valid(schema: Schema, mention: Mention) -> Mention:
    """A lead may remove a value that only a qualification has used. The rater is then asked again."""
    labels = {name: value for name, value in mention.labels().items() if value in schema.values.get(name, ())}
    return Mention.labelled(*mention.span, labels, mention.code)


def save_task(
    access: Access,
    task: OwnTask,
    *,
    version: int,
    mentions: Sequence[Mention],
    done: bool,
    answers: Mapping[str, str] | None = None,
    seconds: float = 0,
    comment: str | None = None,
    skip: str | None = None,
    rejected: Collection[Span] | None = None,
    save_id: str = "",
    **_: Any,
) -> Saved:
    """As `rating.saving.save_task`, with the same checks, but it keeps no history and settles no gold."""
    if version != task.version:
        return repeated(access, task, version, save_id)
    state, skip_reason = state_of(done, skip)
    judged, turned_down, answers = checked_work(access.study, task, mentions, answers, rejected, done=done)
    exposed = is_exposed(access, task)
    changed = (judged, answers) != (task.judged, task.answers) or (done and not task.once_finished)
    stored = tasks_in_hand(access).filter(pk=task.id, version=version)
    if not stored.update(
        state=state,
        version=version + 1,
        save_id=save_id,
        seconds=F("seconds") + seconds,
        comment=task.comment if comment is None else comment,
        skip_reason=skip_reason,
        rejected=sorted(turned_down),
        mentions=list(judged.values()),
        answers=answers,
        exposed=(exposed and changed) or F("exposed"),
    ):
        return repeated(access, own_task(access, task.id), version, save_id)
    return Saved(task.id, version + 1, state, exposed, task.latest_guidelines)
