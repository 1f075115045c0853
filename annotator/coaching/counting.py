"""Counts of qualifications, feedback and checks of the gold, for the methods. A release freezes these counts."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Subquery

from annotator.adjudication.models import Decision, Outcome
from annotator.assignment.models import Task
from annotator.coaching.models import FeedbackSeen, Finding
from annotator.corpus.spans import within
from annotator.rating.models import Judgment, QuestionJudgment
from annotator.studies.models import Study
from assertion import STANDARD, Mention


class Sequel(StrEnum):
    """What has become of a finding."""

    OPEN = "open"
    KEPT = "kept"  # an adjudicator has decided the item since, and left this as it was
    CORRECTED = "corrected"


def neural_labels(attributes: Collection[str]) -> bool:
    """Whether `neural` gives any of these attributes, and so can dispute the gold."""
    return any(name in attributes for name in STANDARD.names)


def sequels(findings: QuerySet[Finding]) -> dict[Finding, Sequel]:
    """What became of each finding that is no longer open. A kept one stays kept when a later check lists it again."""
    return _decided(findings) | dict.fromkeys(_corrected_by_raters(findings), Sequel.CORRECTED)


def _decided(findings: QuerySet[Finding]) -> dict[Finding, Sequel]:
    same = Finding.objects.filter(**{name: OuterRef(name) for name in ("item", "start", "end", "kind")})
    first_listed = Subquery(same.order_by("gold_check").values("gold_check__at")[:1])
    since = Decision.objects.filter(item=OuterRef("item"), at__gte=OuterRef("first_listed"))
    decided = findings.alias(first_listed=first_listed).filter(Exists(since))
    decisions = Decision.objects.filter(item__in=decided.values("item")).order_by("number")
    latest = {decision.item_id: decision for decision in decisions}
    return {each: _sequel(each, latest[each.item_id]) for each in decided.select_related("gold_check")}


def _sequel(finding: Finding, decision: Decision) -> Sequel:
    if decision.at < finding.gold_check.at or (_is_unchanged(finding, decision) and not decision.excluded):
        return Sequel.KEPT
    return Sequel.CORRECTED


def _corrected_by_raters(findings: QuerySet[Finding]) -> list[Finding]:
    """An item's raters can change its gold with no decision, as when a lead sends it back to them."""
    since = {"task__item": OuterRef("item"), "at__gte": OuterRef("gold_check__at")}
    judged = Exists(Judgment.objects.filter(**since)) | Exists(QuestionJudgment.objects.filter(**since))
    gold = findings.filter(judged, item__outcome__state=Outcome.State.GOLD)
    rows = gold.select_related("gold_check", "item__outcome")
    return [each for each in rows if not _is_unchanged(each, each.item.outcome)]


def _is_unchanged(finding: Finding, gold: Decision | Outcome) -> bool:
    if finding.answers:
        return all(gold.answers.get(name, value) == value for name, value in finding.answers.items())
    now = within(gold.mentions, finding.start, finding.end)
    # An attribute that was asked for at only one of the two times is no correction.
    names = [name for name in finding.gold_check.attributes if all(m.get(name) for m in (*finding.mentions, *now))]
    return _labels(now, names) == _labels(finding.mentions, names)


def _labels(mentions: Sequence[Mention], names: Collection[str]) -> set[tuple[Any, ...]]:
    return {(mention.span, *map(mention.get, names)) for mention in mentions}


def coaching_counts(study: Study) -> dict[str, int]:
    """The counts by name, leaving out zeros."""
    qualified = study.qualifying_tasks.filter(state=Task.State.DONE)
    seen = FeedbackSeen.objects.filter(task__study=study)
    counts = qualified.aggregate(qualified_raters=Count("rater", distinct=True), qualifying_tasks=Count("*"))
    counts |= seen.aggregate(feedback_raters=Count("task__rater", distinct=True), feedback_tasks=Count("*"))
    counts |= study.gold_checks.aggregate(
        checks=Count("*"),
        checks_of_unaided=Count("pk", filter=Q(unaided=True)),
        checks_of_test_part=Count("pk", filter=Q(test_part=True)),
    )
    if counts["feedback_tasks"]:
        after = Q()
        for rater, first in seen.values_list("task__rater").annotate(Min("first_at")):
            after |= Q(rater=rater, finished_at__gt=first)
        counts["rated_after_feedback"] = study.tasks.filter(after).count()
    if counts["checks"]:
        findings = Finding.objects.filter(gold_check__study=study)
        corrected = [each for each, sequel in sequels(findings).items() if sequel == Sequel.CORRECTED]
        places = {(each.item_id, each.start, each.end) for each in corrected}
        counts["findings"] = len(places.union(findings.filter(copies__gt=0).values_list("item", "start", "end")))
        counts["corrections"] = len(places)
        disputed = {(f.item_id, f.start, f.end) for f in corrected if f.kind == Finding.Doubt.DISPUTED}
        counts["disputed_corrections"] = len(disputed)
        compared = study.gold_checks.values_list("attributes", flat=True)
        counts["checks_without_neural"] = sum(not neural_labels(attributes) for attributes in compared)
    return {name: count for name, count in counts.items() if count}
