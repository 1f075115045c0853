"""Checking the mentions that a rater or an adjudicator submits."""

from collections.abc import Collection, Mapping, Sequence

from annotator.studies.models import Study
from assertion import InputError, Mention
from assertion.records import Span

MAX_REMARK = 2_000  # the characters of a comment or a reason


def check_mentions(
    mentions: Sequence[Mention],
    bounds: Span,
    fixed: Sequence[Mention] | None,
    attributes: Collection[str],
    *,
    complete: bool,
    excused: Collection[Span] = (),
    rejected: Collection[Span] = (),
) -> None:
    """Refuse mentions that don't fit an item with these bounds and `fixed` mentions (None if raters mark their own).

    A `complete` answer has each fixed mention that is not `rejected`, and every attribute on each not `excused`.
    """
    first, last = bounds
    allowed = None if fixed is None else {mention.span for mention in fixed}

    def refuse(span: Span, fault: str) -> InputError:
        return InputError(f"The mention from {span[0] - first} to {span[1] - first} {fault}.")

    seen: set[Span] = set()
    for mention in mentions:
        span = mention.span
        if not first <= mention.start < mention.end <= last:
            raise refuse(span, "is outside the item")
        if span in seen:
            raise refuse(span, "is given twice")
        if allowed is not None and span not in allowed:
            raise refuse(span, "is not one of this item's fixed mentions")
        if complete and span not in excused and (missing := [name for name in attributes if not mention.get(name)]):
            raise refuse(span, f"has no {' or '.join(missing)} yet")
        seen.add(span)
    if complete and allowed and (left_out := allowed.difference(seen, rejected)):
        raise refuse(min(left_out), "is fixed, and has no labels yet")


def check_answers(answers: Mapping[str, str], study: Study, *, complete: bool) -> None:
    study.schema.check_answers(answers)
    if complete and (missing := [each.text for each in study.asked.questions if each.name not in answers]):
        raise InputError(f"This question has no answer yet: {missing[0]}")
