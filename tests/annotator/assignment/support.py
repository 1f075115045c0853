"""Studies of many small notes, and ways to see who has what."""

from collections import Counter, defaultdict

from django.utils import timezone

from annotator.assignment.models import Task
from annotator.assignment.signals import tasks_changed
from tests.helpers import load, note


def fill(access, count, first=0):
    """Notes of one fixed mention each. Every third has a negation phrase."""
    texts = ["No [edema].", "Has [edema].", "Mild [edema]."]
    load(access, *(note(f"n{n}", texts[n % 3], patient=f"p{n // 2}") for n in range(first, first + count)))


def teams(study, **which):
    """The raters of each document, by name."""
    found = defaultdict(set)
    for document, rater in study.tasks.filter(**which).values_list("item__document__name", "rater__username"):
        found[document].add(rater)
    return dict(found)


def shares(study, **which):
    """How many items each rater has alone, and each set of raters together."""
    return Counter("+".join(sorted(raters)) for raters in teams(study, **which).values())


def loads(study):
    return Counter(study.tasks.values_list("rater__username", flat=True))


def snapshot(study):
    return list(study.tasks.order_by("pk").values_list("pk", "item", "rater", "position", "item__unaided"))


def finish(tasks, status="absent", seconds=10):
    """Stand in for a rater who labels each of these tasks."""
    for task in (tasks := list(tasks)):
        mentions = task.item.spans
        for mention in mentions:
            mention.status = status
        now = timezone.now()
        done = {"state": "done", "version": 1, "served_at": now, "finished_at": now, "seconds": seconds}
        Task.objects.filter(pk=task.pk).update(mentions=mentions, blind=mentions, **done)
        tasks_changed.send(Task, study=task.study, item_ids=[task.item_id])
    return [task.pk for task in tasks]


def queue(study, rater):
    return study.tasks.filter(rater=rater, state="open").order_by("position")
