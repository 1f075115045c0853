"""A rater's own tasks, as a list and as counts."""

from collections.abc import Collection, Sequence

from django.db.models import Count, F, QuerySet
from django.db.models.functions import Least, Substr

from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.studies.access import Access

EXCERPT_CHARACTERS = 120
# The latest first. Tasks that were served together are ordered as the rater met them.
LATEST_FIRST = (F("served_at").desc(nulls_last=True), "-position", "-pk")


def task_counts(access: Access) -> dict[str, int]:
    counts = access.tasks().values_list("state").annotate(Count("pk"))
    return dict.fromkeys(Task.State.values, 0) | dict(counts)


def task_ids(access: Access, states: Collection[str] = ()) -> "QuerySet[Task, int]":
    tasks = access.tasks().filter(state__in=states or Task.State.values)
    return tasks.order_by(*LATEST_FIRST).values_list("pk", flat=True)


def summaries(access: Access, ids: Sequence[int]) -> list[dict[str, object]]:
    """A line for each of a page of tasks. Only those already shown to the person include their first words."""
    length = Least(F("item__end") - F("item__start"), EXCERPT_CHARACTERS)
    rows = (
        access.tasks()
        .filter(pk__in=ids)
        .order_by(*LATEST_FIRST)
        .annotate(
            document=F("item__document__name"), excerpt=Substr("item__document__text", F("item__start") + 1, length)
        )
        .values("id", "version", "state", "comment", "skip_reason", "served_at", "finished_at", "document", "excerpt")
    )
    lines: list[dict[str, object]] = [{**row, "excerpt": row["excerpt"] if row["served_at"] else ""} for row in rows]
    if quoted := [str(line["id"]) for line in lines if line["excerpt"]]:
        audit(access, "listed own tasks", f"tasks {', '.join(quoted)}")
    return lines
