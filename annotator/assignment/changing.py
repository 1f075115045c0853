"""Changing work that is assigned already: taking it back, and drawing its unaided share again."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator.assignment.assigning import set_team
from annotator.assignment.checking import arranging, assigned_items
from annotator.assignment.dealing import Slot, choose_unaided
from annotator.assignment.storing import carry_out, read_slots
from annotator.audit.recording import audit
from annotator.common.progress import Progress, no_progress
from annotator.corpus.models import Item
from annotator.jobs.names import job_named
from annotator.studies.access import Access
from annotator.studies.models import Study


def withdraw(study: Study, items: QuerySet[Item], progress: Progress = no_progress) -> int:
    """Remove these items' unstarted tasks, and return how many."""
    return carry_out(study, (), lambda: read_slots(study, items, ()), progress)["removed"]


@job_named("take-back")
def take_back(access: Access, progress: Progress = no_progress) -> dict[str, Any]:
    """Undo the assignment, as far as it is unstarted."""
    with arranging(access) as study:
        removed = withdraw(study, assigned_items(study), progress)
        with transaction.atomic():
            set_team(study, ())
            audit(access, "took back work", f"{removed} unstarted tasks")
    return {"message": f"Unstarted tasks taken back: {removed:,}."}


def redraw_unaided(access: Access, progress: Progress = no_progress) -> None:
    """After a change of the unaided share. Items that a rater has been shown stay as they are."""
    with arranging(access) as study:

        def plan() -> list[Slot]:
            slots = read_slots(study, assigned_items(study), ())
            for slot in slots:
                slot.raters = slot.had
            choose_unaided(slots, study.unaided_share, study.seed)
            return slots

        carry_out(study, (), plan, progress)
