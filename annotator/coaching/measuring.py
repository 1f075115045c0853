"""How each rater compares with the gold, and the time that they have spent. No note text is read."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, Sum, Window
from django.db.models.functions import RowNumber

from annotator.accounts.models import User
from annotator.adjudication.gold import gold_items
from annotator.adjudication.models import Decision
from annotator.assignment.models import Task
from annotator.coaching.comparing import Comparison, Pair, spans_of
from annotator.studies.access import Access, Right

DONE = Q(state=Task.State.DONE)
LATEST_ITEMS = 200  # of each rater, so that the figures show how they rate now, and come quickly in a large study


@dataclass
class RaterFigures:
    rater: User
    finished: int
    seconds: float  # on screen, in the study's own tasks
    comparison: Comparison

    @property
    def hours(self) -> float:
        return self.seconds / 3600


def rater_figures(access: Access) -> list[RaterFigures]:
    """Each rater's latest blind work on items that a second person checked. Other gold is just the rater's own work."""
    study = access.require(Right.MANAGE).study
    shared = study.tasks.filter(DONE).values("item").annotate(raters=Count("*")).filter(raters__gt=1).values("item")
    checked = gold_items(access).filter(Q(item__in=shared) | Exists(Decision.objects.filter(item=OuterRef("item"))))
    work = study.tasks.filter(DONE, item__in=checked.values("item"), blind__isnull=False)
    age = Window(RowNumber(), partition_by="rater", order_by=["-finished_at", "-pk"])
    latest = Task.objects.filter(pk__in=work.alias(age=age).filter(age__lte=LATEST_ITEMS).values("pk"))
    pairs = defaultdict(list)
    item = "item", "item__document__group", "item__spans"
    sides = "blind", "blind_answers", "item__outcome__mentions", "item__outcome__answers"
    rows = latest.order_by("item").values_list("rater", *item, *sides)
    for rater, key, group, fixed, blind, answers, gold, gold_answers in rows:
        pairs[rater].append(Pair(key, group, blind or [], answers, gold, gold_answers, spans_of(fixed)))
    totals = study.tasks.values_list("rater").annotate(finished=Count("pk", filter=DONE), time=Sum("seconds"))
    worked = {rater: (finished, seconds) for rater, finished, seconds in totals}
    return [
        RaterFigures(rater, *worked[rater.pk], Comparison(study, pairs[rater.pk]))
        for rater in User.objects.filter(pk__in=worked).order_by("username")
    ]
