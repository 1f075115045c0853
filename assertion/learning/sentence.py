"""A sentence, read once for all the mentions in it."""

import re
import tomllib
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import accumulate
from pathlib import Path

from assertion.learning.tense import MODALS, PAST, PRESENT, clause_tenses, tenses

TOKEN = re.compile(r"([^\W_]+|\S)")
_LISTS = tomllib.loads((Path(__file__).parent / "triggers.toml").read_text(encoding="utf-8"))
STOPWORDS = frozenset(_LISTS["stopwords"].split())
TRIGGER_KINDS = tuple(_LISTS["triggers"])
_NO_SCORES: tuple[float, ...] = (0.0,) * len(TRIGGER_KINDS)


@cache
def _triggers() -> dict[str, list[tuple[list[str], str]]]:
    """By first token: each trigger's tokens and kind, the longest first. A space may be written as a hyphen."""
    phrases = [
        (TOKEN.findall(spelling), kind)
        for kind, listed in _LISTS["triggers"].items()
        for phrase in listed.split(",")
        for spelling in dict.fromkeys([phrase, "-".join(phrase.split())])
    ]
    by_first: dict[str, list[tuple[list[str], str]]] = {}
    for tokens, kind in sorted(phrases, key=lambda phrase: -len(phrase[0])):
        by_first.setdefault(tokens[0], []).append((tokens, kind))
    return by_first


def tokenize(text: str, start: int, end: int) -> tuple[list[str], list[int]]:
    """The words and marks between two offsets, in lower case, and the offset at which each ends."""
    pieces = TOKEN.split(text[start:end])
    return list(map(str.lower, pieces[1::2])), list(accumulate(map(len, pieces), initial=start))[2::2]


def token_range(ends: list[int], start: int, end: int) -> tuple[int, int]:
    """The tokens that a span touches."""
    return bisect_right(ends, start), min(bisect_left(ends, end) + 1, len(ends))


class Sentence:
    """Tokens, triggers and tenses."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.tokens, self.ends = tokenize(text, start, end)
        tokens = self.tokens

        self.trigger_counts = dict.fromkeys(TRIGGER_KINDS, 0)
        self.after_historical: set[int] = set()  # the tokens that directly follow a historical trigger
        triggers = _triggers()
        free = 0
        for index in [index for index, token in enumerate(tokens) if token in triggers]:
            for phrase, kind in triggers[tokens[index]] if index >= free else ():
                if tokens[index : index + len(phrase)] == phrase:
                    free = index + len(phrase)
                    self.trigger_counts[kind] += 1
                    if kind == "historical":
                        self.after_historical.add(free)
                    break
        self.trigger_scores = _NO_SCORES
        if free:
            # The paper's equation 1: triggers / (words - stop words).
            others = sum(map(str.isalnum, tokens)) - sum(map(STOPWORDS.__contains__, tokens))
            self.trigger_scores = tuple([count / (others or 1) for count in self.trigger_counts.values()])

        word_tenses = tenses(tokens)
        self.has_past, self.has_present = PAST in word_tenses, PRESENT in word_tenses
        self.has_modal = not MODALS.isdisjoint(tokens)
        self._clause_starts, self._clause_tenses = clause_tenses(tokens, word_tenses)
        self.changes_tense = PAST in self._clause_tenses and PRESENT in self._clause_tenses

    def tense_at(self, token: int) -> int:
        """The tense of the clause that holds a token."""
        return self._clause_tenses[bisect_right(self._clause_starts, token) - 1]
