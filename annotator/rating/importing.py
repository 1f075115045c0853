"""A rater's finished work, brought in from a file."""

from collections.abc import Mapping

from django.utils import timezone

from annotator.accounts.models import User
from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from annotator.common.bulk import insert_rows
from annotator.corpus.exposure import exposed_items
from annotator.rating.models import Judgment
from annotator.studies.models import Study
from assertion import Mention

Labelled = Mapping[int, list[Mention]]  # by item


def same_labels(ours: list[Mention], theirs: list[Mention]) -> bool:
    return [(m.span, m.labels()) for m in ours] == [(m.span, m.labels()) for m in theirs]


def differing_judgments(rater: User, labelled: Labelled) -> list[int]:
    """The items on which the import would overwrite this rater's work."""
    started = Task.objects.filter(rater=rater, item__in=list(labelled), version__gt=0)
    return [
        item for item, mentions in started.values_list("item", "mentions") if not same_labels(mentions, labelled[item])
    ]


def import_judgments(study: Study, rater: User, labelled: Labelled) -> int:
    """Store finished tasks, leaving started ones as they are, and return how many. Call inside a transaction."""
    tasks = Task.objects.filter(rater=rater, item__in=list(labelled))
    tasks.filter(version=0).delete()
    started = set(tasks.values_list("item", flat=True))
    new = {item: mentions for item, mentions in labelled.items() if item not in started}
    exposed = exposed_items(rater, list(new))
    insert_rows(
        Task,
        ["item_id", "mentions", "blind", "exposed"],
        [(item, mentions, None if item in exposed else mentions, item in exposed) for item, mentions in new.items()],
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
    insert_rows(
        Judgment,
        ["task_id", "start", "end", "labels", "exposed"],
        history,
        version=1,
        design_version=study.design_version,
    )
    tasks_changed.send(Task, study=study, item_ids=list(new))
    return len(new)
