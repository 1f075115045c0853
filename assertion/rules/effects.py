"""What a matched phrase does, stored as bit masks so that it is quick to apply.

Each label, and each family of cues, has two bits: one for scopes that run forward and one for those that run back.
A phrase ends a cue's scope when its `stops` share a bit with the cue's.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from assertion.records import ATTRIBUTES
from assertion.rules.groups import DIRECTIONS, ITSELF, Group
from assertion.rules.lexicon import LexiconEntry
from assertion.schema import ATTRIBUTE_OF

LONGEST_WORD = 60


@dataclass(slots=True, eq=False)
class Rule:
    """A cue's line of the lexicon, for one direction. A cue that works both ways has two."""

    name: str
    attribute: str
    value: str
    family: str
    direction: str  # forward, backward or itself
    bits: int
    takes_over: int  # the bits of the scopes that it ends
    gap: int
    reach: re.Pattern[str] | None  # matches the words that its gap allows
    until_comma: bool
    weak: bool
    inside: bool
    needs_stop: bool
    paired: bool
    continues: bool
    only_in: frozenset[str]  # kinds of section
    not_in: frozenset[str]
    looks_around: bool  # whether it depends on the sentence before or on the section


@dataclass(slots=True, eq=False)
class Effect:
    rules: tuple[Rule, ...] = ()
    stops: int = 0
    # Stops that are not final. Looking forward, a list such as "a, b or c" runs past them. Looking back, the scope also
    # leaves out the stop's object: in "she took it for pain, and a rash cleared", only the rash cleared.
    soft_stops: int = 0
    subject_stops: int = 0  # a forward scope ends before the subject of such a verb: "no fever, cough is worse"
    masks: int = 0  # the cues and stops that a pseudo-cue cancels
    cue_bits: int = field(init=False)  # the bits of its rules, except those that only say "present"
    denies: bool = field(init=False)  # whether a rule denies or doubts

    def __post_init__(self) -> None:
        self.cue_bits, self.denies = 0, False
        for rule in self.rules:
            if rule.value != "present":
                self.cue_bits |= rule.bits
                self.denies = self.denies or rule.attribute == "status"

    def plus(self, other: "Effect") -> "Effect":
        """Both effects together."""
        return Effect(
            self.rules + other.rules,
            self.stops | other.stops,
            self.soft_stops | other.soft_stops,
            self.subject_stops | other.subject_stops,
            self.masks | other.masks,
        )

    def over(self, other: "Effect") -> "Effect":
        """This effect, plus whatever of the other it neither cancels nor contradicts."""
        decided = {rule.attribute for rule in self.rules}
        rules = tuple(rule for rule in other.rules if rule.attribute not in decided and not rule.bits & self.masks)
        free = ~self.masks
        return self.plus(
            Effect(rules, other.stops & free, other.soft_stops & free, other.subject_stops & free, other.masks)
        )


class Effects:
    """Makes the effects of one lexicon's entries."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._families = [(group.name, group.values[0]) for group in groups if group.role == "cue" and group.name]
        families = [name for name, _ in self._families]
        self._place = {name: 2 * index for index, name in enumerate(dict.fromkeys([*ATTRIBUTE_OF, *families]))}

    def _bits(self, names: Iterable[str], direction: str) -> int:
        forward, backward = DIRECTIONS.get(direction, (True, True))
        return sum((forward + 2 * backward) << self._place[name] for name in set(names))

    def of(self, entry: LexiconEntry) -> Effect:
        group = entry.group
        bits = self._bits(group.values, group.direction)
        if group.role == "pseudo":
            families = (name for name, value in self._families if value in group.values)
            return Effect(masks=bits | self._bits(families, "both"))
        if group.role == "stop":
            if "soft" in group.flags:
                return Effect(soft_stops=bits)
            return Effect(stops=bits, subject_stops=bits if "with subject" in group.flags else 0)
        value = group.values[0]
        attribute = ATTRIBUTE_OF[value]
        directions = ("forward", "backward") if group.direction == "both" else (group.direction,)
        paired = "paired" in group.flags
        names = [value, group.name] if group.name else [value]
        # A cue ends the scope of the one before it, unless it reaches only a few words or is half of a pair.
        takes_over = group.gap is None and not paired and group.direction != ITSELF
        continues, only_in, not_in = "continues" in group.flags, group.sections("only in"), group.sections("not in")
        rules = tuple(
            Rule(
                entry.rule,
                attribute,
                value,
                group.name,
                direction,
                self._bits([group.name] if paired or "own stops" in group.flags else names, direction),
                self._bits(ATTRIBUTES[attribute], direction) if takes_over else 0,
                group.gap or 0,
                None if group.gap is None else _reach(group.gap),
                "until comma" in group.flags,
                "weak" in group.flags,
                "inside" in group.flags,
                "needs stop" in group.flags,
                paired,
                continues,
                only_in,
                not_in,
                bool(continues or only_in or not_in),
            )
            for direction in directions
        )
        return Effect(rules)


@cache
def _reach(gap: int) -> re.Pattern[str]:
    """Matches up to the end of the word after a gap. Looking back, it is matched in the reversed text."""
    # The bounds keep a cue's cost fixed, whatever follows it.
    return re.compile(rf"\W{{0,8}}+(?:\S{{1,{LONGEST_WORD}}}+ ){{0,{gap}}}\w{{0,{LONGEST_WORD}}}")
