"""How far each cue reaches in its sentence."""

import re
from bisect import bisect_left

from assertion.rules.effects import Effect, Rule
from assertion.rules.scanner import Hit

# A rule, where its cue is, and the far end of its scope.
Scope = tuple[Rule, int, int, int]

_ASIDE = re.compile(r"\([^()]{1,300}\)")
_LIST_GOES_ON = re.compile(r"(?:(?! and | with | but )[^;:.]){0,120}?\s(?:or|nor)\s", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\s(?:and|or|nor|&)\s", re.IGNORECASE)


def scopes(sentence: str, hits: list[Hit], low: int, high: int) -> list[Scope]:
    """The scope of each cue, which runs to the first phrase that stops it, or else to `low` or `high`.

    A cue either has a short reach or is stopped by the next cue for its attribute, so the time is linear.
    """
    found = []
    overruled: set[tuple[int, str]] = set()
    for index, (start, end, effect) in enumerate(hits):
        for rule in effect.rules:
            if overruled and rule.weak and (start, rule.attribute) in overruled:
                continue
            if rule.direction == "forward":
                limit = _ahead(sentence, hits, index, rule, high, overruled)
                if limit < high or not rule.needs_stop:
                    found.append((rule, start, end, limit))
            elif rule.direction == "backward":
                limit = _behind(sentence, hits, index, rule, low)
                if limit > low or not rule.needs_stop:
                    found.append((rule, start, end, limit))
            else:
                found.append((rule, start, end, end))
    return found


def _ahead(sentence: str, hits: list[Hit], index: int, rule: Rule, limit: int, overruled: set[tuple[int, str]]) -> int:
    """Where a forward scope ends. Weak cues that it passes over are added to `overruled`."""
    origin = checked = hits[index][1]
    if rule.reach and (near := rule.reach.match(sentence, origin, limit)):
        limit = near.end()
    bits = rule.bits
    commands = (
        not rule.weak and not rule.reach
    )  # until a comma, as in "no mass to suggest cancer" but not "no mass, likely a cyst"
    for later in range(index + 1, len(hits)):
        start, _, effect = hits[later]
        if start >= limit:
            break
        if commands and effect.rules and _is_weak(effect, rule.attribute):
            commands = sentence.find(",", checked, start) < 0
            checked = start
            if commands:
                overruled.add((start, rule.attribute))
                continue
        if effect.stops & bits or (effect.soft_stops & bits and not _LIST_GOES_ON.match(sentence, start)):
            limit = start
            break
    comma = sentence.find(",", origin, limit) if rule.until_comma else -1
    if comma >= 0 and (rule.reach or not _LIST_GOES_ON.match(sentence, comma, limit)):
        return comma
    return limit


def _is_weak(effect: Effect, attribute: str) -> bool:
    return any(rule.weak and rule.attribute == attribute for rule in effect.rules)


def _behind(sentence: str, hits: list[Hit], index: int, rule: Rule, limit: int) -> int:
    """Where a backward scope starts."""
    origin = hits[index][0]
    if rule.reach and (near := rule.reach.match(sentence, limit, origin)):
        limit = near.start()
    bits = rule.bits
    takes_object = False
    for earlier in range(index - 1, -1, -1):
        start, end, effect = hits[earlier]
        if end <= limit:
            break
        if not (effect.stops | effect.soft_stops) & bits:
            continue
        if end >= origin - 4 and not effect.rules and not sentence[end:origin].strip(" ,"):
            # A stop that touches the cue belongs to it, as in "Fever: none" and "had a rash, which has resolved".
            origin, takes_object = start, takes_object or bool(effect.stops & bits)
            continue
        limit = end if effect.stops & bits or takes_object else _after_object(sentence, start, end, origin)
        break
    comma = sentence.rfind(",", limit, max(origin - 2, 0)) if rule.until_comma else -1
    if comma >= 0 and (rule.reach or not _CONJUNCTION.search(sentence, comma, origin)):
        return comma + 1
    return limit


def _after_object(sentence: str, start: int, end: int, limit: int) -> int:
    """Where a new subject starts: at "rash" in "she took it for pain, and the rash cleared" or "on it, rash cleared"."""
    if start > 3:
        for cut in (sentence.rfind(", and ", end, limit), sentence.find(" and ", end, limit)):
            if cut >= 0 and sentence.find(",", cut + 1, limit) < 0:
                return cut + 1
        return max(end, sentence.rfind(", and ", end, limit), sentence.find(",", end, limit))
    return max(end, sentence.find(",", end, limit))


def scopes_with_asides(sentence: str, hits: list[Hit]) -> list[Scope]:
    """As `scopes`, but words in brackets neither stop a scope outside them nor, mostly, reach out of them."""
    if "(" not in sentence:
        return scopes(sentence, hits, 0, len(sentence))
    starts = [start for start, _, _ in hits]
    found: list[Scope] = []
    outside: list[Hit] = []
    done = 0
    for aside in _ASIDE.finditer(sentence):
        low, high = aside.span()
        first, last = bisect_left(starts, low + 1), bisect_left(starts, high - 1)
        outside += hits[done:first]
        done = last
        if first < last:
            for rule, start, end, limit in scopes(sentence, hits[first:last], low, high):
                # "Stroke (2015)" and "rash (now resolved)" are about the words before the bracket.
                if limit == low and rule.direction == "backward" and len(sentence[low:start].split()) <= 2:
                    limit = _item_start(sentence, outside, rule, low)
                found.append((rule, start, end, limit))
    return found + scopes(sentence, outside + hits[done:], 0, len(sentence))


def _item_start(sentence: str, hits: list[Hit], rule: Rule, end: int) -> int:
    """Where the list item or phrase that ends here starts."""
    floor = max(end - 60, 0)
    start = max(floor, *(sentence.rfind(mark, floor, end) + 1 for mark in (",", ")", " and ")))
    return max([start] + [stop for _, stop, effect in hits[-8:] if effect.stops & rule.bits and stop < end])
