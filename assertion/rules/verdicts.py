"""Which cue decides each attribute of each mention."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from assertion.records import Cue, Mention
from assertion.rules.scope import Scope

START = attrgetter("start")
_END = attrgetter("end")
_FAR = 1 << 28  # a weak cue loses to any other, however distant
_LONGEST_PREFIX = 40  # characters of a mention before a cue that is part of it
_new = tuple.__new__  # makes a Cue in a third of the time that its own constructor takes


def decide(found: list[Scope], offset: int, mentions: list[Mention]) -> None:
    """Label the mentions, in order of their starts, of the sentence at `offset`. The nearest cue wins."""
    nearest: dict[tuple[int, str], int] = {}
    by_end: list[Mention] = []
    for rule, start, end, limit in found:
        start += offset
        end += offset
        if rule.direction == "forward":
            low, high = end, limit + offset
            reached = _starting_in(mentions, start if rule.inside else end, high)
        elif rule.direction == "backward":
            low, high = limit + offset, start
            by_end = by_end or sorted(mentions, key=_END)
            first = bisect_right(by_end, low, key=_END)
            reached = by_end[first : bisect_right(by_end, end if rule.inside else start, first, key=_END)]
        else:
            low, high = start, end
            reached = [each for each in _starting_in(mentions, start - _LONGEST_PREFIX, end) if each.end > start]
        attribute, value = rule.attribute, rule.value
        for mention in reached:
            left, right = mention.start, mention.end
            if left == start and right <= end and rule.direction != "itself":
                continue  # the mention is the cue's own word, as "resolution" is in "resolution of the rash"
            if len(found) > 1:
                distance = (left - end if left >= start else start - right) + _FAR * rule.weak
                key = id(mention), attribute
                if key in nearest:
                    if distance >= nearest[key]:
                        continue
                    mention.cues = tuple(cue for cue in mention.cues if cue.attribute != attribute)
                nearest[key] = distance
            scope_start, scope_end = low if low < left else left, high if high > right else right
            mention.cues += (_new(Cue, (attribute, value, rule.name, start, end, scope_start, scope_end)),)
            setattr(mention, attribute, value)


def _starting_in(mentions: list[Mention], low: int, high: int) -> list[Mention]:
    if low <= mentions[0].start and mentions[-1].start < high:
        return mentions
    first = bisect_left(mentions, low, key=START)
    return mentions[first : bisect_left(mentions, high, first, key=START)]


def fill(cue: Cue, mentions: list[Mention]) -> None:
    """Let the cue decide for the mentions in its scope that no other cue has decided."""
    for mention in _starting_in(mentions, cue.scope_start, cue.scope_end):
        if not mention.cues or all(other.attribute != cue.attribute for other in mention.cues):
            mention.cues += (cue,)
            setattr(mention, cue.attribute, cue.value)


def by_sentence(cuts: list[int], mentions: list[Mention]) -> list[tuple[int, int, list[Mention]]]:
    """The start, end and mentions of each sentence that has any. A mention belongs where it starts."""
    if len(cuts) == 2:
        return [(0, cuts[1], mentions)]
    groups: list[tuple[int, int, list[Mention]]] = []
    group: list[Mention] = []
    end = 0
    for mention in mentions:
        if mention.start < end:
            group.append(mention)
        else:
            index = bisect_right(cuts, mention.start)
            end, group = cuts[index], [mention]
            groups.append((cuts[index - 1], end, group))
    return groups
