"""What an adjudicator is shown: the queue, and one item with its raters side by side."""

import hashlib
import string
from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.crypto import salted_hmac

from annotator.adjudication import gold
from annotator.adjudication.comparing import Difference, compare
from annotator.adjudication.models import Decision, Outcome
from annotator.adjudication.policy import Policy, combine_answers
from annotator.adjudication.prefilling import changed_questions, prefill
from annotator.adjudication.settling import basis_of
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.models import Item
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion import Mention

SURROUNDINGS = 400  # characters shown on each side of a sentence

_decided = Exists(Decision.objects.filter(item=OuterRef("item"), imported=False))
LISTS = {
    "queue": Q(queued=True),
    "decided": Q(_decided, state=Outcome.State.GOLD),
    "excluded": Q(state=Outcome.State.EXCLUDED),
    "agreed": Q(~_decided, state=Outcome.State.GOLD, queued=False),
}


def cases(access: Access, which: str | None = None) -> QuerySet[Outcome]:
    """The items that this person may decide: none that wait for a rater, and none that they have yet to rate."""
    access.require(Right.ADJUDICATE)
    ready = gold.outcomes(access).order_by("item")
    return ready.filter(LISTS[which]) if which else ready.exclude(state=Outcome.State.WAITING)


def listed_cases(access: Access, which: str, document: str = "") -> QuerySet[Outcome]:
    """The items in one of LISTS. With `document`, only those of the document that has this id."""
    found = cases(access, which).only("item", "study", "state")
    return found.filter(item__document__in=access.documents().filter(name=document)) if document else found


def next_case(access: Access, after: int = 0) -> int | None:
    """The next item in the queue. It is recorded as seen, since being in the queue shows that its raters differ."""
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
    tasks = gold.show_tasks(
        access, Task.objects.filter(item__in=ids).only("item", "state", "comment", "mentions", "answers")
    )
    excluded = [outcome.item_id for outcome in outcomes if outcome.state == Outcome.State.EXCLUDED]
    reasons = dict(Decision.objects.filter(item__in=excluded).order_by("number").values_list("item", "reason"))

    lines = []
    for outcome in outcomes:
        item, theirs = items[outcome.item_id], tasks[outcome.item_id]
        done = [task for task in theirs if task.state == Task.State.DONE]
        points = compare([task.mentions for task in done], access.study.compared)
        _, questions = combine_answers([task.answers for task in done], access.study.questions, Policy.ADJUDICATED)
        lines.append(
            {
                "id": outcome.item_id,
                "document": item["document__name"],
                "heading": item["heading"],
                "pilot": item["pilot"],
                "state": outcome.state,
                "label_differences": sum(point.difference == Difference.LABEL for point in points) + len(questions),
                "span_differences": sum(point.difference in (Difference.MARKED, Difference.BOUNDS) for point in points),
                "commented": any(task.comment for task in theirs),
                "excluded_for": reasons.get(outcome.item_id, ""),
            }
        )
    return lines


def fixed_mentions(item: Item, answers: Iterable[Task | Decision]) -> list[Mention] | None:
    """The item's fixed mentions. None where it is open, or where imported work went beyond them."""
    spans = {mention.span for mention in item.spans or ()}
    return item.spans if all(mention.span in spans for answer in answers for mention in answer.mentions) else None


def show_case(access: Access, item_id: int) -> Outcome:
    """The item's `Outcome`. All its answers and decisions are recorded as seen."""
    outcome = get_object_or_404(cases(access).select_related("item__document"), item=item_id)
    gold.show_items(access, [item_id], runs=False)
    return outcome


def case_basis(study: Study, tasks: Sequence[Task]) -> str:
    """A hash of the judgments, remarks and questions on screen. A decision is refused if they have changed since."""
    remarks = sorted((task.state, task.comment, task.skip_reason) for task in tasks)
    shown = basis_of(tasks), remarks, study.gold_policy, study.compared, study.questions
    return hashlib.sha256(orjson.dumps(shown)).hexdigest()


def open_case(access: Access, item_id: int, *, named: bool = False) -> dict[str, Any]:
    """Everything on the adjudication screen, with offsets into its `text`. The engine's opinion is no part of it."""
    outcome = show_case(access, item_id)
    item, attributes = outcome.item, access.study.compared
    # The order differs for each item, so that a column's position doesn't reveal its rater.
    tasks = sorted(item.tasks.select_related("rater"), key=lambda task: salted_hmac("sides", str(task.pk)).digest())
    done = [task for task in tasks if task.state == Task.State.DONE]
    decisions = list(item.decisions.select_related("adjudicator").order_by("number"))
    audit(access, "viewed answers", f"item {item.pk} of {item.document}" + (", with raters' names" * named))

    def shown(mentions: Sequence[Mention]) -> list[dict[str, Any]]:
        return [
            {"start": m.start - item.start, "end": m.end - item.start, **{a: m.get(a) for a in attributes}}
            for m in mentions
        ]

    fixed = fixed_mentions(item, [*tasks, *decisions])
    study, latest = access.study, decisions[-1] if decisions else None
    filled, answers = prefill(study, done, latest, fixed)
    changed = changed_questions(done, latest) if study.questions else set()
    concepts = ConceptList(study)
    work: list[Task | Decision] = [*done, *decisions]
    known = [*(item.spans or ()), *(mention for each in work for mention in each.mentions)]
    terms = () if study.attributes else concepts.vocabulary.find(item.text)
    return {
        "id": item.pk,
        "document": item.document.name,
        "metadata": study.shown_of(item.document.meta),
        "heading": item.heading,
        "before": item.document.text[max(item.start - SURROUNDINGS, 0) : item.start],
        "text": item.text,
        "after": item.document.text[item.end : item.end + SURROUNDINGS],
        "highlights": [{"start": term.start, "end": term.end} for term in terms],
        "fixed": fixed is not None or not study.attributes,
        "attributes": study.attributes,
        "concepts": {m.code: concepts.name(m.code) for m in known if m.code and study.asks_concepts},
        "state": outcome.state,
        "number": decisions[-1].number if decisions else 0,
        "basis": case_basis(access.study, tasks),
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
                "start": each.point.start - item.start,
                "end": each.point.end - item.start,
                "difference": each.point.difference,
                "differing": each.point.differing,
                "agreed": each.point.agreed,
                "sides": [shown(side) for side in each.point.sides],
                "answer": None if each.answer is None else shown(each.answer),
                "ruled": each.ruled,
                "by_policy": each.by_policy,
                "changed": each.changed,
            }
            for each in filled
        ],
        "questions": [
            {
                "name": name,
                "sides": [task.answers.get(name) for task in done],
                "answer": answers.get(name),
                "changed": name in changed,
            }
            for name in study.questions
        ],
        "decisions": [
            {
                "number": d.number,
                "by": str(d.adjudicator or ""),
                "imported": d.imported,
                "excluded": d.excluded,
                "at": d.at,
                "reason": d.reason,
            }
            for d in decisions
        ],
    }


def _letter(index: int) -> str:
    return string.ascii_uppercase[index] if index < len(string.ascii_uppercase) else str(index + 1)
