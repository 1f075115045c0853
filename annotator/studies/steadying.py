"""Making sure that a change of design is applied in full, and that nothing half-changed is used meanwhile.

A change stores the new settings together with the steps that must follow, in one transaction. A step is removed
from `Study.unapplied` only when it is finished, so an interrupted step runs again.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum

from django.db import transaction

from annotator.common.errors import Conflict
from annotator.common.locks import exclusive
from annotator.studies.models import Study


class DesignStep(StrEnum):
    """The work that can follow a change of design, in the order in which it runs."""

    REGROUP = "regroup"  # group and split the notes
    RECUT = "recut"  # cut the notes into items
    FIND = "find"  # pre-annotate, and find the fixed mentions that come from the vocabulary
    SETTLE = "settle"  # work out the gold
    REDRAW = "redraw"  # draw the unaided items


CHANGING_GOLD = {DesignStep.REGROUP, DesignStep.RECUT, DesignStep.SETTLE}
CHANGING_ITEMS = {DesignStep.REGROUP, DesignStep.RECUT, DesignStep.FIND}

_held: ContextVar[frozenset[int]] = ContextVar("held", default=frozenset())


@contextmanager
def study_lock(study: Study, *, wait: bool = True) -> Iterator[bool]:
    """Allows one import, assignment, release or change of design at a time, and reloads `study` from the database.

    The holder may take it again. Without `wait`, this gives False at once if someone else has it.
    """
    if study.pk in _held.get():
        yield True
        return
    with exclusive(f"study-{study.pk}", wait=wait) as held:
        if not held:
            yield False
            return
        study.refresh_from_db()
        before = _held.set(_held.get() | {study.pk})
        try:
            yield True
        finally:
            _held.reset(before)


@contextmanager
def study_lock_now(study: Study) -> Iterator[None]:
    """`study_lock` for a request, which refuses rather than wait."""
    with study_lock(study, wait=False) as free:
        if not free:
            raise Conflict("An import or a change of design is under way. Try again when it has ended.")
        yield


def require_steady(study: Study, steps: Iterable[DesignStep] = CHANGING_GOLD) -> None:
    """Refuse while any of these steps is still to be done."""
    if study.unapplied.keys() & set(steps):
        raise Conflict(
            "The study's design has just changed, and the change is still being applied. Try again in a moment. "
            "The Design page shows a lead how far it has come."
        )


def schedule(study: Study, steps: Iterable[DesignStep]) -> None:
    """Call inside the transaction that changes the design, once its new version is recorded."""
    stored = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    study.unapplied = stored.unapplied | dict.fromkeys(steps, stored.design_version)
    study.save(update_fields=["unapplied"])


@contextmanager
def applying(study: Study, step: DesignStep) -> Iterator[None]:
    """Do a step. It is then marked as done, unless a later change has asked for it again meanwhile."""
    with study_lock(study):
        study.refresh_from_db()
        asked_by = study.unapplied.get(step)
        yield
        with transaction.atomic():
            study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
            if study.unapplied.get(step) == asked_by:
                study.unapplied.pop(step, None)
                study.save(update_fields=["unapplied"])
