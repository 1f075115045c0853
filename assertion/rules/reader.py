"""From a sentence as it is written to the scopes of its cues."""

import re
from bisect import bisect_left, bisect_right

from assertion.rules.grammar import Grammar
from assertion.rules.phrases import Phrases
from assertion.rules.scanner import Hit, Scanner
from assertion.rules.scope import Scope, Scoper
from assertion.text.tokens import fold

_SPACES = re.compile(r"\s\s+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ASIDE = re.compile(r"\([^()]{2,300}\)")
_LONGEST_ITEM = 60


class SentenceReader:
    """Finds the scopes in a sentence. With `asides`, words in brackets are read apart from the rest of it."""

    def __init__(self, phrases: Phrases, grammar: Grammar, *, asides: bool) -> None:
        self._hits = Scanner(phrases, phrases.cue_keys()).hits
        self._scopes = Scoper(phrases, grammar).scopes
        self._item_breaks = grammar.item_breaks
        self._asides = asides

    def scopes(self, written: str) -> list[Scope]:
        sentence = written.strip()
        length = len(sentence)
        if "  " in sentence or not sentence.isprintable():
            sentence = " ".join(sentence.split())
            if not sentence.isascii():  # a lone surrogate has no UTF-8 form for the scanner to search
                sentence = _SURROGATE.sub("\ufffd", sentence)
        folded = fold(sentence)
        hits = self._hits(sentence, folded)
        if not hits:
            return []
        cues = masks = 0
        denies = False
        for _, _, effect in hits:
            masks |= effect.masks
            cues |= effect.cue_bits
            denies |= effect.denies
        if not cues:
            return []
        if masks & cues:
            folded = _without_pseudo_cues(folded, hits, cues)
        if self._asides and "(" in sentence:
            found = self._with_asides(sentence, folded, hits, denies)
        else:
            found = self._scopes(sentence, folded, hits, 0, len(sentence), denies)
        return found if len(sentence) == length and written[0] == sentence[0] else _as_written(found, written)

    def _with_asides(self, sentence: str, folded: bytes, hits: list[Hit], denies: bool) -> list[Scope]:
        starts = [start for start, _, _ in hits]
        found: list[Scope] = []
        outside: list[Hit] = []
        outer = bytearray(folded)
        done = 0
        for aside in _ASIDE.finditer(sentence):
            low, high = aside.span()
            outer[low:high] = b" " * (high - low)
            first, last = bisect_left(starts, low + 1), bisect_left(starts, high - 1)
            outside += hits[done:first]
            done = last
            for rule, start, end, limit in self._scopes(sentence, folded, hits[first:last], low, high, denies):
                # "Stroke (2015)" and "rash (now resolved)" are about the words before the bracket.
                if limit == low and rule.direction == "backward" and len(sentence[low:start].split()) <= 2:
                    floor = max(low - _LONGEST_ITEM, 0)
                    limit = max(floor, *(sentence.rfind(mark, floor, low) + 1 for mark in self._item_breaks))
                found.append((rule, start, end, limit))
        if outside := outside + hits[done:]:
            blanked = _ASIDE.sub(lambda aside: f"({'_' * (len(aside[0]) - 2)})", sentence)
            found += self._scopes(blanked, bytes(outer), outside, 0, len(sentence), denies)
        return found


def _without_pseudo_cues(folded: bytes, hits: list[Hit], cues: int) -> bytes:
    """Blank out the pseudo-cues, so that the "but" in "including but not limited to" ends no scope."""
    hidden = bytearray(folded)
    for start, end, effect in hits:
        if effect.masks & cues and not effect.rules:
            hidden[start:end] = b"_" * (end - start)
    return bytes(hidden)


def _as_written(found: list[Scope], written: str) -> list[Scope]:
    """Move offsets in the trimmed, single-spaced sentence to their places in the sentence as written."""
    shift = len(written) - len(written.lstrip())
    places, shifts = [0], [shift]
    for run in _SPACES.finditer(written, shift):
        start, end = run.span()
        places.append(start - shift + 1)
        shift += end - start - 1
        shifts.append(shift)
    return [
        (
            rule,
            start + shifts[bisect_right(places, start) - 1],
            end + shifts[bisect_right(places, end) - 1],
            limit + shifts[bisect_right(places, limit) - 1],
        )
        for rule, start, end, limit in found
    ]
