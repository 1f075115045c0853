"""Turning a file's annotations into checked mentions."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from assertion.errors import InputError
from assertion.formats.common.labels import Label
from assertion.formats.common.offsets import OffsetConverter, OffsetUnit, unit_name, units
from assertion.formats.common.quotes import checked_spans, fits, fits_exactly, trimmed
from assertion.formats.common.summary import Summary, first_few
from assertion.formats.common.synonyms import COLUMNS, fold
from assertion.records import Mention, Span

SKIPPED = "Annotations left out, since their label maps to skip"
UNRATED = "Notes with no span marked, taken as unrated"  # for tools that also export the notes that nobody has read
CODES = (*COLUMNS["code"], "identifier", "conceptid", "mesh")


class RawMention(NamedTuple):
    """An annotation with the file's own offsets and label names."""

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


def first_code(codes: Iterable[str | None], summary: Summary) -> str | None:
    distinct = [code for code in dict.fromkeys(codes) if code]
    summary.count("Further codes of a mention, left out since it holds one", len(distinct[1:]))
    return distinct[0] if distinct else None


def split_codes(fields: Iterable[Label], summary: Summary) -> tuple[list[Label], str | None]:
    """An annotation's fields as its labels and its code."""
    labels, codes = [], []
    for name, value in fields:
        if fold(name) in CODES:
            codes.append(value)
        else:
            labels.append((name, value))
    return labels, first_code(codes, summary)


def in_code_points(
    text: str, raws: list[RawMention], usual: OffsetUnit, has_bom: bool, summary: Summary
) -> list[RawMention]:
    """The annotations with offsets in code points. Another unit than `usual` is tried only if some quotes don't fit."""
    unit, quoted = usual, [raw for raw in raws if raw.quote and raw.spans]
    most = sum(fits(text, raw.spans, raw.quote) for raw in _converted(text, quoted, usual))
    for other in units(has_bom) if most < len(quoted) else ():
        exact = sum(fits_exactly(text, raw.spans, raw.quote or "") for raw in _converted(text, quoted, other))
        if exact > most:
            unit, most = other, exact
        if most == len(quoted):
            break
    if unit != usual:
        summary.count(f"Notes whose offsets were counted {unit_name(unit)}, and were converted")
    return _converted(text, raws, unit)


def _converted(text: str, raws: list[RawMention], unit: OffsetUnit) -> list[RawMention]:
    if not unit or not (convert := OffsetConverter(text, unit)).ends:
        return raws
    return [raw._replace(spans=[(convert(start), convert(end)) for start, end in raw.spans]) for raw in raws]


def to_mentions(
    text: str, labelled: Iterable[tuple[RawMention, dict[str, str]]], summary: Summary, file: str | None
) -> list[Mention]:
    """Check the offsets against the quotes, join the fragments, and merge what marks the same words."""
    mentions: list[Mention] = []
    by_span: dict[Span, Mention] = {}
    faults: list[InputError] = []
    for raw, labels in labelled:
        try:
            spans = checked_spans(text, raw.spans, raw.quote, summary)
        except InputError as error:
            faults.append(InputError(error.cause, line=raw.line))
            continue
        if not (span := trimmed(text, spans[0][0], max(end for _, end in spans), summary)):
            continue
        if any(text[before:after].strip() for (_, before), (after, _) in pairwise(spans)):
            summary.count("Discontinuous mentions, each taken whole from its first character to its last")
        twin = by_span.get(span)
        if twin and all(twin.get(name) in (None, value) for name, value in labels.items()):
            summary.count("Annotations merged with another on the same words")
            mention = twin
            mention.code = first_code([twin.code, raw.code], summary)
        else:
            mention = by_span[span] = Mention(*span, code=raw.code or None)
            mentions.append(mention)
        for name, value in labels.items():
            mention.set(name, value)
    if faults:
        raise InputError("; ".join(first_few([faults[0].cause, *map(str, faults[1:])])), file, faults[0].line)
    return mentions
