"""Giving a rater items that have gold already, and showing where they differed from it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.adjudication.gold import gold_items, show_items
from annotator.adjudication.models import Decision, Outcome, ReleaseItem, Source
from annotator.assignment.checking import check_team
from annotator.assignment.dealing import draw
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.coaching.comparing import Comparison, Pair, Quoted, overlaps_any, spans_of
from annotator.coaching.models import QualifyingTask
from annotator.common.errors import Conflict
from annotator.common.wording import counted
from annotator.corpus.concept_list import ConceptList, lists_by_version, shared_codes
from annotator.corpus.exposure import TELLING
from annotator.corpus.models import Exposure, Item, Split
from annotator.corpus.spans import in_order
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion import InputError, Mention

USUAL_ITEMS, MOST_ITEMS = 20, 100
OPEN = Q(state=Task.State.OPEN)


@dataclass
class Round:
    rater: User
    number: int
    tasks: list[QualifyingTask]
    comparison: Comparison | None  # None until it is finished

    @property
    def size(self) -> int:
        return len(self.tasks)

    @property
    def left(self) -> int:
        return sum(task.state == Task.State.OPEN for task in self.tasks)

    @property
    def unscored(self) -> int:
        """How many items of a finished round were skipped, have no gold now, or were answered with the gold known."""
        return self.size - self.comparison.size if self.comparison else 0

    @property
    def seconds(self) -> float:
        return sum(task.seconds for task in self.tasks)

    @property
    def revealed(self) -> bool:
        return all(task.revealed_at for task in self.tasks)


@dataclass
class ItemResult:
    item: int
    document: str
    text: str  # the whole item, where its differences quote too little of it
    comment: str
    skip_reason: str
    differences: list[Quoted]


@dataclass
class Results:
    round: Round
    items: list[ItemResult]


def give_qualification(access: Access, rater: User, items: int = USUAL_ITEMS) -> dict[str, Any]:
    study = access.require(Right.MANAGE).study
    check_team(access, [rater])
    if not 1 <= items <= MOST_ITEMS:
        raise InputError(f"A qualification has from 1 to {MOST_ITEMS} items.")
    chosen = _candidates(access, rater)[:items]
    spans = _fixed_mentions(access, chosen)
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        theirs = study.qualifying_tasks.filter(rater=rater)
        if theirs.filter(OPEN).exists():
            raise Conflict(f"{rater} has a qualification to finish. Wait for that, or take it back.")
        if not chosen:
            raise InputError(f"The development part has no gold yet that is new to {rater}. Rate or import some first.")
        number = (theirs.aggregate(last=Max("round"))["last"] or 0) + 1
        rows = [
            QualifyingTask(study=study, item_id=item, rater=rater, round=number, spans=spans.get(item))
            for item in chosen
        ]
        QualifyingTask.objects.bulk_create(rows)
        audit(access, "gave qualification", f"{rater}: items {', '.join(map(str, chosen))}")
    short = " The development part has no more gold that is new to them." * (len(chosen) < items)
    return {"message": f"{rater} has {counted(len(chosen), 'item')} to qualify on.{short}", "items": len(chosen)}


def _candidates(access: Access, rater: User) -> list[int]:
    """Decided or double-rated gold comes first. The study's seed sets the order, so newcomers get the same items."""
    study, theirs = access.study, {"item": OuterRef("item"), "rater": rater}
    rows = (
        gold_items(access)
        .filter(item__document__split=Split.DEVELOPMENT, item__ratable=True)
        .exclude(Exists(Task.objects.filter(**theirs)))
        .exclude(Exists(QualifyingTask.objects.filter(**theirs)))
        .exclude(Exists(Exposure.objects.filter(TELLING, item=OuterRef("item"), user=rater)))
        .annotate(decided=Exists(Decision.objects.filter(item=OuterRef("item"))), raters=Count("item__tasks"))
        .values_list("item", "item__document__name", "item__start", "decided", "raters", "sources", "answers")
    )
    ranked = [
        (not (sources or answers), not decided and raters < 2, draw(study.seed, "qualification", name, start), item)
        for item, name, start, decided, raters, sources, answers in rows
        if study.attributes or answers
    ]
    return [item for *_, item in sorted(ranked)]


def _fixed_mentions(access: Access, items: list[int]) -> dict[int, list[Mention]]:
    """The mentions to label, by item. Imported gold gives them too, if the study's raters usually get fixed ones."""
    study, fixed = access.study, {}
    usually = study.mentions != Study.Mentions.OPEN and study.items.filter(spans__isnull=False).exists()
    rows = gold_items(access).filter(item__in=items).values_list("item", "item__spans", "mentions", "sources")
    for item, given, gold, sources in rows:
        if given is not None or (usually and Source.IMPORTED in sources):
            spans = {mention.span: Mention(*mention.span) for mention in gold} | {m.span: m for m in given or ()}
            fixed[item] = in_order(spans.values())
    return fixed


def take_back_qualification(access: Access, rater: User) -> dict[str, Any]:
    """Delete the unfinished items, which ends the round."""
    with transaction.atomic():
        removed, _ = access.require(Right.MANAGE).study.qualifying_tasks.filter(OPEN, rater=rater).delete()
        audit(access, "took back qualification", f"{rater}: {counted(removed, 'item')}")
    return {"message": f"Took back {counted(removed, 'unfinished item')} from {rater}."}


def team_rounds(access: Access) -> list[Round]:
    return _rounds(access, access.require(Right.MANAGE).study.qualifying_tasks.all())


def _rounds(access: Access, tasks: QuerySet[QualifyingTask]) -> list[Round]:
    """By rater, the latest first. Each is compared with the gold as it stands now."""
    rows = gold_items(access).filter(item__in=tasks.values("item")).select_related("item__document")
    gold, concepts, grouped = {each.item_id: each for each in rows}, ConceptList(access.study), defaultdict(list)
    unsought = _unsought_concepts(access.study, tasks) if concepts.listed else {}
    for task in tasks.select_related("rater").order_by("rater__username", "-round", "pk"):
        grouped[task.rater, task.round].append(task)
    rounds = [Round(rater, number, some, None) for (rater, number), some in grouped.items()]
    for each in rounds:
        if not each.left:
            scored = (t for t in each.tasks if t.state == Task.State.DONE and t.item_id in gold and not t.exposed)
            pairs = [_pair(t, gold[t.item_id], concepts, unsought.get(t.item_id, ())) for t in scored]
            each.comparison = Comparison(access.study, pairs)
    return rounds


def _unsought_concepts(study: Study, tasks: QuerySet[QualifyingTask]) -> dict[int, set[str]]:
    """By item, the concepts that joined the study's list after the item was rated, so that its gold may lack them."""
    today, lists = dict(study.listed_concepts), lists_by_version(study)
    rated = Task.objects.filter(item__in=tasks.filter(spans__isnull=True).values("item"), imported=False)
    versions = rated.filter(state=Task.State.DONE).values_list("item").annotate(Max("design_version"))
    return {item: today.keys() - shared_codes(today, lists.get(version) or today) for item, version in versions}


def _pair(task: QualifyingTask, gold: Outcome | ReleaseItem, concepts: ConceptList, unsought: Collection[str]) -> Pair:
    """The gold may be older than the study's list of concepts. Only the concepts that both sides sought can differ."""
    document, given, mentions, sought = gold.item.document, task.mentions, gold.mentions, spans_of(task.spans)
    if concepts.study.asks_concepts and concepts.listed:
        mentions = [replace(m, code=concepts.current(m.code, document.text[m.start : m.end])) for m in mentions]
        given = [m for m in given if m.code not in unsought or overlaps_any(m, mentions)]
        if sought is None:
            sought = {mention.span for mention in mentions if mention.code}
    return Pair(task.item_id, document.group, given, task.answers, mentions, gold.answers, sought)


@transaction.atomic
def show_results(access: Access, rater: User) -> list[Results]:
    """The finished rounds, with the items that have a difference or a remark. Seeing one's own locks the answers."""
    tasks = access.require(Right.RATE if rater == access.user else Right.MANAGE).study.qualifying_tasks
    finished = tasks.filter(rater=rater).exclude(round__in=tasks.filter(OPEN, rater=rater).values("round"))
    if rater == access.user:
        finished.filter(revealed_at=None).update(revealed_at=timezone.now())
    rounds = _rounds(access, finished)
    # All the items are recorded as seen, since the lack of a difference reveals an item's gold too.
    keys = [task.item_id for each in rounds for task in each.tasks]
    shown = show_items(access, keys, "viewed qualification results", runs=False)
    items = Item.objects.select_related("document").in_bulk(shown)
    return [Results(each, list(_item_results(each, items))) for each in rounds]


def _item_results(finished: Round, items: Mapping[int, Item]) -> Iterator[ItemResult]:
    for task in finished.tasks:
        if (comparison := finished.comparison) and (item := items.get(task.item_id)):
            differences = comparison.quoted(item)
            if differences or task.comment or task.skip_reason:
                text = comparison.text_to_reread(item) if differences else item.text
                yield ItemResult(item.pk, item.document.name, text, task.comment, task.skip_reason, differences)


def qualified_rater(access: Access, key: int) -> User:
    """Someone who has been given a qualification here, though they may have left since."""
    return get_object_or_404(User, pk=key, pk__in=access.study.qualifying_tasks.values("rater"))
