"""Recording an adjudicator's decision."""

from collections.abc import Sequence

from django.db import transaction

from annotator.adjudication.cases import fixed_mentions, show_case
from annotator.adjudication.models import Decision, Outcome
from annotator.adjudication.settling import basis_of, lock_items, settle
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.corpus.spans import bare, in_order
from annotator.rating.checking import check_mentions, clean_remark
from annotator.rating.importing import same_labels
from annotator.studies.access import Access
from assertion import InputError, Mention


def decide(
    access: Access, item_id: int, *, number: int, basis: str, mentions: Sequence[Mention], reason: str = ""
) -> Decision:
    """Settle an item. `number` and `basis` are those of the case as it was shown; offsets are the document's."""
    reason = clean_remark(reason, "reason")
    with transaction.atomic():
        lock_items([item_id])
        outcome = show_case(access, item_id)
        item, tasks = outcome.item, list(outcome.item.tasks.all())
        decisions = list(item.decisions.select_related("adjudicator").order_by("number"))
        last = decisions[-1] if decisions else None
        if number != (last.number if last else 0):
            who = last.adjudicator if last and last.adjudicator else "Someone"
            raise Conflict(f"{who} decided this item while you were looking at it. Reload to see their decision.")
        if basis != basis_of(tasks):
            raise Conflict("A rater changed this item while you were looking at it. Reload to see it as it is now.")

        answers: list[Task | Decision] = [*tasks, *decisions]
        gold = in_order(bare(mention, access.study.attributes) for mention in mentions)
        bounds = item.start, item.end
        check_mentions(gold, bounds, fixed_mentions(item, answers), access.study.attributes, complete=True)
        known = [*(item.spans or ()), *(mention for answer in answers for mention in answer.mentions)]
        codes = {mention.span: mention.code for mention in known if mention.code}
        for mention in gold:
            mention.code = codes.get(mention.span)
        corrects = outcome.state == Outcome.State.GOLD and not same_labels(gold, outcome.mentions)
        second_thought = last and not last.imported and last.adjudicator == access.user
        if corrects and not second_thought and not reason:
            raise InputError("This changes gold that was already settled, so give a reason for the record.")

        decision = item.decisions.create(
            number=number + 1,
            adjudicator=access.user,
            basis=basis,
            mentions=gold,
            reason=reason,
            design_version=access.study.design_version,
        )
        settle(access.study, [item.pk])
        audit(access, "corrected gold" if corrects else "decided", f"item {item.pk} of {item.document}")
    return decision
