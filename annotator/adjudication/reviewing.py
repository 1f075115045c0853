"""The pilot round's review, where the team reads its answers together."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from annotator.adjudication.comparing import Difference, compare
from annotator.adjudication.gold import show_tasks
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.models import Item
from annotator.corpus.spans import bare
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion import Mention
from assertion.schema import CODE


def pilot_items(access: Access) -> QuerySet[Item]:
    """The one place where a rater sees other raters' labels: their own pilot items, once a lead opens the review."""
    items = (
        access.study.items.filter(pilot=True)
        .exclude(pk__in=access.withheld())
        .select_related("document")
        .order_by("pk")
    )
    if access.can[Right.READ]:
        return items
    if not access.study.pilot_review_open:
        raise PermissionDenied("The pilot's answers are shown once the study's lead opens the review.")
    return items.filter(pk__in=access.tasks().values("item"))


def review(access: Access, items: Sequence[Item]) -> list[dict[str, Any]]:
    ids = [item.pk for item in items]
    finished = Task.objects.filter(item__in=ids, state=Task.State.DONE).select_related("rater")
    tasks = show_tasks(access, finished.order_by("rater__username"))
    if ids:
        audit(access, "viewed pilot answers", f"items {', '.join(map(str, ids))}")

    concepts = ConceptList(access.study)
    return [_reviewed(access.study, item, tasks[item.pk], concepts) for item in items]


def _reviewed(study: Study, item: Item, tasks: list[Task], concepts: ConceptList) -> dict[str, Any]:
    text = item.document.text
    points = compare([task.mentions for task in tasks], study.compared)
    answers = {each.text: [task.answers.get(each.name) for task in tasks] for each in study.asked.questions}
    differences = [point for point in points if point.difference != Difference.NONE]
    return {
        "item": item,
        "raters": [task.rater.username for task in tasks],
        "agreed": len(points) - len(differences),
        "questions": [
            {"text": asked, "sides": sides, "differ": len({*sides} - {None}) > 1} for asked, sides in answers.items()
        ],
        "places": [Mention(point.start, point.end) for point in differences],
        "differences": [
            {
                "text": text[point.start : point.end],
                "difference": point.difference,
                "sides": [
                    [
                        {
                            "start": m.start,
                            "end": m.end,
                            "text": text[m.start : m.end],
                            "labels": bare(m, study.attributes).labels(),
                            "concept": concepts.name(m.code) if m.code and CODE in point.differing else None,
                        }
                        for m in side
                    ]
                    for side in point.sides
                ],
            }
            for point in differences
        ],
    }
