"""Recording an adjudicator's decision."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction

from annotator.adjudication.cases import case_basis, fixed_mentions, show_case
from annotator.adjudication.models import Decision, Outcome
from annotator.adjudication.policy import verdicts
from annotator.adjudication.settling import basis_of, lock_items, settle
from annotator.assignment.models import Task
from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.corpus.coding import add_codes
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.models import Item
from annotator.corpus.spans import in_order, relabelled
from annotator.rating.checking import check_answers, check_mentions
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion import InputError, Mention
from assertion.records import Span
from assertion.schema import CODE


def decide(
    access: Access,
    item_id: int,
    *,
    number: int,
    basis: str,
    mentions: Sequence[Mention] = (),
    rejected: Collection[Span] = (),
    answers: Mapping[str, str] | None = None,
    reason: str = "",
    exclude: bool = False,
) -> Decision:
    """Settle an item, or `exclude` it from the gold.

    `number` and `basis` are those of the case as it was shown. `rejected` are the fixed mentions to leave out of
    the gold. Offsets are the document's.
    """
    study, reason = access.study, reason.strip()
    if exclude and not reason:
        raise InputError("Give a reason for excluding this item.")
    with transaction.atomic():
        lock_items([item_id])
        outcome = show_case(access, item_id)
        item, tasks = outcome.item, list(outcome.item.tasks.all())
        decisions = list(item.decisions.select_related("adjudicator").order_by("number"))
        last = decisions[-1] if decisions else None
        if number != (last.number if last else 0):
            who = last.adjudicator if last and last.adjudicator else "Someone"
            raise Conflict(f"{who} decided this item while you were looking at it. Reload to see their decision.")
        if basis != case_basis(study, tasks):
            raise Conflict(
                "A rater changed this item, or the lead changed the design, while you were looking at it. "
                "Reload to see it as it is now."
            )

        gold = [] if exclude else _gold(study, item, mentions, rejected, tasks, decisions)
        given = {} if exclude else dict(answers or {})
        check_answers(given, study, complete=not exclude)
        same = _said(study, gold) == _said(study, outcome.mentions) and given == outcome.answers
        # Answers to questions that are no longer asked are kept, in case the questions are asked again.
        unasked = {name: value for name, value in (last.answers if last else {}).items() if name not in study.questions}
        corrects = outcome.state == Outcome.State.GOLD and not same
        takes_back = outcome.state == Outcome.State.EXCLUDED
        second_thought = last and not last.imported and last.adjudicator == access.user
        if (corrects or takes_back) and not second_thought and not reason:
            raise InputError("This changes what was already settled, so give a reason for the record.")

        decision = item.decisions.create(
            number=number + 1,
            adjudicator=access.user,
            basis=basis_of(tasks),
            policy=study.gold_policy,
            excluded=exclude,
            mentions=gold,
            answers=unasked | given,
            reason=reason,
            design_version=study.design_version,
        )
        settle(study, [item.pk])
        action = "excluded item" if exclude else "corrected gold" if corrects else "decided"
        audit(access, action, f"item {item.pk} of {item.document}")
    return decision


def _said(study: Study, mentions: Sequence[Mention]) -> list[tuple[object, ...]]:
    return [(mention.span, *map(mention.get, study.compared)) for mention in mentions]


def _gold(
    study: Study,
    item: Item,
    mentions: Sequence[Mention],
    rejected: Collection[Span],
    tasks: Sequence[Task],
    decisions: Sequence[Decision],
) -> list[Mention]:
    """The mentions as stored: checked, in order and coded."""
    if not study.attributes:
        if mentions:
            raise InputError("This study asks questions alone, so it takes no mentions.")
        return []
    work: list[Task | Decision] = [*tasks, *decisions]
    earlier = {mention.span: mention for mention in decisions[-1].mentions} if decisions else {}
    gold = in_order(relabelled(earlier.get(mention.span), mention, study.attributes) for mention in mentions)
    fixed = fixed_mentions(item, work)
    check_mentions(gold, (item.start, item.end), fixed, study.attributes, complete=True, rejected=rejected)
    known = [*(item.spans or ()), *(mention for each in work for mention in each.mentions)]
    codes = {mention.span: mention.code for mention in known if mention.code}
    if study.asks_concepts:
        codes |= _chosen_concepts(study, item, mentions, tasks, {mention.code for mention in known})
    for mention in gold:
        mention.code = codes.get(mention.span)
    add_codes(study, gold, item.document.text)
    return gold


def _chosen_concepts(
    study: Study, item: Item, mentions: Sequence[Mention], tasks: Sequence[Task], known: Collection[str | None]
) -> dict[Span, str]:
    """The adjudicator's choice, or else the raters' if the study's policy settles that."""
    concepts, chosen = ConceptList(study), {}
    found = verdicts([task.mentions for task in tasks if task.state == Task.State.DONE], [CODE], study.gold_policy)
    for mention in mentions:
        verdict = found.get(mention.span)
        if mention.code and mention.code not in known:
            concepts.check(mention.code)
        if not mention.code and verdict and verdict.disputed:
            place = f"from {mention.start - item.start} to {mention.end - item.start}"
            raise InputError(f"The raters differ on the concept of the mention {place}, so give its `code`.")
        if code := mention.code or (verdict and verdict.mention.code):
            chosen[mention.span] = code
    return chosen
