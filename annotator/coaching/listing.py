"""The latest check's findings, as an adjudicator reads them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotator.adjudication.gold import show_items
from annotator.coaching.counting import Sequel, sequels
from annotator.coaching.models import Finding, GoldCheck
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.models import Item
from annotator.studies.access import Access, Right
from assertion import Mention

MOST_TEXT = 600  # characters of an item whose answers are in doubt
MOST_OPEN = 10  # copies of one sentence that are listed at once; the next appear as these are decided


@dataclass
class Doubt:
    """A finding with its words. Offsets are the document's, and `text` begins at `start`."""

    item: int
    document: str
    note: str
    start: int
    end: int
    copies: int
    gold: list[Mention]
    answers: dict[str, str]
    suggested: list[Mention]
    sequel: Sequel
    offset: int  # of the doubt in its item, where the adjudication screen is to open
    details: list[tuple[str, str]]  # the gold that `text` doesn't show: concepts by their words, answers by question

    @property
    def text(self) -> str:
        return self.note[self.start : self.end]

    @property
    def disputes(self) -> list[tuple[str, str, str, float]]:
        """Each mention's words, the attribute, the label that neural would give, and its confidence in percent."""
        return [
            (self.note[each.start : each.end], name, value, 100 * (each.confidence or {}).get(name, 0))
            for each in self.suggested
            for name, value in each.labels().items()
        ]


@dataclass
class Group:
    kind: str
    findings: list[Doubt]
    more: int  # open findings beyond `MOST_OPEN`


def latest_check(access: Access) -> GoldCheck | None:
    return access.require(Right.ADJUDICATE).study.gold_checks.select_related("author").order_by("pk").last()


def visible_findings(access: Access, check: GoldCheck | None) -> QuerySet[Finding]:
    """A whole group is hidden if the person has yet to rate one of its items, since the copies hint at its gold."""
    findings = check.findings.all() if check else Finding.objects.none()
    return findings.exclude(group__in=findings.filter(item__in=access.withheld()).values("group"))


def group_numbers(findings: QuerySet[Finding]) -> "QuerySet[Finding, int]":
    return findings.order_by("group").values_list("group", flat=True).distinct()


def corrected_groups(findings: QuerySet[Finding]) -> int:
    return len({each.group for each, sequel in sequels(findings).items() if sequel == Sequel.CORRECTED})


def show_groups(access: Access, findings: QuerySet[Finding], numbers: Sequence[int]) -> list[Group]:
    findings = findings.filter(group__in=numbers)
    settled = sequels(findings)
    # Once the copy that stood for the commonest gold is corrected, the other copies are in doubt too.
    overturned = {each.group for each, sequel in settled.items() if each.copies > 1 and sequel == Sequel.CORRECTED}
    listed, waiting = [], Counter[int]()
    for each in findings.filter(Q(copies__gt=0) | Q(group__in=overturned)).order_by("group", "pk"):
        each.copies = 1 if each.group in overturned else each.copies
        waiting[each.group] += each not in settled and each.copies == 1
        if each in settled or each.copies > 1 or waiting[each.group] <= MOST_OPEN:
            listed.append(each)
    shown = show_items(access, (each.item_id for each in listed), "viewed the check of the gold", runs=True)
    items, concepts = Item.objects.select_related("document").in_bulk(shown), ConceptList(access.study)
    groups: dict[int, Group] = {}
    for each in listed:
        if item := items.get(each.item_id):
            group = groups.setdefault(each.group, Group(each.kind, [], max(waiting[each.group] - MOST_OPEN, 0)))
            group.findings.append(_doubt(each, item, settled.get(each, Sequel.OPEN), concepts))
    return list(groups.values())


def _doubt(finding: Finding, item: Item, sequel: Sequel, concepts: ConceptList) -> Doubt:
    study, text = concepts.study, item.document.text
    coded = finding.mentions if study.asks_concepts and finding.kind == Finding.Doubt.REPEATED else []
    questions = {question.name: question.text for question in study.schema.questions}
    return Doubt(
        item=item.pk,
        document=item.document.name,
        note=text,
        start=finding.start,
        end=min(finding.end, finding.start + MOST_TEXT) if finding.answers else finding.end,
        copies=finding.copies,
        gold=finding.mentions,
        answers=finding.answers,
        suggested=finding.suggested,
        sequel=sequel,
        offset=(finding.suggested[0].start if finding.suggested else finding.start) - item.start,
        details=[
            *((f"“{text[m.start : m.end]}”", concepts.name(m.code)) for m in coded if m.code),
            *((questions.get(name, name), answer) for name, answer in finding.answers.items()),
        ],
    )
