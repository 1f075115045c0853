"""What there is to assign, to whom, and what must hold first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.accounts.models import User
from annotator.assignment.models import UNSTARTED, Task
from annotator.corpus.models import Item
from annotator.corpus.preannotating import find_again
from annotator.studies.access import RIGHTS, Access, Right
from annotator.studies.models import Membership, Study
from annotator.studies.steadying import CHANGING_ITEMS, DesignStep, require_steady, study_lock
from assertion import InputError

Scheme = Study.Scheme
RATING_ROLES = [role for role, rights in RIGHTS.items() if Right.RATE in rights]


def items_to_rate(study: Study) -> QuerySet[Item]:
    """The main round: the sample if there is one, and otherwise every item with something to rate."""
    items = study.items.filter(ratable=True, pilot=False)
    strata = list(study.strata.values_list("pk", flat=True))
    return items.filter(stratum__in=strata) if strata else items


def assigned_items(study: Study) -> QuerySet[Item]:
    return study.items.filter(Exists(Task.objects.filter(item=OuterRef("pk"))))


def begun(study: Study) -> QuerySet[Item]:
    """The items that a rater has been shown or has rated."""
    return study.items.filter(Exists(Task.objects.filter(~UNSTARTED | Q(served_at__isnull=False), item=OuterRef("pk"))))


def possible_raters(study: Study) -> QuerySet[Membership]:
    return study.memberships.filter(role__in=RATING_ROLES, user__is_active=True).select_related("user")


def team_of(study: Study) -> list[User]:
    """The raters who share the work, in the order of the chain."""
    return [member.user for member in possible_raters(study).filter(place__isnull=False).order_by("place")]


def named_raters(access: Access, names: Sequence[str]) -> list[User]:
    """Members by name, in any letter case. It says nothing of accounts outside the study."""
    members = {member.user.username.casefold(): member.user for member in possible_raters(access.study)}
    for name in names:
        if name.casefold() not in members:
            raise InputError(f"Nobody named {name!r} may rate in this study. Invite them on the Team page.")
    return [members[name.casefold()] for name in names]


@contextmanager
def arranging(access: Access) -> Iterator[Study]:
    """Hold the study's lock: one sample, pilot or assignment is made at a time, under the current design."""
    study = access.require(Right.MANAGE).study
    with study_lock(study):
        yield study
        # A note that has just been freed can now get the fixed mentions of today's list of concepts.
        outdated = study.items.exclude(fixed_under=None)
        if DesignStep.FIND not in study.unapplied and outdated.exists():
            find_again(study, outdated)


def check_ready(study: Study) -> None:
    require_steady(study, CHANGING_ITEMS)
    if not study.items.filter(ratable=True).exists():
        cause = "no item has a mention to label" if study.documents.exists() else "it has no notes yet"
        raise InputError(f"There is nothing to rate in this study: {cause}.")


def check_team(access: Access, raters: Sequence[User]) -> list[int]:
    if not raters:
        raise InputError("Choose at least one rater.")
    members = set(possible_raters(access.study).values_list("user", flat=True))
    for rater in raters:
        if rater.pk not in members:
            raise InputError(f"{rater} is not an active member of this study in a role that may rate.")
    return list(dict.fromkeys(rater.pk for rater in raters))


def check_overlap(overlap: float) -> None:
    if not 0 <= overlap <= 1:
        raise InputError(f"The overlap is a share from 0 to 1, such as 0.25 for a quarter, and can't be {overlap:g}.")


def check_assignment(
    access: Access,
    raters: Sequence[User],
    *,
    overlap: float | None = None,
    scheme: str | None = None,
    raters_per_item: int | None = None,
) -> dict[str, Any]:
    """Refuse what can't be done. Returns the plan as fields of `Study`, with its values for any not given."""
    study = access.require(Right.MANAGE).study
    check_ready(study)
    team = check_team(access, raters)
    if scheme is None:
        shares = study.scheme if study.scheme != Scheme.EACH or overlap is None else Scheme.OVERLAP
        scheme = shares if raters_per_item is None else Scheme.EACH
    if scheme not in Scheme.values:
        raise InputError(f"There is no scheme named {scheme!r}. The schemes: {', '.join(Scheme.values)}.")
    if (overlap if scheme == Scheme.EACH else raters_per_item) is not None:
        raise InputError("Give an overlap or a number of raters for each item, whichever the scheme takes, not both.")
    check_overlap(overlap or 0)
    if raters_per_item is not None and raters_per_item < 1:
        raise InputError("An item needs at least one rater.")

    # People outside the team count too if they have already rated, since they can be an item's second rater.
    people = len(team) + len(
        set(study.tasks.exclude(rater__in=team).exclude(UNSTARTED).values_list("rater").distinct())
    )
    if overlap and people < 2:
        raise InputError("An overlap needs two raters. Add another, or set the overlap to 0.")
    if raters_per_item and people < raters_per_item:
        raise InputError(f"{raters_per_item} raters for each item is more than the {people} that there are.")
    return {
        "scheme": scheme,
        "overlap": study.overlap if overlap is None else overlap,
        "raters_per_item": raters_per_item or study.raters_per_item,
    }
