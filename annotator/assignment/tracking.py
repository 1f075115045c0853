"""How far each rater has come, how fast they go, and how long they have left. Counts alone: no labels."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count, Exists, OuterRef, Q, QuerySet, Subquery

from annotator.accounts.models import User
from annotator.assignment.checking import items_to_rate, team_of
from annotator.assignment.models import Task
from annotator.assignment.reopening import UNCHANGED_SINCE_REOPENED
from annotator.assignment.stratifying import SampleUnit
from annotator.studies.access import Access, Right
from annotator.studies.models import Study

PACE_FROM = 200  # a rater's latest tasks, since people speed up as they go


@dataclass
class RaterProgress:
    rater: User
    done: int = 0
    skipped: int = 0
    left: int = 0
    reopened: int = 0  # of those left, the ones whose reopening can still be cancelled
    seconds_per_item: float | None = None
    member: bool = True

    @property
    def total(self) -> int:
        return self.done + self.skipped + self.left

    @property
    def seconds_left(self) -> float | None:
        return None if self.seconds_per_item is None else self.seconds_per_item * self.left


def team_progress(access: Access) -> list[RaterProgress]:
    """For everyone who has tasks here, including those who have left the team."""
    study = access.require(Right.MANAGE).study
    rows = _progress(study, study.tasks.all())
    members = set(study.memberships.values_list("user", flat=True))
    reopened = Counter(study.tasks.filter(UNCHANGED_SINCE_REOPENED).values_list("rater", flat=True))
    for row in rows:
        row.reopened = reopened[row.rater.pk]
        row.member = row.rater.pk in members
    return rows


def own_progress(access: Access) -> RaterProgress | None:
    return next(iter(_progress(access.study, access.tasks())), None) if access.can[Right.RATE] else None


def _progress(study: Study, tasks: QuerySet[Task]) -> list[RaterProgress]:
    grouped = tasks.order_by().values_list("rater", "state").annotate(count=Count("*"))
    counts = {(rater, state): count for rater, state, count in grouped}
    raters = User.objects.filter(pk__in={rater for rater, _ in counts}).order_by("username")
    return [
        RaterProgress(
            rater,
            done=counts.get((rater.pk, Task.State.DONE), 0),
            skipped=counts.get((rater.pk, Task.State.SKIPPED), 0),
            left=counts.get((rater.pk, Task.State.OPEN), 0),
            seconds_per_item=rater.pace,
        )
        for rater in raters.annotate(pace=_pace(study))
    ]


def _pace(study: Study) -> Subquery:
    """A rater's mean seconds on screen. Imported work has none."""
    done = study.tasks.filter(rater=OuterRef(OuterRef("pk")), state=Task.State.DONE)
    timed = Task.objects.filter(pk__in=done.order_by("-position").values("pk")[:PACE_FROM], seconds__gt=0)
    return Subquery(timed.values("rater").annotate(mean=Avg("seconds")).values("mean"))


def coverage(study: Study) -> dict[str, int]:
    """Of the main round's items, how many there are and how many have neither a rater nor imported gold."""
    waiting = ~Exists(Task.objects.filter(item=OuterRef("pk"))) & Q(outcome=None)
    return items_to_rate(study).aggregate(items=Count("*"), unassigned=Count("pk", filter=waiting))


def overlap_warning(study: Study) -> str:
    """Empty unless fewer items have a second rater than the assignment asked for, as when a rater has left."""
    counted = study.tasks.filter(item__in=items_to_rate(study)).order_by().values("item").annotate(raters=Count("*"))
    counts = counted.aggregate(items=Count("item"), shared=Count("item", filter=Q(raters__gt=1)))
    share = float(study.raters_per_item > 1) if study.scheme == Study.Scheme.EACH else study.overlap
    shared, wanted = counts["shared"], int(counts["items"] * share)
    if shared >= wanted or not team_of(study):
        return ""
    effect = "Kappa will rest on fewer" if shared else "There will be no kappa"
    lack = f"Items with a second rater: {shared:,} of the {wanted:,} that were planned."
    return f"{lack} {effect}, unless you assign again with at least two raters."


def fixed_mentions_warning(study: Study) -> str:
    """Empty unless a study of concepts has fixed mentions, which limit what its gold can measure."""
    of_concepts = study.listed_concepts or study.sampling.get("unit") in (SampleUnit.NOTE, SampleUnit.PATIENT)
    if not (of_concepts and study.attributes and study.items.filter(spans__isnull=False).exists()):
        return ""
    return (
        "The mentions are fixed, so raters can't add any that were missed. For a concept, this study can measure a "
        "system's PPV, but it can't measure sensitivity, specificity, NPV or prevalence. If you need those, make the "
        "mentions open on Design before rating begins."
    )


def pilot_progress(study: Study) -> dict[str, Any]:
    items = list(study.items.filter(pilot=True).values_list("pk", flat=True))
    tasks = list(Task.objects.filter(item__in=items).values_list("item", "state"))
    left = sum(state == Task.State.OPEN for _, state in tasks)
    # With no task left, the work may also have been taken back.
    finished = bool(items) and not left and len({item for item, _ in tasks}) == len(items)
    return {"size": len(items), "left": left, "finished": finished, "review_open": study.pilot_review_open}
