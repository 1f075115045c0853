"""How each rater compares with the gold, and the time that they have spent. No note text is read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Case, Count, Exists, OuterRef, Q, Subquery, Sum, When, Window
from django.db.models.functions import RowNumber

from annotator.accounts.models import User
from annotator.adjudication.gold import gold_items
from annotator.adjudication.models import Decision
from annotator.assignment.models import Task
from annotator.coaching.comparing import Comparison, Pair, overlaps_any, spans_of
from annotator.corpus.concept_list import lists_by_version, shared_codes
from annotator.rating.models import Judgment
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
    # A task that was changed after its rater saw other answers has its blind work from an earlier design.
    blind_saves = Judgment.objects.filter(task=OuterRef("pk"), exposed=False).order_by("-pk").values("design_version")
    version = Case(When(exposed=True, then=Subquery(blind_saves[:1])), default="design_version")
    today, lists = dict(study.listed_concepts), lists_by_version(study)
    other_lists = {number: listed for number, listed in lists.items() if listed and today and listed != today}
    sought = {number: shared_codes(today, listed) for number, listed in other_lists.items()}
    rows = latest.order_by("item").values_list("rater", version, *item, *sides)
    for rater, number, key, group, fixed, blind, answers, gold, gold_answers in rows:
        pair = Pair(key, group, blind or [], answers, gold, gold_answers, spans_of(fixed))
        pairs[rater].append(_limited_to(sought[number], pair) if fixed is None and number in sought else pair)
    totals = study.tasks.values_list("rater").annotate(finished=Count("pk", filter=DONE), time=Sum("seconds"))
    worked = {rater: (finished, seconds) for rater, finished, seconds in totals}
    return [
        RaterFigures(rater, *worked[rater.pk], Comparison(study, pairs[rater.pk]))
        for rater in User.objects.filter(pk__in=worked).order_by("username")
    ]


def _limited_to(codes: Collection[str], pair: Pair) -> Pair:
    """A mention that only one side has is a difference only if its concept was on the list both then and now."""
    given = [m for m in pair.mentions if not m.code or m.code in codes or overlaps_any(m, pair.gold)]
    return pair._replace(mentions=given, sought={m.span for m in pair.gold if not m.code or m.code in codes})
