"""A rater's finished work, brought in from a file."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from annotator.accounts.models import User
from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.common.bulk import insert_rows
from annotator.corpus.exposure import exposed_items
from annotator.rating.models import Judgment, QuestionJudgment
from annotator.studies.models import Study
from assertion import Mention

Labelled = Mapping[int, list[Mention]]  # by item
Answered = Mapping[int, dict[str, str]]  # the answers to the study's questions, for the same items


def same_labels(ours: list[Mention], theirs: list[Mention]) -> bool:
    return [(m.span, m.labels()) for m in ours] == [(m.span, m.labels()) for m in theirs]


def differing_judgments(rater: User, labelled: Labelled, answered: Answered) -> list[int]:
    """The items on which the import would overwrite this rater's work."""
    started = Task.objects.filter(rater=rater, item__in=list(labelled), version__gt=0)
    return [
        item
        for item, mentions, answers in started.values_list("item", "mentions", "answers")
        if not same_labels(mentions, labelled[item]) or answers != answered[item]
    ]


def import_judgments(study: Study, rater: User, labelled: Labelled, answered: Answered) -> list[int]:
    """Store finished tasks, leaving started ones as they are, and return their items. Call inside a transaction."""
    tasks = Task.objects.filter(rater=rater, item__in=list(labelled))
    tasks.filter(version=0).delete()
    started = set(tasks.values_list("item", flat=True))
    new = {item: mentions for item, mentions in labelled.items() if item not in started}
    exposed = exposed_items(rater, list(new))
    insert_rows(
        Task,
        ["item_id", "mentions", "answers", "exposed", "blind", "blind_answers"],
        [
            (
                item,
                mentions,
                answered[item],
                *((True, None, {}) if item in exposed else (False, mentions, answered[item])),
            )
            for item, mentions in new.items()
        ],
        study_id=study.pk,
        rater_id=rater.pk,
        state=Task.State.DONE,
        version=1,
        imported=True,
        design_version=study.design_version,
        finished_at=timezone.now(),
    )
    ids = dict(tasks.values_list("item", "pk"))
    history = [
        (ids[item], m.start, m.end, m.labels(), item in exposed) for item, mentions in new.items() for m in mentions
    ]
    answers = [(ids[item], *answer, item in exposed) for item in new for answer in answered[item].items()]
    first: dict[str, Any] = {"version": 1, "design_version": study.design_version}
    insert_rows(Judgment, ["task_id", "start", "end", "labels", "exposed"], history, **first)
    insert_rows(QuestionJudgment, ["task_id", "question", "answer", "exposed"], answers, **first)
    tasks_changed.send(Task, study=study, item_ids=list(new))
    return list(new)
