"""From annotations as a file has them to checked mentions."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from assertion.errors import InputError
from assertion.formats.common.labels import Label, LabelMap
from assertion.formats.common.offsets import CODE_POINTS, UNITS, OffsetConverter, OffsetUnit
from assertion.formats.common.summary import Summary
from assertion.records import Mention, Span

SKIPPED = "Annotations left out, since their label maps to skip"


class RawMention(NamedTuple):
    """An annotation in the file's own terms."""

    spans: Sequence[Span]  # several, if it is discontinuous
    quote: str | None = None
    labels: Sequence[Label] = ()
    code: str | None = None
    line: int | None = None
    rater: str | None = None


def offset(value: Any) -> int:
    """An offset from a number or from its digits, which pandas writes as 12.0."""
    if type(value) is int:
        return value
    if value is None or value == "":
        raise InputError("an offset is missing")
    written = str(value).strip()
    # Not 1.000 or 1,000, which may be one or a thousand.
    if re.fullmatch(r"-?\d{1,15}([.,]00?)?|\d(\.\d+)?[eE]\+0\d", written):
        number = float(written.replace(",", "."))
        if number.is_integer():
            return int(number)
    raise InputError(f"an offset must be a whole number, not “{written[:40]}”")


def to_mentions(
    text: str,
    raws: Sequence[RawMention],
    labels: LabelMap,
    summary: Summary,
    file: str | None,
    unit: OffsetUnit = CODE_POINTS,
) -> list[Mention]:
    """Map the labels, check the offsets against the quotes, and join the fragments."""
    kept = [(raw, found) for raw in raws if (found := labels.resolve(raw.labels, file, raw.line)) is not None]
    summary.count(SKIPPED, len(raws) - len(kept))
    placed = _locate(text, [raw for raw, _ in kept], summary, file, unit)
    mentions: list[Mention] = []
    by_span: dict[Span, Mention] = {}
    for (raw, found), spans in zip(kept, placed, strict=True):
        start, end = spans[0][0], max(end for _, end in spans)
        if text[start:end].isspace():
            summary.count("Annotations of nothing but white space, left out")
            continue
        if any(text[before:after].strip() for (_, before), (after, _) in pairwise(spans)):
            summary.count("Discontinuous mentions, each taken whole from its first character to its last")
        twin = by_span.get((start, end))
        if twin and all(twin.get(name) in (None, value) for name, value in found.items()):
            summary.count("Annotations merged with another on the same words")
            mention = twin
        else:
            mention = by_span[start, end] = Mention(start, end)
            mentions.append(mention)
        mention.code = mention.code or raw.code or None
        for name, value in found.items():
            mention.set(name, value)
    return mentions


def _locate(
    text: str, raws: list[RawMention], summary: Summary, file: str | None, usual: OffsetUnit
) -> list[list[Span]]:
    """Each annotation's fragments in code points. An unusual unit is taken only if every quote bears it out."""
    quoted = all(raw.quote for raw in raws)
    faults = []
    for unit in dict.fromkeys([usual, *UNITS]) if quoted else [usual]:
        convert = OffsetConverter(text, unit)
        placed = []
        for raw in raws:
            spans = [(convert(start), convert(end)) for start, end in raw.spans] if convert.ends else list(raw.spans)
            if fault := span_fault(text, spans, raw.quote):
                faults.append(InputError(fault, file, raw.line))
                break
            placed.append(sorted(spans))
        else:
            if unit != usual:
                summary.count(f"Notes whose offsets were counted in {unit.name}, and were converted")
            return placed
    raise faults[0]


def span_fault(text: str, spans: list[Span], quote: str | None) -> str | None:
    """What is wrong with a mention's offsets, if anything."""
    if not spans:
        return "an annotation has no offsets"
    for start, end in spans:
        if start >= end:
            return f"the mention at {start}–{end} does not end after it starts"
        if start < 0 or end > len(text):
            return f"the mention at {start}–{end} lies outside the text, which has {len(text):,} characters"
    if not quote or quote == text[spans[0][0] : spans[0][1]]:
        return None
    start, end = min(spans)[0], max(end for _, end in spans)
    readings = ["".join(text[start:end] for start, end in order) for order in (spans, sorted(spans))]
    if _squeeze(quote) in map(_squeeze, [*readings, text[start:end]]):
        return None
    return f"the mention at {start}–{end} is quoted as “{quote[:60]}”, but the text there is “{readings[1][:60]}”"


def _squeeze(words: str) -> str:
    """Tools change the white space and the letter case of what they quote."""
    return "".join(words.split()).casefold()


def occurrences(text: str, words: str) -> list[Span]:
    """Where the words stand in the text, in any letter case and spacing. As part of a word, only if nowhere whole."""
    if not words.strip():
        return []
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    whole = [
        (start, end) for start, end in spans if not any(map(str.isalnum, text[start - 1 : start] + text[end : end + 1]))
    ]
    return whole or spans
