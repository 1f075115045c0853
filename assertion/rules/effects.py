"""What a matched phrase does, in the form that is quickest to apply.

Each label, and each family of cues, has two bits: one for scopes that run forward and one for those that run back.
A phrase ends a cue's scope when its `stops` share a bit with the cue's.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import regex

from assertion.records import ATTRIBUTES
from assertion.rules.groups import ATTRIBUTE_OF, DIRECTIONS, Group
from assertion.rules.lexicon import Entry


@dataclass(slots=True, eq=False)
class Rule:
    """A cue's line of the lexicon, looking one way."""

    name: str
    attribute: str
    value: str
    forward: bool
    bits: int
    reach: "re.Pattern[str] | regex.Pattern[str] | None"  # matches the words that its gap allows
    until_comma: bool
    weak: bool
    inside: bool


@dataclass(slots=True, eq=False)
class Effect:
    rules: tuple[Rule, ...] = ()
    stops: int = 0
    soft_stops: int = 0  # these give way in a list that goes on to an "or"
    claims: int = 0  # where its context fits, it overrides what the bare phrase does to these

    def plus(self, other: "Effect") -> "Effect":
        """Both effects together."""
        return Effect(
            self.rules + other.rules,
            self.stops | other.stops,
            self.soft_stops | other.soft_stops,
            self.claims | other.claims,
        )

    def over(self, other: "Effect") -> "Effect":
        """This effect, and whatever of the other it doesn't claim."""
        free = ~self.claims
        rules = tuple(rule for rule in other.rules if not rule.bits & self.claims)
        return self.plus(Effect(rules, other.stops & free, other.soft_stops & free, other.claims))


class Effects:
    """Makes the effects of one lexicon's entries."""

    def __init__(self, groups: Iterable[Group]) -> None:
        families = [group.name for group in groups if group.role == "cue" and group.name]
        self._place = {name: 2 * index for index, name in enumerate(dict.fromkeys([*ATTRIBUTE_OF, *families]))}

    def _bits(self, names: Iterable[str], direction: str) -> int:
        forward, backward = DIRECTIONS[direction]
        return sum((forward + 2 * backward) << self._place[name] for name in set(names))

    def of(self, entry: Entry) -> Effect:
        group = entry.group
        bits = self._bits(group.values, group.direction)
        if group.role == "pseudo":
            return Effect(claims=bits)
        if group.role == "stop":
            return Effect(soft_stops=bits) if "unless listed" in group.flags else Effect(stops=bits)
        value = group.values[0]
        attribute = ATTRIBUTE_OF[value]
        rules = tuple(
            Rule(
                entry.rule,
                attribute,
                value,
                direction == "forward",
                self._bits(filter(None, (value, group.name)), direction),
                None if group.gap is None else _reach(group.gap, direction),
                "until comma" in group.flags,
                "weak" in group.flags,
                "inside" in group.flags,
            )
            for direction in ("forward", "backward")
            if group.direction in (direction, "both")
        )
        # A cue takes over from the one before it, unless it reaches only a few words.
        stops = self._bits(ATTRIBUTES[attribute], group.direction) if group.gap is None else 0
        return Effect(rules, stops, claims=self._bits(ATTRIBUTES[attribute], "both"))


@cache
def _reach(gap: int, direction: str) -> "re.Pattern[str] | regex.Pattern[str]":
    # The bounds keep a cue's cost fixed, whatever follows it.
    if direction == "forward":
        return re.compile(rf"\W{{0,80}}+(?:\S{{1,80}}+\s{{1,80}}+){{0,{gap}}}\w{{0,80}}")
    return regex.compile(rf"(?r)\w{{0,80}}(?:\s{{1,80}}+\S{{1,80}}+){{0,{gap}}}\W{{0,80}}+")
