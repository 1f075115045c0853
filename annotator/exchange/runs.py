"""Imported runs: listing them, the quotes that they made up, and deleting one."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from annotator.adjudication.gold import show_output
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.corpus.models import Output, Run
from annotator.studies.access import Access, Right
from annotator.studies.steadying import study_lock_now
from assertion import InputError


def imported_runs(access: Access) -> QuerySet[Run]:
    """The imported runs, each with a count of its `documents`, and of those `with_unplaced` quotes."""
    blind = access.withheld(runs=True).values("item__document")
    unplaced = ~Q(outputs__unplaced=[]) & ~Q(outputs__document__in=blind)
    runs = access.require(Right.MANAGE).study.runs.filter(imported=True).order_by("name")
    return runs.annotate(documents=Count("outputs"), with_unplaced=Count("outputs", filter=unplaced))


def with_unplaced(access: Access, run: Run) -> QuerySet[Output, Any]:
    """The documents on which the run has quotes that aren't there, but none that this person is to rate unaided."""
    blind = access.withheld(runs=True).values("item__document")
    outputs = run.outputs.exclude(unplaced=[]).exclude(document__in=blind).order_by("document")
    return outputs.values_list("document", "document__name", "unplaced")


def show_unplaced(access: Access, rows: Iterable[Any]) -> list[dict[str, Any]]:
    """Rows of `with_unplaced` for display. This records that the person has seen the run's labels on them."""
    shown = [{"document": key, "name": name, "quotes": quotes} for key, name, quotes in rows]
    show_output(access, {each["document"]: [] for each in shown})
    if shown:
        audit(access, "viewed a run's quotes", ", ".join(each["name"] for each in shown))
    return shown


def delete_run(access: Access, name: str) -> None:
    """Remove an imported run, unless raters' work rests on it."""
    with study_lock_now(access.require(Right.MANAGE).study), transaction.atomic():
        run = access.study.runs.filter(imported=True, name=name).first()
        if run is None:
            known = ", ".join(access.study.runs.filter(imported=True).values_list("name", flat=True)) or "none"
            raise InputError(f"There is no imported run named {name[:100]!r}. This study's: {known}.")
        if run.suggests:
            raise Conflict(f"{run} is the study's pre-annotator. Choose another first.")
        if access.study.tasks.filter(run=run).exists():
            raise Conflict(f"Raters were shown the labels of {run}, so it is part of the record of their work.")
        run.outputs.all().delete()
        run.delete()
        access.study.imports.filter(layer=f"run:{name}").update(labelled=0, replaced=0)
        audit(access, "deleted run", name)
