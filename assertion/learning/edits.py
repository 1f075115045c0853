"""What an edit to a rule set does to the gold. Only the notes that it can affect are labelled again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from ahocorasick_rs import BytesAhoCorasick

from assertion.learning.gold import verdicts
from assertion.records import Document, Mention
from assertion.rules import RuleSet
from assertion.text.tokens import fold

LEAST_PATIENTS = 3  # changes that helped fewer did more harm than good on other notes: see tests/benchmarks/fixes.py
_PHRASE_ROLES = ("cue", "pseudo", "stop")  # lines that do nothing where none of their phrases is found
_TERM_ROLES = ("add terms", "remove terms")  # lines that change no label

Place = tuple[int, int]  # a document's index, and a mention's in it


class Effect(NamedTuple):
    fixed: list[Place]  # once for each label
    broken: int
    helped: int  # patients with more labels fixed than broken
    harmed: int

    @property
    def gain(self) -> int:
        return len(self.fixed) - self.broken

    @property
    def is_clear_gain(self) -> bool:
        """A sign test over patients, which LEAST_PATIENTS who are helped just pass if none is harmed."""
        lead = self.helped - self.harmed
        return self.gain > 0 and lead > 0 and lead**2 >= LEAST_PATIENTS * (self.helped + self.harmed)


class RuledGold:
    """Gold documents, with a rule set's `verdicts` on their mentions."""

    def __init__(self, documents: Sequence[Document], rules: RuleSet, group_by: str = "patient") -> None:
        self.documents, self.rules = documents, rules
        self.patients = [document.group(group_by) for document in documents]
        self.verdicts = [verdicts(document, rules) for document in documents]
        self._letters = [_letters(document.text) for document in documents]

    def under(self, changed: RuleSet) -> Self:
        """The same gold with other rules."""
        other = copy(self)
        other.rules, other.verdicts = changed, list(self.verdicts)
        for number in self._affected(changed):
            other.verdicts[number] = verdicts(self.documents[number], changed)
        return other

    def effect_of(self, changed: RuleSet) -> Effect:
        fixed: list[Place] = []
        broken, gains = 0, Counter[str]()
        for number in self._affected(changed):
            document = self.documents[number]
            labels = zip(document.mentions or (), self.verdicts[number], verdicts(document, changed), strict=True)
            for index, (gold, old, new) in enumerate(labels):
                if old != new:
                    before, after = errors_of(gold, old), errors_of(gold, new)
                    fixed += [(number, index)] * len(before - after)
                    broken += len(after - before)
                    gains[self.patients[number]] += len(before) - len(after)
        return Effect(fixed, broken, helped=len(+gains), harmed=len(-gains))

    def count_patients(self, places: Iterable[Place]) -> int:
        return len({self.patients[number] for number, _ in places})

    def _affected(self, changed: RuleSet) -> Sequence[int]:
        """The indices of all the documents that may be labelled differently, and perhaps of some others."""
        phrases = _changed_phrases(self.rules, changed)
        if phrases is None or b"" in phrases:  # a phrase of signs alone, such as "?", has no letters to look for
            return range(len(self.documents))
        find = BytesAhoCorasick(phrases).find_matches_as_indexes
        return [number for number, letters in enumerate(self._letters) if find(letters)]


def errors_of(gold: Mention, verdict: Mention) -> set[tuple[str, str]]:
    """The gold's labels that the verdict contradicts."""
    return {(name, value) for name, value in gold.labels().items() if verdict.get(name) not in (None, value)}


def _letters(text: str) -> bytes:
    """Without spaces, punctuation or letter case, so that a phrase is found wherever any engine would find it."""
    return fold(text).lower().replace(b" ", b"")


def _changed_phrases(before: RuleSet, after: RuleSet) -> set[bytes] | None:
    """The letters of the phrases on the lines that differ. None if a change, such as a heading, can affect any note."""
    if _settings(before) != _settings(after):
        return None
    old, new = (
        [(e.group, tuple(e.phrases), e.before, e.after, e.rule) for e in each.entries] for each in (before, after)
    )
    phrases: set[bytes] = set()
    # An earlier line overrides a later one, so a line that has moved is a change too.
    for tag, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes():
        for group, written, *_ in old[first:last] + new[start:end] if tag != "equal" else ():
            if group.role in _PHRASE_ROLES:
                phrases.update(map(_letters, written))
            elif group.role not in _TERM_ROLES:
                return None
    return phrases


def _settings(rules: RuleSet) -> object:
    families = {(group.name, group.values) for _, group in rules.groups if group.role == "cue" and group.name}
    return rules.algorithm, rules.format, rules.attributes, families
