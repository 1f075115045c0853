"""How each rater compares with the gold, and the time that they have given. Figures alone."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, Sum

from annotator.accounts.models import User
from annotator.adjudication.gold import gold_items
from annotator.adjudication.models import Decision
from annotator.assignment.models import Task
from annotator.coaching.comparing import Comparison, Pair, spans_of
from annotator.studies.access import Access, Right

DONE = Q(state=Task.State.DONE)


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
    """Each rater's blind work, where the gold had someone else's eye too. Elsewhere the gold is just their own work."""
    study = access.require(Right.MANAGE).study
    shared = study.tasks.filter(DONE).values("item").annotate(raters=Count("*")).filter(raters__gt=1).values("item")
    checked = gold_items(access).filter(Q(item__in=shared) | Exists(Decision.objects.filter(item=OuterRef("item"))))
    rows = checked.values_list("item", "item__document__group", "item__spans", "mentions", "answers")
    gold = {item: rest for item, *rest in rows}
    pairs = defaultdict(list)
    work = study.tasks.filter(DONE, item__in=checked.values("item"), blind__isnull=False).order_by("item")
    for rater, item, mentions, answers in work.values_list("rater", "item", "blind", "blind_answers"):
        if item in gold:  # it may have become gold since that was read
            group, fixed, gold_mentions, gold_answers = gold[item]
            pairs[rater].append(
                Pair(item, group, mentions or [], answers, gold_mentions, gold_answers, spans_of(fixed))
            )
    totals = study.tasks.values_list("rater").annotate(finished=Count("pk", filter=DONE), time=Sum("seconds"))
    worked = {rater: (finished, seconds) for rater, finished, seconds in totals}
    return [
        RaterFigures(rater, *worked[rater.pk], Comparison(study, pairs[rater.pk]))
        for rater in User.objects.filter(pk__in=worked).order_by("username")
    ]
