"""Small operations on lists of mentions."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from assertion import STANDARD, Mention
from assertion.records import Span

_SPAN = attrgetter("start", "end")


def in_order(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(mentions, key=_SPAN)


def within(mentions: Iterable[Mention], start: int, end: int) -> list[Mention]:
    return [mention for mention in mentions if start <= mention.start and mention.end <= end]


def bare(mention: Mention, attributes: Collection[str] = ()) -> Mention:
    """A copy with its span, its code and only these attributes. Cues and confidence are dropped."""
    copy = Mention(mention.start, mention.end, code=mention.code)
    for name in attributes:
        copy.set(name, mention.get(name))
    return copy


def relabelled(earlier: Mention | None, given: Mention, asked: Collection[str]) -> Mention:
    """`given`'s labels for the asked attributes. The others keep their earlier labels, in case they are asked again."""
    labels = (earlier.labels() if earlier else {}) | {name: given.get(name) for name in asked}
    return Mention.labelled(given.start, given.end, labels, earlier.code if earlier else None)


def hashed_form(mention: Mention) -> list[object]:
    """What a stored hash covers of a mention: its span, its standard labels, then its own. This must never change."""
    return [*mention.span, *map(mention.get, STANDARD.names), *sorted((mention.own or {}).items())]


def deal(mentions: Iterable[Mention], bounds: Sequence[Span]) -> tuple[list[list[Mention]], list[Mention]]:
    """A list of mentions for each of the ordered, disjoint `bounds`, and the mentions that fit in none."""
    starts = [start for start, _ in bounds]
    shares: list[list[Mention]] = [[] for _ in bounds]
    strays: list[Mention] = []
    for mention in mentions:
        index = bisect_right(starts, mention.start) - 1
        (shares[index] if index >= 0 and mention.end <= bounds[index][1] else strays).append(mention)
    return shares, strays
