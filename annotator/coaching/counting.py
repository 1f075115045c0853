"""What coaching there has been, for the methods. A release freezes these counts."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from annotator.adjudication.models import Decision
from annotator.assignment.models import Task
from annotator.coaching.models import FeedbackSeen, Finding
from annotator.corpus.spans import within
from annotator.studies.models import Study
from assertion import Mention


class Sequel(StrEnum):
    """What has become of a finding."""

    OPEN = "open"
    KEPT = "kept"  # an adjudicator has decided the item since, and left this as it was
    CORRECTED = "corrected"


def sequels(findings: QuerySet[Finding]) -> list[tuple[Finding, Sequel]]:
    later = Decision.objects.filter(item__in=findings.values("item")).order_by("number")
    latest = {decision.item_id: decision for decision in later}
    return [(each, _sequel(each, latest.get(each.item_id))) for each in findings.select_related("gold_check")]


def _sequel(finding: Finding, decision: Decision | None) -> Sequel:
    if decision is None or decision.at < finding.gold_check.at:
        return Sequel.OPEN
    if finding.answers:
        same = all(decision.answers.get(name, value) == value for name, value in finding.answers.items())
    else:
        now = within(decision.mentions, finding.start, finding.end)
        names = [name for name in finding.gold_check.attributes if all(m.get(name) for m in finding.mentions)]
        same = _labels(now, names) == _labels(finding.mentions, names)
    return Sequel.KEPT if same and not decision.excluded else Sequel.CORRECTED


def _labels(mentions: Sequence[Mention], names: Collection[str]) -> set[tuple[Any, ...]]:
    return {(mention.span, *map(mention.get, names)) for mention in mentions}


def coaching_counts(study: Study) -> dict[str, int]:
    """Only those that are not zero."""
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
        found = sequels(Finding.objects.filter(gold_check__study=study))
        corrected = [each for each, sequel in found if sequel == Sequel.CORRECTED]
        disputed = [each for each in corrected if each.kind == Finding.Doubt.DISPUTED]
        listed = [each for each, _ in found if each.copies]
        lists = {"findings": listed, "corrections": corrected, "disputed_corrections": disputed}
        counts |= {name: len({(f.item_id, f.start, f.end) for f in some}) for name, some in lists.items()}
    return {name: count for name, count in counts.items() if count}
