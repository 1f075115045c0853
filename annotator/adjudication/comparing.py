"""Raters' answers to one item, set side by side. No database here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from annotator.adjudication.policy import by_span
from assertion import Mention
from assertion.records import Span


class Difference(StrEnum):
    NONE = "none"
    LABEL = "label"
    MARKED = "marked"  # some raters marked it and some did not
    BOUNDS = "bounds"


@dataclass
class Point:
    """One place in the text, with the mentions that each rater marked there."""

    start: int
    end: int
    sides: list[list[Mention]]  # by rater
    difference: Difference
    differing: list[str]  # the attributes on which those who marked it differ
    agreed: dict[str, str]  # the labels on which they don't

    @property
    def spans(self) -> list[Span]:
        return sorted({mention.span for side in self.sides for mention in side})


def compare(ratings: Sequence[Sequence[Mention]], attributes: Collection[str]) -> list[Point]:
    """A span that everyone marked is a point of its own. The other spans make one point where they overlap."""
    groups: list[list[Span]] = []
    tangle: list[Span] = []
    reach = 0
    for span, votes in by_span(ratings if attributes else ()).items():
        if len(votes) == len(ratings):
            groups.append([span])
            continue
        if span[0] >= reach:
            tangle = []
            groups.append(tangle)
        tangle.append(span)
        reach = max(reach, span[1])
    lookups = [{mention.span: mention for mention in mentions} for mentions in ratings]
    return [_point(spans, lookups, attributes) for spans in groups]


def _point(spans: list[Span], lookups: list[dict[Span, Mention]], attributes: Collection[str]) -> Point:
    sides = [[lookup[span] for span in spans if span in lookup] for lookup in lookups]
    values = {name: {value for side in sides for m in side if (value := m.get(name))} for name in attributes}
    differing = [name for name in attributes if len(values[name]) > 1]
    if len({tuple(mention.span for mention in side) for side in sides if side}) > 1:
        difference = Difference.BOUNDS
    elif not all(sides):
        difference = Difference.MARKED
    else:
        difference = Difference.LABEL if differing else Difference.NONE
    agreed = {name: next(iter(given)) for name, given in values.items() if len(given) == 1}
    return Point(spans[0][0], max(end for _, end in spans), sides, difference, differing, agreed)
