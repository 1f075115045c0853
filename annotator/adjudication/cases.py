"""What an adjudicator is shown: the queue, and one item with its raters side by side."""

import string
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.crypto import salted_hmac

from annotator.adjudication import gold
from annotator.adjudication.comparing import Difference, Point, compare
from annotator.adjudication.models import Decision, Outcome
from annotator.adjudication.settling import basis_of
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.corpus.models import Item
from annotator.studies.access import Access, Right
from assertion import Mention

SURROUNDINGS = 400  # characters shown on each side of a sentence

_decided = Exists(Decision.objects.filter(item=OuterRef("item"), imported=False))
LISTS = {
    "queue": Q(queued=True),
    "decided": Q(_decided, state=Outcome.State.GOLD),
    "agreed": Q(~_decided, state=Outcome.State.GOLD, queued=False),
}


def cases(access: Access, which: str | None = None) -> QuerySet[Outcome]:
    """The items that this person may decide: none that wait for a rater, and none that they have yet to rate."""
    access.require(Right.ADJUDICATE)
    ready = gold.outcomes(access).order_by("item")
    return ready.filter(LISTS[which]) if which else ready.exclude(state=Outcome.State.WAITING)


def listed_cases(access: Access, which: str, document: str = "") -> QuerySet[Outcome]:
    """One of LISTS, or the part of it in the document with this id."""
    found = cases(access, which).only("item", "study", "state")
    return found.filter(item__document__in=access.documents().filter(name=document)) if document else found


def next_case(access: Access, after: int = 0) -> int | None:
    """Learning that an item is in the queue is seeing its answers, whether or not it is then opened."""
    queue = cases(access, "queue").values_list("item", flat=True)
    upcoming = queue.filter(item__gt=after).first() or queue.exclude(item=after).first()
    return upcoming if upcoming and gold.show_outcomes(access, [upcoming]) else None


def summaries(access: Access, outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """A line for each item in a list."""
    outcomes = gold.show_outcomes(access, [outcome.item_id for outcome in outcomes])
    ids = [outcome.item_id for outcome in outcomes]
    if ids:
        audit(access, "listed cases", f"items {', '.join(map(str, ids))}")
    places = Item.objects.filter(pk__in=ids).values("pk", "document__name", "heading", "pilot")
    items = {item["pk"]: item for item in places}
    tasks = gold.show_tasks(access, Task.objects.filter(item__in=ids).only("item", "state", "comment", "mentions"))

    lines = []
    for outcome in outcomes:
        item, theirs = items[outcome.item_id], tasks[outcome.item_id]
        points = compare([task.mentions for task in theirs if task.state == Task.State.DONE], access.study.attributes)
        lines.append(
            {
                "id": outcome.item_id,
                "document": item["document__name"],
                "heading": item["heading"],
                "pilot": item["pilot"],
                "state": outcome.state,
                "label_differences": sum(point.difference == Difference.LABEL for point in points),
                "span_differences": sum(point.difference in (Difference.MARKED, Difference.BOUNDS) for point in points),
                "commented": any(task.comment for task in theirs),
            }
        )
    return lines


def fixed_mentions(item: Item, answers: Iterable[Task | Decision]) -> list[Mention] | None:
    """The item's fixed mentions. None where it is open, or where imported work went beyond them."""
    spans = {mention.span for mention in item.spans or ()}
    return item.spans if all(mention.span in spans for answer in answers for mention in answer.mentions) else None


def show_case(access: Access, item_id: int) -> Outcome:
    """With its item, all of whose answers and decisions the person may now see."""
    outcome = get_object_or_404(cases(access).select_related("item__document"), item=item_id)
    gold.show_items(access, [item_id], runs=False)
    return outcome


def open_case(access: Access, item_id: int, *, named: bool = False) -> dict[str, Any]:
    """Everything on the adjudication screen, with offsets into its `text`. The engine's opinion is no part of it."""
    outcome = show_case(access, item_id)
    item, attributes = outcome.item, access.study.attributes
    # A fresh order for each item, so that a column does not give its rater away.
    tasks = sorted(item.tasks.select_related("rater"), key=lambda task: salted_hmac("sides", str(task.pk)).digest())
    done = [task for task in tasks if task.state == Task.State.DONE]
    decisions = list(item.decisions.select_related("adjudicator").order_by("number"))
    standing = decisions[-1].mentions if decisions else outcome.mentions if outcome.state == "gold" else None
    audit(access, "viewed answers", f"item {item.pk} of {item.document}" + (", with raters' names" * named))

    def shown(mentions: Sequence[Mention]) -> list[dict[str, Any]]:
        return [
            {"start": m.start - item.start, "end": m.end - item.start, **{a: m.get(a) for a in attributes}}
            for m in mentions
        ]

    points = compare([task.mentions for task in done], attributes)
    fixed = fixed_mentions(item, [*tasks, *decisions])
    return {
        "id": item.pk,
        "document": item.document.name,
        "heading": item.heading,
        "before": item.document.text[max(item.start - SURROUNDINGS, 0) : item.start],
        "text": item.text,
        "after": item.document.text[item.end : item.end + SURROUNDINGS],
        "fixed": fixed is not None,
        "attributes": attributes,
        "state": outcome.state,
        "number": decisions[-1].number if decisions else 0,
        "basis": basis_of(tasks),
        "raters": [
            {
                "name": task.rater.username if named else f"Rater {_letter(index)}",
                "state": task.state,
                "comment": task.comment,
                "skip_reason": task.skip_reason if task.state == Task.State.SKIPPED else "",
                "exposed": task.exposed,
            }
            for index, task in enumerate([*done, *(task for task in tasks if task not in done)])
        ],
        "points": [
            {
                "start": point.start - item.start,
                "end": point.end - item.start,
                "difference": point.difference,
                "differing": point.differing,
                "agreed": point.agreed,
                "sides": [shown(side) for side in point.sides],
                "answer": None if answer is None else shown(answer),
            }
            for point, answer in _with_answers(points, standing, fixed, len(done))
        ],
        "decisions": [
            {"number": d.number, "by": str(d.adjudicator or ""), "imported": d.imported, "at": d.at, "reason": d.reason}
            for d in decisions
        ],
    }


def _letter(index: int) -> str:
    return string.ascii_uppercase[index] if index < len(string.ascii_uppercase) else str(index + 1)


def _with_answers(
    points: list[Point], standing: list[Mention] | None, fixed: list[Mention] | None, raters: int
) -> list[tuple[Point, list[Mention] | None]]:
    """Each point with its answer so far: the standing gold or decision, or else whatever the raters agree on."""
    answers: list[list[Mention] | None] = [_agreed_answer(point) if standing is None else [] for point in points]
    place = {m.span: index for index, point in enumerate(points) for side in point.sides for m in side}
    extra: list[tuple[Point, list[Mention] | None]] = []
    for mention in (fixed or []) if standing is None else standing:
        if mention.span not in place:
            extra.append((Point(*mention.span, [[] for _ in range(raters)], Difference.NONE, [], {}), [mention]))
        elif standing is not None:
            answers[place[mention.span]] = [*(answers[place[mention.span]] or ()), mention]
    return sorted([*zip(points, answers, strict=True), *extra], key=lambda pair: (pair[0].start, pair[0].end))


def _agreed_answer(point: Point) -> list[Mention] | None:
    if point.difference in (Difference.MARKED, Difference.BOUNDS):
        return None
    return [Mention.labelled(point.start, point.end, point.agreed)]
