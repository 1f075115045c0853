"""The pilot round: a few items that everyone rates first and then reviews together."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.assignment.assigning import deal_pilot, set_team
from annotator.assignment.changing import withdraw
from annotator.assignment.checking import arranging, begun, check_ready, check_team, team_of
from annotator.assignment.dealing import draw
from annotator.audit.recording import audit
from annotator.common.progress import Progress
from annotator.corpus.models import Item, Split
from annotator.jobs.names import job_named
from annotator.studies.access import Access, Right
from annotator.studies.guidelines import record_guidelines
from annotator.studies.models import Study
from annotator.studies.versioning import record_design
from assertion import InputError

MOST_PILOT_ITEMS = 500


def check_pilot(access: Access, raters: Sequence[int], size: int) -> list[int]:
    check_ready(access.require(Right.MANAGE).study)
    if not 0 <= size <= MOST_PILOT_ITEMS:
        raise InputError(f"A pilot has up to {MOST_PILOT_ITEMS} items.")
    users = User.objects.in_bulk(raters)
    return check_team(access, [users[key] for key in raters]) if size else []


@job_named("draw-pilot")
def draw_pilot(access: Access, progress: Progress, raters: Sequence[int], size: int) -> dict[str, Any]:
    """Make the pilot this many items, for these raters and any who share the main round. 0 drops it."""
    with arranging(access) as study:
        chosen = check_pilot(access, raters, size)
        current = list(study.items.filter(pilot=True).values_list("pk", flat=True))
        items = _choose(study, size)
        changed = Item.objects.filter(pk__in=set(items) ^ set(current))
        withdraw(study, changed, progress)
        main_round = study.tasks.filter(item__pilot=False, imported=False).exists()
        team = [rater.pk for rater in team_of(study)]
        with transaction.atomic():
            if changed.filter(tasks__isnull=False).exists():
                raise InputError("A rater has just started one of these items. Try again.")
            Item.objects.filter(pk__in=current).update(pilot=False)
            Item.objects.filter(pk__in=items).update(pilot=True)
            record_guidelines(study)
            if not main_round:
                set_team(study, team := chosen)
            if not items:
                Study.objects.filter(pk=study.pk).update(pilot_review_open=False)
            record_design(study, access.user)
            audit(access, "drew pilot", f"{size} items, seed {study.seed}")
        everyone = list(dict.fromkeys([*team, *chosen]))
        deal_pilot(study, everyone)
    if not size:
        return {"message": "There is no pilot now."}
    return {"message": f"Pilot items: {size:,}. Raters who each get them first: {len(everyone)}."}


def _choose(study: Study, size: int) -> list[int]:
    pilot, used = study.items.filter(pilot=True), begun(study).values("pk")
    items = list(pilot.filter(pk__in=used).values_list("pk", flat=True))
    if len(items) > size:
        raise InputError(f"Raters have started on {len(items):,} pilot items, so the pilot can't be smaller than that.")
    # Items in the sample are not taken. Development items come first, since the pilot shapes the guidelines.
    free = study.items.filter(ratable=True, pilot=False, stratum=None, decisions=None).exclude(pk__in=used)
    for source in (pilot.exclude(pk__in=used), *(free.filter(document__split=split) for split in Split.values)):
        if len(items) < size:
            items += _in_draw_order(study, source)[: size - len(items)]
    if len(items) < size:
        raise InputError(f"The pilot can have at most {len(items):,} items: any others are in the sample, or rated.")
    return items


def _in_draw_order(study: Study, items: QuerySet[Item]) -> list[int]:
    rows = items.values_list("pk", "document__name", "start").iterator(chunk_size=10_000)
    return [pk for _, pk in sorted((draw(study.seed, "pilot", name, start), pk) for pk, name, start in rows)]


@transaction.atomic
def set_pilot_review(access: Access, is_open: bool) -> dict[str, Any]:
    """While it is open, a rater sees everyone's labels on the pilot items that they have finished."""
    study = access.require(Right.MANAGE).study
    if is_open and not study.items.filter(pilot=True).exists():
        raise InputError("There is no pilot to review.")
    study.pilot_review_open = is_open
    study.save(update_fields=["pilot_review_open"])
    audit(access, "opened pilot review" if is_open else "closed pilot review")
    return {"message": f"The pilot's review is {'open' if is_open else 'closed'} to raters."}
