"""A rule set's mistakes on the development part, sorted into kinds, and for each kind the change that helps most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from annotator.workbench.editing import DIRECTIONS, with_entry
from assertion import Cue, InputError
from assertion.learning.edits import LEAST_PATIENTS, Place, RuledGold, errors_of
from assertion.learning.proposals import FUNCTION_WORDS, likely_cues
from assertion.rules import RuleSet
from assertion.rules.lexicon import split_lines

SENTENCES = 3  # shown of each kind
CUES = 3  # tried for each kind
STUDIED = 100  # how many mistakes of a kind are searched for likely changes
NEAR = 40  # characters, enough for the word on each side of a cue
WORD = re.compile(r"[^\W\d_]+")


@dataclass
class MistakeGroup:
    """Mentions that have the same wrong label for the same reason."""

    attribute: str
    gold: str
    given: str
    line: int | None
    cue: str  # the words of the cue that gave the label, if any
    places: list[Place]
    patients: int

    @property
    def count(self) -> int:
        return len(self.places)

    @property
    def is_widespread(self) -> bool:
        """Whether enough patients have it for a fix to be more than chance."""
        return self.patients >= LEAST_PATIENTS


class Fix(NamedTuple):
    advice: str
    source: str  # the rule set with the change
    fixed: int
    broken: int
    patients: int  # those with more labels fixed than broken


class Change(NamedTuple):
    advice: str
    entry: tuple[str, ...] = ()  # the arguments of `with_entry`. With none, the rule that made the mistake is taken out


class Mistakes:
    def __init__(self, gold: RuledGold) -> None:
        self.gold, self.rules = gold, gold.rules
        found = defaultdict(list)
        for number, document in enumerate(gold.documents):
            for index, (truth, verdict) in enumerate(zip(document.mentions or (), gold.verdicts[number], strict=True)):
                for attribute, value in sorted(errors_of(truth, verdict)):
                    cue = self._cue((number, index), attribute)
                    words = " ".join(document.text[cue.start : cue.end].lower().split()) if cue else ""
                    line = self.rules.line_of(cue.rule) if cue else None
                    found[attribute, value, verdict.get(attribute) or "", line, words].append((number, index))
        kinds = (MistakeGroup(*key, places, gold.count_patients(places)) for key, places in found.items())
        self.kinds = sorted(kinds, key=lambda kind: -kind.count)

    def _cue(self, place: Place, attribute: str) -> Cue | None:
        return next((cue for cue in self.gold.verdicts[place[0]][place[1]].cues if cue.attribute == attribute), None)

    def explain(self, number: int) -> tuple[Fix | None, list[Place]]:
        """The best fix for one of `kinds`, and a few of its mentions: first those that the fix corrects."""
        if number >= len(self.kinds):
            raise InputError(f"There is no mistake number {number}: these rules make {len(self.kinds)} kinds.")
        kind, best, corrected, gain = self.kinds[number], None, set[Place](), 0
        for change in self._changes(kind) if kind.is_widespread else ():
            with suppress(InputError):  # the phrase is there already, or this algorithm takes no such rule
                effect = self.gold.effect_of(changed := self._changed(kind, change))
                own = set(effect.fixed).intersection(kind.places)  # fixes to other kinds of mistake don't count here
                if effect.is_clear_gain and len(own) - effect.broken > gain:
                    best = Fix(change.advice, changed.source, len(effect.fixed), effect.broken, effect.helped)
                    corrected, gain = own, len(own) - effect.broken
            if gain == kind.count:
                break
        return best, self._from_several_notes(kind.places, corrected)

    def _from_several_notes(self, places: list[Place], first: set[Place]) -> list[Place]:
        """Otherwise one list of findings could fill every example with the same sentence."""
        taken = Counter[int]()

        def rank(place: Place) -> tuple[bool, int]:
            taken[place[0]] += 1
            return place not in first, taken[place[0]]

        return sorted(sorted(places, key=lambda place: place not in first), key=rank)[:SENTENCES]

    def _changed(self, kind: MistakeGroup, change: Change) -> RuleSet:
        if change.entry:
            return with_entry(self.rules, *change.entry)[0]
        lines = enumerate(split_lines(self.rules.source), 1)
        return RuleSet.parse("\n".join(text for line, text in lines if line != kind.line))

    def _changes(self, kind: MistakeGroup) -> Iterator[Change]:
        """The changes to try. The narrowest come first, so that they win a tie."""
        if kind.cue:
            yield from self._limits_on_cue(kind)
        for phrase, _, value, direction in self._likely_cues(kind):
            advice = f"Add the cue “{phrase}”, so that mentions {DIRECTIONS[direction]} are {value}."
            yield Change(advice, ("cue", phrase, value, direction))
        if kind.line:
            rule = split_lines(self.rules.source)[kind.line - 1].strip()
            yield Change(f"Take out line {kind.line}, “{rule[:80]}{'…' * (len(rule) > 80)}”.")

    def _limits_on_cue(self, kind: MistakeGroup) -> Iterator[Change]:
        """The commonest longer phrases that hold the cue, and the commonest word between it and the mention."""
        longer, between = defaultdict(list), defaultdict(list)
        for place in kind.places[:STUDIED]:
            text, mention = self.gold.documents[place[0]].text, self.gold.verdicts[place[0]][place[1]]
            if not (cue := self._cue(place, kind.attribute)):
                continue
            for word in WORD.finditer(text, max(cue.start - NEAR, 0), cue.end + NEAR):
                start, end = word.span()
                beside = " " in (text[end : cue.start], text[cue.end : start])
                if beside and (end <= mention.start or mention.end <= start):
                    longer[text[min(start, cue.start) : max(end, cue.end)].lower()].append(place)
            gap = text[min(cue.end, mention.end) : max(cue.start, mention.start)]
            for stop in WORD.findall(gap.lower()):
                if stop not in FUNCTION_WORDS:
                    between[stop].append(place)
        for phrase in self._commonest(longer, 2):
            yield Change(f"Treat “{phrase}” as a phrase that only looks like a cue.", ("pseudo", phrase))
        for stop in self._commonest(between, 1):
            yield Change(f"End a cue’s reach at “{stop}”.", ("stop", stop))

    def _commonest(self, found: dict[str, list[Place]], most: int) -> list[str]:
        patients = Counter({phrase: self.gold.count_patients(places) for phrase, places in found.items()})
        return [phrase for phrase, count in patients.most_common(most) if count >= LEAST_PATIENTS]

    def _likely_cues(self, kind: MistakeGroup) -> list[tuple[str, str, str, str]]:
        places = kind.places[:STUDIED]
        errors = [(place, (kind.attribute, kind.gold)) for place in places]
        likely = likely_cues(self.gold, errors, sorted({number for number, _ in places}))
        return sorted(likely[:CUES], key=lambda cue: cue[3] != "forward")  # most cues stand before their mention


mistakes_of = lru_cache(2)(Mistakes)  # the page asks about each kind in a request of its own
