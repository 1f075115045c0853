"""Sharing a study's items among its raters. Only unstarted work ever moves."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.accounts.models import User
from annotator.common.bulk import chunks
from annotator.common.errors import Conflict
from annotator.common.locks import exclusive
from annotator.corpus.models import Item
from annotator.rating.assignment_dealing import Dealer, Slot, choose_overlap, choose_unaided
from annotator.rating.assignment_storage import UNSTARTED, Changes, carry_out, read_slots
from annotator.rating.models import Exposure, Task
from annotator.rating.signals import tasks_changed
from annotator.studies import audit
from annotator.studies.access import RIGHTS, Access, Right
from annotator.studies.guidelines import record_guidelines
from annotator.studies.jobs import Progress, no_progress
from annotator.studies.models import Membership, Study
from assertion import InputError

Scheme = Study.Scheme
RATING_ROLES = [role for role, rights in RIGHTS.items() if Right.RATE in rights]
LEFT = "The rater left the study before finishing this."


def items_to_rate(study: Study) -> QuerySet[Item]:
    """The main round: the sample if there is one, and otherwise every item with something to rate."""
    items = study.items.filter(ratable=True, pilot=False)
    strata = list(study.strata.values_list("pk", flat=True))
    return items.filter(stratum__in=strata) if strata else items


def possible_raters(study: Study) -> QuerySet[Membership]:
    return study.memberships.filter(role__in=RATING_ROLES, user__is_active=True).select_related("user")


def team_of(study: Study) -> list[User]:
    """The raters who share the work, in the order of the chain."""
    return [member.user for member in possible_raters(study).filter(place__isnull=False).order_by("place")]


@contextmanager
def arranging(access: Access) -> Iterator[Study]:
    """One sample, pilot or assignment at a time in a study, and each under the design as it then stands."""
    access.require(Right.MANAGE)
    with exclusive(f"arranging-{access.study.pk}"):
        access.study.refresh_from_db()
        yield access.study


def check_ready(study: Study) -> None:
    if study.reshaping:
        raise Conflict("The items are being made again for the changed design. Try again when that has finished.")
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


def check_assignment(
    access: Access,
    raters: Sequence[User],
    *,
    overlap: float | None = None,
    scheme: str | None = None,
    raters_per_item: int | None = None,
) -> dict[str, Any]:
    """Refuse what can't be done. Returns the plan as fields of `Study`, whose own stand in for any not given."""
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
    if overlap is not None and not 0 <= overlap <= 1:
        raise InputError(f"The overlap is a share from 0 to 1, such as 0.25 for a quarter, and can't be {overlap:g}.")
    if raters_per_item is not None and raters_per_item < 1:
        raise InputError("An item needs at least one rater.")

    # Someone whose work is in already can be an item's other rater.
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


def assign(
    access: Access,
    raters: Sequence[User],
    *,
    overlap: float | None = None,
    scheme: str | None = None,
    raters_per_item: int | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Make these raters the team, and share the work evenly among them. Anyone else's unstarted tasks move to them.

    What isn't given stays as the study has it: at first, an overlap of 0.2. Run again, this adds only what is missing.
    """
    with arranging(access) as study:
        plan = check_assignment(access, raters, overlap=overlap, scheme=scheme, raters_per_item=raters_per_item)
        team = check_team(access, raters)
        before = [rater.pk for rater in team_of(study)]
        same_team = team == before if plan["scheme"] == Scheme.CHAIN else set(team) == set(before)
        afresh = not same_team or any(getattr(study, name) != value for name, value in plan.items())
        slots: list[Slot] = []

        def deal() -> list[Slot]:
            slots[:] = read_slots(study, items_to_rate(study), team)
            _deal(slots, team, afresh, **plan)
            choose_unaided(slots, study.unaided_share, study.seed)
            return slots

        with transaction.atomic():
            record_guidelines(study)
        changes = deal_pilot(study, team) + carry_out(study, team, deal, progress)
        result = _summary(study, slots, changes)
        with transaction.atomic():
            Study.objects.filter(pk=study.pk).update(**plan)
            set_team(study, team)
            how = f"{plan['raters_per_item']} raters an item" if plan["scheme"] == Scheme.EACH else plan["overlap"]
            names = ", ".join(dict.fromkeys(map(str, raters)))
            audit.log(access, "assigned", f"{names}; {plan['scheme']} ({how}), seed {study.seed}. {result['message']}")
        study.refresh_from_db()
        return result


def _deal(
    slots: Sequence[Slot], team: Sequence[int], afresh: bool, scheme: str, overlap: float, raters_per_item: int
) -> None:
    for slot in slots:
        slot.wanted = raters_per_item
        if afresh:
            slot.raters = slot.fixed
    if scheme != Scheme.EACH:
        choose_overlap(slots, team, overlap)
    dealer = Dealer(team, slots, chain=scheme == Scheme.CHAIN)
    dealer.fill()
    dealer.level()


def deal_pilot(study: Study, team: Sequence[int]) -> Changes:
    """Give every pilot item to each of the team."""

    def deal() -> list[Slot]:
        slots = read_slots(study, study.items.filter(pilot=True), team)
        for slot in slots:
            slot.raters = tuple(dict.fromkeys([*slot.fixed, *team]))
        choose_unaided(slots, study.unaided_share, study.seed)
        return slots

    return carry_out(study, team, deal, no_progress)


def set_team(study: Study, team: Sequence[int]) -> None:
    study.memberships.update(place=None)
    for place, rater in enumerate(team):
        study.memberships.filter(user=rater).update(place=place)


def _summary(study: Study, slots: Sequence[Slot], changes: Changes) -> dict[str, Any]:
    shared, unaided = sum(len(slot.raters) > 1 for slot in slots), sum(slot.unaided for slot in slots)
    message = f"Items assigned: {len(slots):,}, of which {shared:,} to more than one rater and {unaided:,} unaided."
    if not changes.total():
        message = f"No task had to change. {message}"
    if changes["removed"]:
        message += f" Unstarted tasks moved or taken back: {changes['removed']:,}."
    telling = Q(kind=Exposure.Kind.ANSWERS) | Q(item__unaided=True)
    seen = Exposure.objects.filter(telling, item=OuterRef("item"), user=OuterRef("rater"))
    if exposed := study.tasks.filter(UNSTARTED, Exists(seen), item__pilot=False).count():
        message += f" Tasks that won't count towards agreement, as their rater has seen labels there: {exposed:,}."
    counts = {"items": len(slots), "shared": shared, "unaided": unaided}
    return {"message": message, **counts, "added": changes["added"], "removed": changes["removed"]}


def release_rater(access: Access, user: User) -> None:
    """For someone who is leaving: the team takes over their unstarted tasks, and their finished ones stay.

    A half-done task is kept and marked as skipped, so that its item goes to an adjudicator and doesn't wait for ever.
    """
    # Not under `arranging`: a caller inside a transaction would wait for an assignment that waits for it.
    study = access.require(Right.MANAGE).study
    study.memberships.filter(user=user).update(place=None)
    theirs = study.tasks.filter(rater=user, state=Task.State.OPEN)
    if not theirs.exists():
        return
    team = [rater.pk for rater in team_of(study)]

    def deal() -> list[Slot]:
        slots = read_slots(study, study.items.filter(pk__in=study.tasks.values("item")), team)
        for slot in slots:
            slot.wanted = len(slot.had)
            slot.raters = tuple(rater for rater in slot.had if rater != user.pk or rater in slot.fixed)
        Dealer(team, [slot for slot in slots if not slot.pilot]).fill()
        return slots

    changes = carry_out(study, team, deal, no_progress)
    half_done = list(theirs.values_list("item", flat=True))
    for ids in chunks(half_done):
        with transaction.atomic():
            theirs.filter(item__in=ids).update(state=Task.State.SKIPPED, skip_reason=LEFT)
            tasks_changed.send(Task, study=study, item_ids=ids)
    detail = f"{changes['removed']} unstarted tasks taken back, {changes['added']} given to others"
    audit.log(access, "released rater", f"{user}: {detail}, {len(half_done)} half done and marked as skipped")
