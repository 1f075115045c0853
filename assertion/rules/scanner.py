"""Finding a lexicon's phrases in a sentence, in compiled code.

A sentence is first searched for cues alone, which most lack. The words that stop a scope are far commoner, so they
are sought only beside a cue, and only those that concern it.
"""

from collections.abc import Iterable
from operator import itemgetter

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from assertion.records import Span
from assertion.rules.effects import Effect
from assertion.rules.neighbours import Choice
from assertion.rules.phrases import Key, Phrases

Hit = tuple[int, int, Effect]

_LAYOUT = Implementation.ContiguousNFA  # a DFA scans little faster, and takes far longer to build
_START_THEN_LONGEST = itemgetter(1, 0)
_FEW_MARKS = 6
_END = itemgetter(2)


class Scanner:
    """Finds some of a lexicon's phrases. Its methods take a sentence with no runs of white space, and its fold."""

    def __init__(self, phrases: Phrases, wanted: Iterable[Key]) -> None:
        longest_first = sorted(wanted, key=len, reverse=True)
        words = [key for key in longest_first if isinstance(key, bytes)]
        signs = [key for key in longest_first if isinstance(key, str)]
        self._find_words = BytesAhoCorasick(words, implementation=_LAYOUT).find_matches_as_indexes
        self._find_signs = AhoCorasick(signs, implementation=_LAYOUT).find_matches_as_indexes
        # Most sentences have no sign such as "?", which `in` shows faster than a search does. With many signs it is
        # slower, so the only mark is then "", which every sentence contains.
        marks = {sign[0] for sign in signs}
        self._marks = tuple(marks) if len(marks) <= _FEW_MARKS else ("",)
        self._first_sign = len(words)
        keys: list[Key] = [*words, *signs]
        # Where a key ends with a space, its phrase ends one character sooner.
        self._overhang = [int(key[-1] == 32) for key in keys]
        self._effects = [phrases.effects[key] for key in keys]

    def spans(self, folded: bytes) -> list[Span]:
        """Where the phrases of words are, overlapping or not, and whatever their contexts."""
        return [(start, end - self._overhang[index]) for index, start, end in self._find_words(folded, True)]

    def hits(self, sentence: str, folded: bytes) -> list[Hit]:
        """The phrases whose contexts fit, in order. Of two that overlap, the first wins, and then the longer."""
        matches = self._find_words(folded, True)
        for mark in self._marks:
            if mark in sentence:
                matches += self._signs(sentence)
                break
        if not matches:
            return []
        if len(matches) > 1:
            matches.sort(key=_START_THEN_LONGEST)
        hits = []
        taken = 0
        for index, start, end in matches:
            if start >= taken:
                end -= self._overhang[index]
                effect: Effect | Choice | None = self._effects[index]
                if isinstance(effect, Choice):
                    effect = effect.effect(sentence, folded, start, end)
                if effect:
                    hits.append((start, end, effect))
                    taken = end
        return hits

    def candidates(self, sentence: str, folded: bytes, low: int, high: int) -> list[tuple[int, int, int]]:
        """The phrases between two offsets, in order of their ends and counted from `low`, for `hit` to check."""
        matches = self._find_words(folded[low : high + 1], True)
        stretch = sentence[low:high]
        for mark in self._marks:
            if mark in stretch:
                return sorted(matches + self._signs(stretch), key=_END)
        return matches

    def _signs(self, text: str) -> list[tuple[int, int, int]]:
        return [(self._first_sign + index, start, end) for index, start, end in self._find_signs(text, True)]

    def hit(self, sentence: str, folded: bytes, low: int, candidate: tuple[int, int, int]) -> Hit | None:
        """The candidate's place and effect, if its context fits."""
        index, start, end = candidate
        start += low
        end += low - self._overhang[index]
        effect: Effect | Choice | None = self._effects[index]
        if isinstance(effect, Choice):
            effect = effect.effect(sentence, folded, start, end)
        return (start, end, effect) if effect else None
