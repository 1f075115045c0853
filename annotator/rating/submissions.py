"""Checking the mentions that a rater or an adjudicator submits."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from assertion import ATTRIBUTES, InputError, Mention
from assertion.records import Span

MAX_MENTIONS = 50_000  # on one item
MAX_REMARK = 2_000  # the characters of a comment or a reason


def read_mentions(entries: object, text: str, offset: int) -> list[Mention]:
    """Mentions from JSON whose offsets count from `text`, which starts at `offset` in its document.

    The results have the document's offsets. A mention's own `text`, where given, must be what its offsets select.
    """
    mentions = []
    for number, entry in enumerate(read_list(entries, "mentions"), 1):
        place = f"Mention {number}"
        mentions.append(Mention(*read_span(entry, text, offset, place), *read_labels(entry, place)))
    return mentions


def read_list(entries: object, name: str) -> list[Any]:
    if not isinstance(entries, list):
        raise InputError(f"`{name}` must be a list.")
    if len(entries) > MAX_MENTIONS:
        raise InputError(f"`{name}` has {len(entries):,} entries, and the limit is {MAX_MENTIONS:,}.")
    return entries


def read_span(entry: object, text: str, offset: int, place: str) -> Span:
    if not isinstance(entry, dict):
        raise InputError(f"{place} must be an object with `start` and `end`.")
    start, end, quoted = entry.get("start"), entry.get("end"), entry.get("text")
    if type(start) is not int or type(end) is not int:
        raise InputError(f"{place} needs whole numbers for `start` and `end`.")
    if not 0 <= start < end <= len(text):
        fault = "must end after it starts" if end <= start else f"is outside the text of {len(text):,} characters"
        raise InputError(f"{place}, from {start} to {end}, {fault}.")
    if quoted is not None and quoted != text[start:end]:
        raise InputError(
            f"{place}: its `text` is not what stands from {start} to {end}. Offsets count Unicode code points."
        )
    return offset + start, offset + end


def read_labels(entry: Mapping[str, Any], place: str) -> list[Any]:
    """A value, or None, for each attribute in order."""
    values = []
    for name, allowed in ATTRIBUTES.items():
        value = entry.get(name)
        if value is not None and value not in allowed:
            raise InputError(f"{place}: `{name}` must be one of {', '.join(allowed)}.")
        values.append(value)
    return values


def check_mentions(
    mentions: Sequence[Mention],
    bounds: Span,
    fixed: Sequence[Mention] | None,
    attributes: Collection[str],
    *,
    complete: bool,
) -> None:
    """Refuse what can't be an answer to the item with these bounds and `fixed` mentions (None where it is open).

    A `complete` answer has every fixed mention, and every attribute on every mention.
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
        if complete and (missing := [name for name in attributes if not mention.get(name)]):
            raise refuse(span, f"has no {' or '.join(missing)} yet")
        seen.add(span)
    if complete and allowed and (left_out := allowed - seen):
        raise refuse(min(left_out), "is fixed, and has no labels yet")


def clean_remark(remark: object, name: str) -> str:
    """A comment or a reason, trimmed."""
    if not isinstance(remark, str) or "\0" in remark:
        raise InputError(f"The {name} must be plain text.")
    if len(remark) > MAX_REMARK:
        raise InputError(f"The {name} has {len(remark):,} characters, and the limit is {MAX_REMARK:,}.")
    return remark.strip()
