"""The latest check's findings, as an adjudicator reads them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from annotator.adjudication.gold import show_items
from annotator.coaching.counting import Sequel, sequels
from annotator.coaching.models import Finding, GoldCheck
from annotator.corpus.models import Item
from annotator.studies.access import Access, Right
from assertion import Mention

MOST_TEXT = 600  # characters of an item whose answers are in doubt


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


def latest_check(access: Access) -> GoldCheck | None:
    return access.require(Right.ADJUDICATE).study.gold_checks.select_related("author").order_by("pk").last()


def visible_findings(access: Access, check: GoldCheck | None) -> QuerySet[Finding]:
    """A group goes whole if the person has yet to rate any of its items, since the others would tell its gold."""
    findings = check.findings.all() if check else Finding.objects.none()
    return findings.exclude(group__in=findings.filter(item__in=access.withheld()).values("group"))


def group_numbers(findings: QuerySet[Finding]) -> "QuerySet[Finding, int]":
    return findings.order_by("group").values_list("group", flat=True).distinct()


def corrected_groups(findings: QuerySet[Finding]) -> int:
    return len({each.group for each, sequel in sequels(findings) if sequel == Sequel.CORRECTED})


def show_groups(access: Access, findings: QuerySet[Finding], numbers: Sequence[int]) -> list[Group]:
    found = sequels(findings.filter(group__in=numbers, copies__gt=0).order_by("group", "pk"))
    shown = show_items(access, (each.item_id for each, _ in found), "viewed the check of the gold", runs=True)
    items, groups = Item.objects.select_related("document").in_bulk(shown), defaultdict(list)
    for each, sequel in found:
        if item := items.get(each.item_id):
            end = min(each.end, each.start + MOST_TEXT) if each.answers else each.end
            place = item.pk, item.document.name, item.document.text, each.start, end, each.copies
            offset = (each.suggested[0].start if each.suggested else each.start) - item.start
            doubt = Doubt(*place, each.mentions, each.answers, each.suggested, sequel, offset)
            groups[each.group, each.kind].append(doubt)
    return [Group(kind, doubts) for (_, kind), doubts in groups.items()]
