"""Saving a rater's judgments."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from django.db import connection, transaction
from django.utils import timezone

from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.errors import Conflict
from annotator.common.fields import encode_mentions
from annotator.corpus.coding import add_codes
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.spans import bare, in_order, relabelled
from annotator.rating.checking import check_answers, check_mentions
from annotator.rating.models import Judgment, QuestionJudgment
from annotator.rating.reading import OwnTask, is_exposed, own_task
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion import InputError, Mention
from assertion.records import Span

Labels = dict[str, str]
OPEN, DONE, SKIPPED = Task.State.OPEN.value, Task.State.DONE.value, Task.State.SKIPPED.value


class Saved(NamedTuple):
    id: int
    version: int
    state: str
    exposed: bool  # the rater has seen other answers, so their changes are left out of agreement
    latest_guidelines: int


def save_task(
    access: Access,
    task: int | OwnTask,
    *,
    version: int,
    mentions: Sequence[Mention],
    done: bool,
    answers: Mapping[str, str] | None = None,
    seconds: float = 0,
    comment: str | None = None,
    skip: str | None = None,
    rejected: Collection[Span] | None = None,
    prelabels: Mapping[Span, Labels] | None = None,
    guidelines_version: int | None = None,
    save_id: str = "",
) -> Saved:
    """Replace the judgments of one's own task, given by id or as just read. Offsets are the document's.

    `seconds` is added to the task's time. `skip` is the reason for skipping it. `answers`, `comment` and `rejected`
    stay as they are when None. `prelabels` are the labels that the screen offered for spans that the rater marked.
    `guidelines_version` is the one that the rater has been shown; by default, the latest.
    """
    task = own_task(access, task) if isinstance(task, int) else task
    if version != task.version:
        return repeated(access, task, version, save_id)

    state, skip_reason = state_of(done, skip)
    comment = task.comment if comment is None else comment
    study = access.study
    judged, turned_down, answers = checked_work(study, task, mentions, answers, rejected, done=done)
    changes = _changes(task, judged, turned_down, study, prelabels or {})
    answered = [
        (name, answers.get(name, "")) for name in study.questions if answers.get(name) != task.answers.get(name)
    ]
    exposed = is_exposed(access, task)
    marked = exposed and bool(changes or answered or (done and not task.once_finished))

    now = connection.ops.adapt_datetimefield_value(timezone.now())
    columns: dict[str, Any] = {
        "state": state,
        "save_id": save_id,
        "design_version": study.design_version,
        "comment": comment,
        "skip_reason": skip_reason,
        "mentions": encode_mentions(judged.values()),
        "answers": orjson.dumps(answers).decode(),
        "rejected": orjson.dumps(sorted(turned_down)).decode(),
    }
    if done and not task.once_finished:
        columns["finished_at"] = now
    if comment not in ("", task.comment) or (
        state == SKIPPED and (state, skip_reason) != (task.state, task.skip_reason)
    ):
        columns["remarked_at"] = now
    if changes or answered or state != task.state:
        columns["guidelines_version"] = min(guidelines_version or task.latest_guidelines, task.latest_guidelines)
    if state != OPEN:
        columns["reopen_reason"] = ""
    if marked:
        columns["exposed"] = True
    if state != OPEN and not exposed:
        columns["blind"], columns["blind_answers"] = (columns["mentions"], columns["answers"]) if done else (None, "{}")

    with transaction.atomic():
        if not _update(task, columns, seconds):
            return repeated(access, own_task(access, task.id), version, save_id)
        made: dict[str, Any] = {
            "task_id": task.id,
            "version": version + 1,
            "exposed": exposed,
            "design_version": study.design_version,
        }
        insert_rows(Judgment, ["start", "end", "labels", "suggested", "code"], changes, **made)
        if answered:
            insert_rows(QuestionJudgment, ["question", "answer"], answered, **made)
        edited = bool(changes or answered) or (comment, skip_reason) != (task.comment, task.skip_reason)
        if action := _action(task, state, edited, marked):
            audit(access, action, f"task {task.id}, item {task.item_id} of {task.document_name}")
        if state != task.state or (edited and (task.once_finished or state != OPEN)):
            tasks_changed.send(Task, study=study, item_ids=[task.item_id])
    return Saved(task.id, version + 1, state, exposed, task.latest_guidelines)


def checked_work(
    study: Study,
    task: OwnTask,
    mentions: Sequence[Mention],
    answers: Mapping[str, str] | None,
    rejected: Collection[Span] | None,
    *,
    done: bool,
) -> tuple[dict[Span, Mention], set[Span], dict[str, str]]:
    """A save's mentions, rejected spans and answers, as they are to be stored."""
    answers = task.answers if answers is None else _unasked(study, task.answers) | dict(answers)
    # Work that was finished before more was asked for stays finished, and can still be corrected or commented on.
    revising = task.state == DONE
    judged, turned_down = task.judged, task.rejected
    if study.attributes:
        judged = _judged(study, task, mentions)
        turned_down = _turned_down(task, judged, task.rejected if rejected is None else rejected, done)
        untouched = {span for span, mention in judged.items() if mention == task.judged.get(span)} if revising else ()
        bounds = task.start, task.end
        check_mentions(
            mentions, bounds, task.fixed, study.attributes, complete=done, excused=untouched, rejected=turned_down
        )
    elif mentions:
        raise InputError("This study asks questions alone, so it takes no mentions.")
    check_answers(answers, study, complete=done and not (revising and answers.keys() >= task.answers.keys()))
    return judged, turned_down, answers


def repeated(access: Access, task: OwnTask, version: int, save_id: str) -> Saved:
    """Accept a stale version only as the retry of a save whose reply was lost. Any other would overwrite newer work."""
    if not save_id or (save_id, version + 1) != (task.save_id, task.version):
        raise Conflict(f"This task was changed elsewhere, and is now at version {task.version}. Nothing was saved.")
    return Saved(task.id, task.version, task.state, is_exposed(access, task), task.latest_guidelines)


def state_of(done: bool, skip: str | None) -> tuple[str, str]:
    if skip is None:
        return DONE if done else OPEN, ""
    if done:
        raise InputError("A task is either done or skipped, not both.")
    if skip:
        return SKIPPED, skip
    raise InputError("Give a reason for skipping.")


def _unasked(study: Study, answers: Mapping[str, str]) -> dict[str, str]:
    """Answers to questions that are no longer asked. They are kept in case the questions come back."""
    return {name: value for name, value in answers.items() if name in study.unasked_questions}


def _judged(study: Study, task: OwnTask, mentions: Sequence[Mention]) -> dict[Span, Mention]:
    """The mentions as stored: in order, each with the concept that the rater chose, or else its suggested one."""
    judged, concepts = {}, ConceptList(study)
    for given in in_order(mentions):
        span, recoded = given.span, False
        earlier = task.judged.get(span)
        mention = relabelled(earlier, given, study.attributes)
        if earlier is None and span in task.offered:
            mention.code = task.offered[span].code
        if study.asks_concepts:
            if earlier is None and (span in task.offered or not given.code):
                mention.code = concepts.current(mention.code, task.words(span))
            if given.code and given.code != mention.code:
                # A span that was moved brings its concept along.
                if not any(given.code == each.code for each in (*task.judged.values(), *task.offered.values())):
                    concepts.check(given.code)
                mention.code, recoded = given.code, True
        # On an open item, marking a span is a judgment in itself.
        if task.fixed is None or mention.labels() or recoded or (earlier and given.code):
            judged[span] = mention
    marked_now = [mention for span, mention in judged.items() if span not in task.judged and span not in task.offered]
    add_codes(study, marked_now, task.text, task.start)
    return judged


def _turned_down(task: OwnTask, judged: Collection[Span], rejected: Collection[Span], done: bool) -> set[Span]:
    """Finishing turns down the suggestions that were left out, but never a fixed mention."""
    left_out = task.offered.keys() - judged
    return left_out if done and task.fixed is None else left_out.intersection(rejected)


def _changes(
    task: OwnTask,
    judged: Mapping[Span, Mention],
    turned_down: set[Span],
    study: Study,
    prelabels: Mapping[Span, Labels],
) -> list[tuple[int, int, Labels | None, Labels | None, str]]:
    changed = {span for span, mention in judged.items() if mention != task.judged.get(span)}
    removed = (task.judged.keys() - judged.keys()) | (turned_down - task.rejected)

    def on_screen(span: Span) -> Labels | None:
        if span in task.suggested:
            return bare(task.suggested[span], study.attributes).labels()
        return prelabels.get(span) if task.aided else None

    codes = {span: judged[span].code for span in changed if study.asks_concepts}
    return [
        (*span, judged[span].labels() if span in judged else None, on_screen(span), codes.get(span) or "")
        for span in sorted(changed | removed)
    ]


def _update(task: OwnTask, columns: Mapping[str, Any], seconds: float) -> bool:
    """Write, unless the task has changed since it was read. The SQL is written out as in `reading`, for speed."""
    settings = "".join(f"{name} = %s, " for name in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE annotator_task SET {settings} seconds = seconds + %s, version = version + 1"
            " WHERE id = %s AND version = %s AND state = %s",
            [*columns.values(), seconds, task.id, task.version, task.state],
        )
        return bool(cursor.rowcount)


def _action(task: OwnTask, state: str, edited: bool, marked: bool) -> str | None:
    """What the audit log says of a save. Saves between starting and finishing are recorded only in `Judgment`."""
    if marked:
        return "judged after seeing other answers"
    if state != task.state:
        return {OPEN: "reopened own task", DONE: "finished task", SKIPPED: "skipped task"}[state]
    if state != OPEN and edited:
        return "changed finished task"
    return None if task.version else "started task"
