"""Finding a lexicon's phrases in a sentence, in one pass of compiled code."""

import re
from collections.abc import Iterable
from operator import itemgetter

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from assertion.records import Span
from assertion.rules.contexts import Choice
from assertion.rules.effects import Effect, Effects
from assertion.rules.lexicon import Entry
from assertion.rules.phrases import Phrases
from assertion.text.tokens import fold

Hit = tuple[int, int, Effect]

_SPACES = re.compile(r"\s\s+|^\s")
_START_THEN_LONGEST = itemgetter(1, 0)


class Scanner:
    """Of the phrases whose contexts fit, the one that starts first wins an overlap, and then the longest."""

    def __init__(self, entries: Iterable[Entry], effects: Effects) -> None:
        self._phrases = phrases = Phrases(entries, effects)
        words = sorted((key for key in phrases.keys if isinstance(key, bytes)), key=len, reverse=True)
        signs = sorted((key for key in phrases.keys if isinstance(key, str)), key=len, reverse=True)
        layout = Implementation.ContiguousNFA  # a DFA scans little faster, and takes far longer to build
        self._find_words = BytesAhoCorasick(words, implementation=layout).find_matches_as_indexes
        self._find_signs = AhoCorasick(signs, implementation=layout).find_matches_as_indexes
        self._first_sign = len(words)
        self._keys: list[bytes | str] = [*words, *signs]
        # Where a key ends with a space, its phrase ends one character sooner.
        self._overhang = [int(key[-1] == 32) for key in self._keys]
        self._effects = [None if key in phrases.conditions else phrases.bare[key] for key in self._keys]
        self._may_cue = [key in phrases.cues for key in self._keys]
        self._choices: dict[int, Choice] = {}

    def _choice(self, index: int) -> Choice:
        """Made when first needed, as most phrases are never met and the lexicon must load quickly."""
        key = self._keys[index]
        choice = self._choices[index] = Choice(self._phrases.bare.get(key), self._phrases.conditions[key])
        return choice

    def spans(self, sentence: str) -> list[Span]:
        """Where the phrases of words are, overlapping or not, in a sentence that has no runs of white space."""
        return [(start, end - self._overhang[index]) for index, start, end in self._find_words(fold(sentence), True)]

    def scan(self, sentence: str) -> list[Hit]:
        """The phrases in order, with their effects; or nothing, if none of them is a cue."""
        tight = sentence.rstrip()
        loose = "  " in tight or not tight.isprintable()
        if loose:
            tight = " ".join(tight.split())
        folded = fold(tight)
        matches = self._find_words(folded, True)
        if signs := self._find_signs(tight, True):
            matches += [(self._first_sign + index, start, end) for index, start, end in signs]
        may_cue = self._may_cue
        for match in matches:
            if may_cue[match[0]]:
                break
        else:
            return []
        matches.sort(key=_START_THEN_LONGEST)
        hits = []
        effects, overhang = self._effects, self._overhang
        taken = 0
        for index, start, end in matches:
            if start >= taken:
                end -= overhang[index]
                effect = effects[index]
                if effect is None:
                    effect = (self._choices.get(index) or self._choice(index)).effect(tight, folded, start, end)
                if effect is not None:
                    hits.append((start, end, effect))
                    taken = end
        return _loosen(hits, sentence) if loose else hits


def _loosen(hits: list[Hit], sentence: str) -> list[Hit]:
    """Move offsets in the single-spaced sentence to their places in the sentence as written."""
    moved = []
    runs = _SPACES.finditer(sentence)
    run = next(runs, None)
    shift = 0
    for start, end, effect in hits:
        first = None
        while run and run.start() < end + shift:
            if first is None and run.start() > start + shift:
                first = start + shift
            shift += run.end() - run.start() - (run.start() > 0)
            run = next(runs, None)
        moved.append((start + shift if first is None else first, end + shift, effect))
    return moved
