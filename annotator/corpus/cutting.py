"""Cutting a document into the items that the study's design asks for."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotator.corpus.spans import bare, deal
from annotator.studies.models import Study
from assertion import Document, Mention
from assertion.records import Span
from assertion.text import sections, sentences


class Cut(NamedTuple):
    """The fields of an `Item` that follow from the text."""

    start: int
    end: int
    heading: str
    spans: list[Mention] | None
    ratable: bool


def is_fixed(study: Study, given: Sequence[Mention] | None) -> bool:
    return study.mentions == Study.Mentions.FIXED or (study.mentions == Study.Mentions.AUTO and given is not None)


def cut_items(study: Study, note: Document, suggested: Sequence[Mention], given: list[Mention] | None) -> list[Cut]:
    """Two sentences become one item if a suggested or imported mention spans both."""
    spans = (given or list(map(bare, suggested))) if is_fixed(study, given) else None
    questioned = bool(study.questions)
    if study.unit == Study.Unit.DOCUMENT:
        return [Cut(0, len(note.text), "", spans, questioned or spans != [])]
    bounds = _merge([*sentences(note.text), *(mention.span for mention in (*suggested, *(note.mentions or ())))])
    shares = [None] * len(bounds) if spans is None else deal(spans, bounds)[0]
    return [
        Cut(*span, heading, share, questioned or share != [])
        for span, heading, share in zip(bounds, _headings(note.text, bounds), shares, strict=True)
    ]


def _merge(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _headings(text: str, bounds: Sequence[Span]) -> list[str]:
    found = sections(text)
    starts = [section.start for section in found]
    headings = []
    for _, end in bounds:
        index = bisect_right(starts, end - 1) - 1
        headings.append(found[index].heading if index >= 0 and end - 1 < found[index].end else "")
    return headings
