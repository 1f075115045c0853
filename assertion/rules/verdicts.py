"""Which cue decides each attribute of each mention."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from assertion.records import Cue, Mention
from assertion.rules.scope import Scope

# By the mention's place in its list and the attribute: how far away the best cue so far is, and that cue.
Verdicts = dict[tuple[int, str], tuple[int, Cue]]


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
        if rule.forward:
            low = bisect_left(starts, start if rule.inside else end, first, last)
            reached = [(k, starts[k] - end) for k in range(low, bisect_left(starts, limit, low, last)) if ends[k] > end]
        else:
            by_end = by_end or sorted(range(first, last), key=ends.__getitem__)
            low = bisect_right(by_end, limit, key=ends.__getitem__)
            high = bisect_right(by_end, end if rule.inside else start, key=ends.__getitem__)
            reached = [(k, start - ends[k]) for k in by_end[low:high] if starts[k] < start]
        for k, distance in reached:
            key = k, rule.attribute
            if key not in verdicts or distance < verdicts[key][0]:
                near, far = (end, limit) if rule.forward else (limit, start)
                scope_start, scope_end = near if near < starts[k] else starts[k], far if far > ends[k] else ends[k]
                verdicts[key] = distance, Cue(rule.attribute, rule.value, rule.name, start, end, scope_start, scope_end)


def apply(verdicts: Verdicts, mentions: list[Mention]) -> None:
    for (index, attribute), (_, cue) in verdicts.items():
        mention = mentions[index]
        setattr(mention, attribute, cue.value)
        mention.cues += (cue,)
