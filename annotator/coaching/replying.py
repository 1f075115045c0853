"""Answering raters' comments."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.adjudication.cases import cases
from annotator.adjudication.gold import show_items, withhold
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.coaching.models import Reply
from annotator.corpus.models import Item
from annotator.rating.checking import MAX_REMARK
from annotator.studies.access import Access, Right
from assertion import InputError

EXCERPT = 300  # characters of an item, to say which one a comment is about
REMARKED = ~Q(comment="", skip_reason="")


@dataclass
class Comment:
    """A rater's comment. The rater is not named, as on the adjudication screen."""

    id: int
    item: int
    document: str
    excerpt: str
    decidable: bool  # the adjudication screen opens it, which it doesn't while a rater has yet to finish it
    comment: str
    skip_reason: str
    reply: str
    answered: bool


ANSWERED = Q(reply__isnull=False) & (Q(remarked_at=None) | Q(reply__at__gte=F("remarked_at")))


def commented_tasks(access: Access, item: int | None = None) -> QuerySet[Task]:
    """Finished with a comment, or skipped. Those that wait for a reply come first."""
    tasks = access.require(Right.ADJUDICATE).study.tasks.exclude(state=Task.State.OPEN)
    tasks = withhold(access, tasks.filter(REMARKED, Q(item=item) if item else Q()))
    return tasks.annotate(answered=ANSWERED).order_by("answered", "item", "comment", "skip_reason")


def show_comments(access: Access, tasks: Sequence[Task]) -> list[Comment]:
    shown = show_items(access, (task.item_id for task in tasks), "viewed comments", runs=False)
    columns = "pk", "item", "comment", "skip_reason", "reply__text", "answered"
    rows = commented_tasks(access).filter(pk__in=[task.pk for task in tasks], item__in=shown).values_list(*columns)
    items = Item.objects.select_related("document").in_bulk(shown)
    ready = set(cases(access).filter(item__in=shown).values_list("item", flat=True))
    about = {key: (item.document.name, excerpt_of(item), key in ready) for key, item in items.items()}
    return [
        Comment(key, item, *about[item], comment, skip_reason, reply or "", bool(answered))
        for key, item, comment, skip_reason, reply, answered in rows
    ]


def excerpt_of(item: Item) -> str:
    return item.text[:EXCERPT] + "…" * (len(item.text) > EXCERPT)


@transaction.atomic
def reply_to(access: Access, key: int, text: str) -> None:
    """Replace any earlier reply. An empty text deletes it."""
    # Wider than `commented_tasks`, since the rater may have reopened the task or deleted the comment meanwhile.
    tasks = access.require(Right.ADJUDICATE).study.tasks.filter(REMARKED | Q(remarked_at__isnull=False))
    task, text = get_object_or_404(withhold(access, tasks), pk=key), text.strip()
    if len(text) > MAX_REMARK or "\0" in text:
        raise InputError(f"A reply is text of up to {MAX_REMARK:,} characters.")
    if text:
        Reply.objects.update_or_create(task=task, defaults={"author": access.user, "text": text, "at": timezone.now()})
    else:
        Reply.objects.filter(task=task).delete()
    audit(access, "replied to comment" if text else "took back reply", f"task {task.pk}, item {task.item_id}")
