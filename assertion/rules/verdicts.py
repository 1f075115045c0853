"""Which cue decides each attribute of each mention."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from assertion.records import Cue, Mention
from assertion.rules.scope import Scope

# By the mention's place in its list and the attribute: how far away the best cue so far is, and that cue.
Verdicts = dict[tuple[int, str], tuple[int, Cue]]

_FAR = 1 << 28  # a weak cue loses to any other, however distant
_LONGEST_PREFIX = 40  # characters of a mention before a cue that is part of it


def by_sentence(cuts: list[int], starts: list[int]) -> Iterator[tuple[int, int, int, int]]:
    """For each sentence that has mentions: its start and end, and the range of `starts` that falls in it."""
    first = 0
    while first < len(starts):
        index = bisect_right(cuts, starts[first])
        last = bisect_left(starts, cuts[index], first)
        yield cuts[index - 1], cuts[index], first, last
        first = last


def weigh(
    verdicts: Verdicts, found: list[Scope], offset: int, starts: list[int], ends: list[int], first: int, last: int
) -> None:
    """Enter the scopes of the sentence at `offset` for its mentions, `first` to `last`. The nearest cue wins."""
    by_end: list[int] = []
    for rule, start, end, limit in found:
        start, end, limit = start + offset, end + offset, limit + offset
        if rule.direction == "forward":
            low, high = end, limit
            index = bisect_left(starts, start if rule.inside else end, first, last)
            stop = bisect_left(starts, limit, index, last)
            reached = [(k, starts[k] - end) for k in range(index, stop) if ends[k] > end or starts[k] > start]
        elif rule.direction == "backward":
            low, high = limit, start
            by_end = by_end or sorted(range(first, last), key=ends.__getitem__)
            index = bisect_right(by_end, limit, key=ends.__getitem__)
            stop = bisect_right(by_end, end if rule.inside else start, key=ends.__getitem__)
            reached = [(k, start - ends[k]) for k in by_end[index:stop] if starts[k] != start]
        else:
            low, high = start, end
            index = bisect_left(starts, start - _LONGEST_PREFIX, first, last)
            reached = [(k, 0) for k in range(index, bisect_left(starts, end, index, last)) if ends[k] > start]
        for k, distance in reached:
            key = k, rule.attribute
            if rule.weak:
                distance += _FAR
            if key not in verdicts or distance < verdicts[key][0]:
                scope = low if low < starts[k] else starts[k], high if high > ends[k] else ends[k]
                verdicts[key] = distance, Cue(rule.attribute, rule.value, rule.name, start, end, *scope)


def apply(verdicts: Verdicts, mentions: list[Mention]) -> None:
    for (index, attribute), (_, cue) in verdicts.items():
        mention = mentions[index]
        setattr(mention, attribute, cue.value)
        mention.cues += (cue,)
