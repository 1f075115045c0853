"""A rule set's mistakes on the development part, sorted into kinds, and for each kind the change that helps most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from annotator.workbench.comparing import DevelopmentGold, Place, RuleComparison
from annotator.workbench.editing import DIRECTIONS, with_entry
from assertion import Cue, Document, InputError, Mention
from assertion.learning import proposals
from assertion.learning.gold import verdicts
from assertion.rules import RuleSet
from assertion.rules.lexicon import split_lines

SENTENCES = 3  # shown of each kind
CUES = 3  # tried for each kind
STUDIED = 100  # mistakes of a kind, in which likely changes are looked for
NEAR = 40  # characters, enough for the word on each side of a cue
WORD = re.compile(r"[^\W\d_]+")


@dataclass
class MistakeGroup:
    """Mentions that have the same wrong label for the same reason."""

    attribute: str
    gold: str
    given: str
    line: int | None
    cue: str  # its words, where one gave the label
    places: list[proposals.Place]

    @property
    def count(self) -> int:
        return len(self.places)

    @property
    def least_notes(self) -> int:
        """In how many a fix must help. Words that help in one note, of many with this mistake, are a coincidence."""
        return min(len({number for number, _ in self.places}) // 4 + 1, 2)


class Fix(NamedTuple):
    advice: str
    source: str  # the rule set with the change
    fixed: int
    broken: int


class Change(NamedTuple):
    advice: str
    words: str  # a note without all of these is not affected
    entry: tuple[str, ...] = ()  # for `with_entry`. Without it, the kind's line is taken out


class Mistakes:
    def __init__(self, ready: DevelopmentGold, rules: RuleSet) -> None:
        self.rules = rules
        self.documents = [Document(note.name, note.text, mentions=note.mentions) for note in ready.notes]
        self.lowered = [note.text.lower() for note in ready.notes]
        self.ruled = [verdicts(document, rules) for document in self.documents]
        position = {item.key: index for index, (_, item) in enumerate(ready.items)}
        self.places = [
            [Place(position[item.key], *mention.span) for item in note.items for mention in item.mentions]
            for note in ready.notes
        ]
        found = defaultdict(list)
        for number, document in enumerate(self.documents):
            for index, (gold, verdict) in enumerate(zip(document.mentions or (), self.ruled[number], strict=True)):
                for attribute, value in sorted(proposals.errors_of(gold, verdict)):
                    cue = self._cue((number, index), attribute)
                    words = " ".join(document.text[cue.start : cue.end].lower().split()) if cue else ""
                    line = rules.line_of(cue.rule) if cue else None
                    found[attribute, value, verdict.get(attribute) or "", line, words].append((number, index))
        self.kinds = sorted((MistakeGroup(*key, places) for key, places in found.items()), key=lambda kind: -kind.count)

    def _cue(self, place: proposals.Place, attribute: str) -> Cue | None:
        return next((cue for cue in self.ruled[place[0]][place[1]].cues if cue.attribute == attribute), None)

    def explain(self, number: int) -> tuple[Fix | None, list[Place]]:
        """The best fix for one of `kinds`, and a few of its mentions: first those that the fix mends."""
        if number >= len(self.kinds):
            raise InputError(f"There is no mistake number {number}: these rules make {len(self.kinds)} kinds.")
        kind, best, mended, gain = self.kinds[number], None, set[proposals.Place](), 0
        for change in self._changes(kind):
            with suppress(InputError):  # the phrase is there already, or this algorithm takes no such rule
                changed, words = self._changed(kind, change), change.words.split()
                touched = (n for n, text in enumerate(self.lowered) if all(word in text for word in words))
                fixed, broken = proposals.effect_of(changed, self.documents, self.ruled, touched)
                ours = set(fixed).intersection(kind.places)  # what mends other kinds is theirs to propose
                if len(ours) - broken > gain and len({number for number, _ in ours}) >= kind.least_notes:
                    best, mended = Fix(change.advice, changed.source, len(fixed), broken), ours
                    gain = len(ours) - broken
            if gain == kind.count:
                break
        shown = sorted(kind.places, key=lambda place: place not in mended)[:SENTENCES]
        return best, [self.places[document][index] for document, index in shown]

    def _changed(self, kind: MistakeGroup, change: Change) -> RuleSet:
        if change.entry:
            return with_entry(self.rules, *change.entry)[0]
        lines = enumerate(split_lines(self.rules.source), 1)
        return RuleSet.parse("\n".join(text for line, text in lines if line != kind.line))

    def _changes(self, kind: MistakeGroup) -> Iterator[Change]:
        """The narrowest come first, and so win a tie."""
        if kind.cue:
            yield from self._restraints(kind)
        for phrase, _, value, direction in self._likely_cues(kind):
            advice = f"Add the cue “{phrase}”, so that mentions {DIRECTIONS[direction]} are {value}."
            yield Change(advice, phrase, ("cue", phrase, value, direction))
        if kind.line:
            rule = split_lines(self.rules.source)[kind.line - 1].strip()
            yield Change(f"Take out line {kind.line}, “{rule[:80]}{'…' * (len(rule) > 80)}”.", "")

    def _restraints(self, kind: MistakeGroup) -> Iterator[Change]:
        """The commonest longer phrases that hold the cue, and the commonest word between it and the mention."""
        longer, between = Counter[str](), Counter[str]()
        for number, index in kind.places[:STUDIED]:
            text, mention = self.documents[number].text, self.ruled[number][index]
            if not (cue := self._cue((number, index), kind.attribute)):
                continue
            for word in WORD.finditer(text, max(cue.start - NEAR, 0), cue.end + NEAR):
                start, end = word.span()
                beside = " " in (text[end : cue.start], text[cue.end : start])
                if beside and (end <= mention.start or mention.end <= start):
                    longer[text[min(start, cue.start) : max(end, cue.end)].lower()] += 1
            gap = text[min(cue.end, mention.end) : max(cue.start, mention.start)]
            between.update(dict.fromkeys(WORD.findall(gap.lower()), 1))
        for phrase, _ in longer.most_common(2):
            yield Change(f"Treat “{phrase}” as a phrase that only looks like a cue.", phrase, ("pseudo", phrase))
        for stop, _ in between.most_common(1):
            yield Change(f"End a cue’s reach at “{stop}”.", stop, ("stop", stop))

    def _likely_cues(self, kind: MistakeGroup) -> list[tuple[str, str, str, str]]:
        """Found as if the rules made no mistakes but these."""
        numbers = sorted({number for number, _ in kind.places[:STUDIED]})
        ruled: dict[int, list[Mention]] = {n: list(self.documents[n].mentions or ()) for n in numbers}
        for number, index in kind.places[:STUDIED]:
            gold = ruled[number][index]
            ruled[number][index] = Mention.labelled(*gold.span, gold.labels() | {kind.attribute: kind.given})
        likely = proposals.likely_cues([self.documents[n] for n in numbers], list(ruled.values()), kind.least_notes)
        return sorted(likely[:CUES], key=lambda cue: cue[3] != "forward")  # most cues stand before their mention


_mistakes = lru_cache(2)(Mistakes)  # each kind on the page is asked about in turn


def mistakes_of(comparison: RuleComparison) -> Mistakes:
    """Those of the edited rules."""
    return _mistakes(comparison.ready, comparison.sides[1])
