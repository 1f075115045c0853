"""What a rater is told of their own finished work, once the lead allows it. It holds no other rater's answers."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.adjudication.gold import gold_items, outcomes, show_items, withhold
from annotator.adjudication.models import Decision, Outcome
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.coaching.comparing import Comparison, Pair, Quoted
from annotator.coaching.models import Feedback, FeedbackSeen, Reply
from annotator.coaching.replying import excerpt_of
from annotator.corpus.models import Item
from annotator.studies.access import Access, Right
from annotator.studies.models import Study

SOMEONE = "another rater"


@dataclass
class FeedbackLine:
    task: int
    item: int
    at: datetime  # of the latest decision or reply
    new: bool
    comment: str
    skip_reason: str
    excluded: bool
    reason: str
    reply: str
    # `OwnFeedback.show` fills these in.
    document: str = ""
    excerpt: str = ""
    text: str = ""
    differences: list[Quoted] = field(default_factory=list)


def feedback_of(study: Study) -> Feedback:
    return Feedback.objects.filter(study=study).first() or Feedback(study=study, reasons_since=timezone.now())


@transaction.atomic
def set_feedback(access: Access, *, open: bool, earlier_reasons: bool = False) -> Feedback:
    """Reasons from before it was first opened were not written for the rater, and need `earlier_reasons`."""
    study = Study.objects.select_for_update(no_key=True).get(pk=access.require(Right.MANAGE).study.pk)
    feedback = feedback_of(study)
    if open:
        feedback.opened_at = _first_opened(feedback)
        feedback.reasons_since = None if earlier_reasons else feedback.opened_at
    if open or feedback.open:
        feedback.open = open
        feedback.save()
        audit(access, f"{'opened' if open else 'closed'} feedback", "with earlier reasons" * (open and earlier_reasons))
    return feedback


def _first_opened(feedback: Feedback) -> datetime:
    return feedback.opened_at or feedback.reasons_since or timezone.now()


def count_earlier_reasons(access: Access) -> int:
    return written_reasons(access).filter(at__lt=_first_opened(feedback_of(access.study))).count()


def _standing(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    later = Decision.objects.filter(item=OuterRef("item"), number__gt=OuterRef("number"))
    return decisions.filter(~Exists(later), imported=False)


def written_reasons(access: Access) -> QuerySet[Decision]:
    """The decisions whose reasons feedback could show, the latest first."""
    decisions = Decision.objects.filter(item__study=access.require(Right.MANAGE).study).exclude(reason="")
    return withhold(access, _standing(decisions)).order_by("-pk")


def show_reasons(access: Access, decisions: Sequence[Decision]) -> list[Decision]:
    shown = show_items(access, (each.item_id for each in decisions), "viewed adjudicators' reasons", runs=False)
    return [each for each in decisions if each.item_id in shown]


class OwnFeedback:
    """Only an adjudicator's gold is compared with, since a majority's would be the other raters' answers."""

    def __init__(self, access: Access) -> None:
        self.access, settings = access, feedback_of(access.study)
        if not settings.open:
            raise PermissionDenied("Feedback is shown once the study's lead opens it.")
        finished = access.tasks().exclude(state=Task.State.OPEN)
        # Items that anyone has yet to rate are left out, since this rater might tell them the gold.
        in_hand = Task.objects.filter(item=OuterRef("item"), state=Task.State.OPEN)
        settled = outcomes(access).filter(~Exists(in_hand), state__in=[Outcome.State.GOLD, Outcome.State.EXCLUDED])
        theirs = settled.filter(item__in=finished.values("item"))
        decided = _standing(Decision.objects.filter(item__in=theirs.values("item")))
        decisions = {each.item_id: each for each in decided.defer("mentions")}
        replies = {each.task_id: each for each in Reply.objects.filter(task__in=finished)}
        seen = dict(FeedbackSeen.objects.filter(task__in=finished).values_list("task", "last_at"))
        tasks = list(finished.filter(item__in=decided.values("item")) | finished.filter(reply__isnull=False))

        rows = gold_items(access).filter(item__in=decided.values("item")).values_list("item", "mentions", "answers")
        gold = {item: truth for item, *truth in rows}
        done = [task for task in tasks if task.state == Task.State.DONE and task.item_id in gold]
        pairs = [Pair(task.item_id, "", task.mentions, task.answers, *gold[task.item_id]) for task in done]
        self.comparison = Comparison(access.study, pairs)

        self.entries: list[FeedbackLine] = []
        for task in tasks:
            decision, reply = decisions.get(task.item_id), replies.get(task.pk)
            meant = decision and (settings.reasons_since is None or decision.at >= settings.reasons_since)
            reason = decision.reason if decision and meant else ""
            overruled = self.comparison.differences.get(task.item_id)
            if (decision and overruled) or reply or (reason and (task.comment or task.skip_reason)):
                at = max(each.at for each in (decision, reply) if each)
                new = task.pk not in seen or seen[task.pk] < at
                said = task.comment, task.skip_reason, bool(decision and decision.excluded), reason
                self.entries.append(FeedbackLine(task.pk, task.item_id, at, new, *said, reply.text if reply else ""))
        self.entries.sort(key=lambda entry: (entry.at, entry.task), reverse=True)

    @transaction.atomic
    def show(self, entries: Sequence[FeedbackLine]) -> list[FeedbackLine]:
        """Fill in the entries and record them as seen. Later changes to these items are left out of agreement."""
        shown = show_items(self.access, (entry.item for entry in entries), "viewed feedback", runs=False)
        entries = [entry for entry in entries if entry.item in shown]
        FeedbackSeen.objects.bulk_create(
            [FeedbackSeen(task_id=entry.task) for entry in entries],
            update_conflicts=True,
            unique_fields=["task"],
            update_fields=["last_at"],
        )
        items, others = Item.objects.select_related("document").in_bulk(shown), defaultdict(list)
        colleagues = Task.objects.filter(item__in=shown).exclude(rater=self.access.user)
        for key, name in colleagues.values_list("item", "rater__username"):
            others[key].append(name)
        for entry in entries:
            item = items[entry.item]
            entry.document, entry.differences = item.document.name, self.comparison.quoted(item)
            entry.excerpt, entry.text = excerpt_of(item), self.comparison.text_to_reread(item)
            entry.reason, entry.reply = (_unnamed(text, others[item.pk]) for text in (entry.reason, entry.reply))
        return entries


def _unnamed(text: str, names: Collection[str]) -> str:
    """Replace these account names, and the personal names in them: "Ben Okafor" for ben.okafor or bokafor@host."""
    if not names:
        return text
    words = {word for name in names for word in re.findall(r"[^\W\d_]{3,}", name.partition("@")[0].lower())}
    words |= {word[1:] for word in words if len(word) > 4}  # without an initial
    whole = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # Capitalised only, since a part of a name may also be a common word, such as "long".
    name = "|".join([f"(?i:{whole})", *(word.capitalize() for word in words - {"rater"})])
    return re.sub(rf"(?<!\w)(?:{name})(?: (?:{name}))*(?!\w)", SOMEONE, text)
