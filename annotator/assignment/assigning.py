"""Sharing a study's items among its raters. Only unstarted work ever moves."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotator.accounts.models import User
from annotator.assignment.checking import (
    Scheme,
    arranging,
    assigned_items,
    check_assignment,
    check_team,
    items_to_rate,
    team_of,
)
from annotator.assignment.dealing import Dealer, Slot, choose_overlap, choose_unaided
from annotator.assignment.models import UNSTARTED, Task
from annotator.assignment.reopening import cancel_reopening
from annotator.assignment.signals import tasks_changed
from annotator.assignment.storing import Changes, carry_out, read_slots
from annotator.assignment.tracking import fixed_mentions_warning
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.common.progress import Progress, no_progress
from annotator.corpus.exposure import TELLING
from annotator.corpus.models import Exposure
from annotator.jobs.names import job_named
from annotator.jobs.running import is_large, start_job
from annotator.studies.access import Access, Right
from annotator.studies.guidelines import record_guidelines
from annotator.studies.models import Study
from annotator.studies.versioning import record_design

LEFT = "The rater left the study before finishing this."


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
        result = _summary(study, team, slots, changes)
        with transaction.atomic():
            Study.objects.filter(pk=study.pk).update(**plan)
            record_design(study, access.user)
            set_team(study, team)
            how = f"{plan['raters_per_item']} raters an item" if plan["scheme"] == Scheme.EACH else plan["overlap"]
            names = ", ".join(dict.fromkeys(map(str, raters)))
            audit(access, "assigned", f"{names}; {plan['scheme']} ({how}), seed {study.seed}. {result['message']}")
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


@job_named("assign")
def assign_by_key(access: Access, progress: Progress, raters: list[int], **plan: Any) -> dict[str, Any]:
    """`assign`, as a job calls it."""
    users = User.objects.in_bulk(raters)
    return assign(access, [users[key] for key in raters], progress=progress, **plan)


def deal_pilot(study: Study, team: Sequence[int]) -> Changes:
    """Give every pilot item to each of the team, but for anyone who has read its answers already."""
    pilot = study.items.filter(pilot=True)
    seen = set(Exposure.objects.filter(item__in=pilot, kind=Exposure.Seen.ANSWERS).values_list("item", "user"))

    def deal() -> list[Slot]:
        slots = read_slots(study, pilot, team)
        for slot in slots:
            blind = (rater for rater in team if (slot.item, rater) not in seen and rater not in slot.barred)
            slot.raters = tuple(dict.fromkeys([*slot.fixed, *blind]))
        choose_unaided(slots, study.unaided_share, study.seed)
        return slots

    return carry_out(study, team, deal, no_progress)


def set_team(study: Study, team: Sequence[int]) -> None:
    study.memberships.update(place=None)
    for place, rater in enumerate(team):
        study.memberships.filter(user=rater).update(place=place)


def _summary(study: Study, team: Sequence[int], slots: Sequence[Slot], changes: Changes) -> dict[str, Any]:
    shared, unaided = sum(len(slot.raters) > 1 for slot in slots), sum(slot.unaided for slot in slots)
    message = f"Items assigned: {len(slots):,}, of which {shared:,} to more than one rater and {unaided:,} unaided."
    if not changes.total():
        message = f"No task had to change. {message}"
    if changes["removed"]:
        message += f" Unstarted tasks moved or taken back: {changes['removed']:,}."
    message += _lost_overlap(slots)
    half_done = study.tasks.filter(state=Task.State.OPEN).exclude(rater__in=team)
    if names := ", ".join(sorted(half_done.values_list("rater__username", flat=True).distinct())):
        message += f" Half-done tasks stay with {names}, until they finish them or leave the study."
    seen = Exposure.objects.filter(TELLING, item=OuterRef("item"), user=OuterRef("rater"))
    if exposed := study.tasks.filter(UNSTARTED, Exists(seen), item__pilot=False).count():
        message += f" Tasks that won't count towards agreement, as their rater has seen labels there: {exposed:,}."
    message = f"{message} {fixed_mentions_warning(study)}".strip()
    counts = {"items": len(slots), "shared": shared, "unaided": unaided}
    return {"message": message, **counts, "added": changes["added"], "removed": changes["removed"]}


def _lost_overlap(slots: Sequence[Slot]) -> str:
    before = sum(len(slot.had) > 1 for slot in slots if not slot.pilot)
    after = sum(len(slot.raters) > 1 for slot in slots if not slot.pilot)
    if after >= before:
        return ""
    effect = "kappa will rest on fewer" if after else "there will be no kappa"
    return f" Warning: the items with more than one rater fell from {before:,} to {after:,}, so {effect}."


def release_rater(access: Access, user: User) -> None:
    """For someone who is leaving: the team takes over their unstarted tasks, and their finished ones stay.

    Reopened work that they haven't changed counts as finished again. A half-done task is kept and marked as skipped,
    so that its item goes to an adjudicator and doesn't wait for ever.
    """
    study = access.require(Right.MANAGE).study
    study.memberships.filter(user=user).update(place=None)
    if not study.tasks.filter(rater=user, state=Task.State.OPEN).exists():
        return
    if is_large(study):
        # A job keeps the caller's transaction short. A lead who is leaving can't own that job.
        owner = Access(study) if access.user == user else access
        start_job(owner, f"Sharing out the work of {user}", hand_over, rater=user.pk)
    else:
        hand_over(access, no_progress, user.pk)


@job_named("hand-over")
def hand_over(access: Access, progress: Progress, rater: int) -> dict[str, Any]:
    # This takes no study lock. Its caller may be in a transaction that the lock's holder is waiting for.
    study, user = access.study, User.objects.get(pk=rater)
    team = [member.pk for member in team_of(study)]
    if user.pk in team:
        return {"message": f"{user} came back before their work was shared out."}
    cancel_reopening(access, user)
    slots: list[Slot] = []

    def deal() -> list[Slot]:
        slots[:] = read_slots(study, assigned_items(study), team)
        for slot in slots:
            slot.wanted = len(slot.had)
            slot.raters = tuple(each for each in slot.had if each != user.pk or each in slot.fixed)
        Dealer(team, [slot for slot in slots if not slot.pilot]).fill()
        return slots

    changes = carry_out(study, team, deal, progress)
    theirs = study.tasks.filter(rater=user, state=Task.State.OPEN)
    half_done = list(theirs.values_list("item", flat=True))
    for ids in chunks(half_done):
        with transaction.atomic():
            theirs.filter(item__in=ids).update(state=Task.State.SKIPPED, skip_reason=LEFT, reopen_reason="")
            tasks_changed.send(Task, study=study, item_ids=ids)
    moved = f"{changes['removed']} unstarted tasks taken back, {changes['added']} given to others"
    detail = f"{user}: {moved}, {len(half_done)} half done and marked as skipped"
    audit(access, "released rater", detail)
    return {"message": f"{detail}.{_lost_overlap(slots)}"}
