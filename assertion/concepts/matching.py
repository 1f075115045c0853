"""Longest-match finding over a trie of words.

Splitting the text and spotting the words that start a term both run in C, so Python sees few of the words.
"""

import re
from itertools import compress, count
from typing import Any, NamedTuple

from assertion.concepts.folding import blank, simplify, words_of
from assertion.concepts.terms import Packed, Term, unpack
from assertion.records import Mention

# Maps the next word to its node, and _END to the spellings that end here. No word is empty, so the two never meet.
_Node = dict[str, Any]
_END = ""

_WORD = re.compile(r"[^ ]+")
_SAME_MARKS = str.maketrans("‐‑‒–−’‘ʼ´`", "-----'''''")
_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028]")
_LONGEST_BULLET = 8
_NO_MARKS: frozenset[str] = frozenset()


class _Spelling(NamedTuple):
    """What a term asks of the text beyond its words."""

    code: str | None
    cased_words: list[str] | None
    before: str  # punctuation that opens the term
    marks: frozenset[str]  # punctuation between its words, which the text may leave out
    after: str  # punctuation that closes it, as in "HIV+"
    plain: bool  # it asks for nothing


def _cut(text: str) -> tuple[list[str], list[str]]:
    """The words as written, and the gaps before, between and after them."""
    edges = [0, *(edge for word in _WORD.finditer(blank(text)) for edge in word.span()), len(text)]
    pieces = [text[edges[i] : edges[i + 1]] for i in range(len(edges) - 1)]
    return pieces[1::2], pieces[::2]


def _marks(gap: str) -> str:
    return "".join(gap.translate(_SAME_MARKS).split())


def _spelling(term: Term) -> _Spelling:
    if not term.match_case and term.text.replace(" ", "").isalnum():  # most terms
        return _Spelling(term.code, None, "", _NO_MARKS, "", True)
    words, (before, *inner, after) = _cut(term.text)
    cased = words if term.match_case else None
    marks = frozenset(map(_marks, inner))
    return _Spelling(term.code, cased, before, marks, after, not (cased or before or after))


def _joins(gap: str, marks: frozenset[str]) -> bool:
    """Whether two words of one term can have this between them."""
    lines = _BREAK.split(gap)
    if len(lines) > 2 or "\u2029" in gap or (len(lines) == 2 and lines[1].strip()):
        return False  # a new paragraph, or a bullet
    mark = _marks(gap)
    return not mark or mark in marks or (mark in "-'" and not gap[0].isspace() and " " not in gap)


def _spans_list_items(text: str, start: int, piece: str) -> bool:
    """Whether the words fill one line and go on with a capital in the next, as "Cough" above "Headache" does."""
    lines = _BREAK.split(piece)
    if len(lines) < 2 or not lines[1].lstrip()[:1].isupper():
        return False
    lead = _BREAK.split(text[max(0, start - _LONGEST_BULLET) : start])[-1]
    return not any(map(str.isalpha, lead))


def _fit(text: str, start: int, end: int, spellings: list[_Spelling]) -> Mention | None:
    """The mention for the first spelling that the text's case and punctuation allow."""
    piece = text[start:end]
    words, gaps = ([piece], []) if piece.isalnum() else _cut(piece)
    if gaps and _spans_list_items(text, start, piece):
        return None
    for code, cased_words, before, marks, after, _ in spellings:
        if (
            cased_words in (None, words)
            and text.endswith(before, 0, start)
            and text.startswith(after, end)
            and all(_joins(gap, marks) for gap in gaps[1:-1])
        ):
            return Mention(start - len(before), end + len(after), code=code)
    return None


class Matcher:
    """Finds packed terms. Each first word's trie is built when a text first holds that word."""

    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._tries: dict[str, _Node] = {}

    def _grow(self, first: str) -> _Node:
        root: _Node = {}
        # The most demanding spelling is tried first, so that "HIV+" wins over "HIV".
        for term in sorted(unpack(self._packed[first]), key=lambda term: (not term.match_case, -len(term.text))):
            node = root
            for word in words_of(term.text)[1:]:
                node = node.setdefault(word, {})
            node.setdefault(_END, []).append(_spelling(term))
        self._tries[first] = root  # only once whole, since other threads may be reading
        return root

    def find(self, text: str) -> list[Mention]:
        blanked = blank(text)
        # Splitting at every space leaves an empty word for each extra separator, so lengths add up to offsets.
        written = blanked.split(" ")
        words = written if blanked.isascii() else simplify(blanked).split(" ")
        total, tries = len(words), self._tries
        found: list[Mention] = []
        free = 0  # the first word that is in no mention
        known, start = 0, 0  # a word, and its offset

        for first in compress(count(), map(self._packed.__contains__, words)):
            if first < free:
                continue
            node: _Node | None = tries.get(words[first]) or self._grow(words[first])
            ends = []
            last = first
            while node is not None:
                if _END in node:
                    ends.append((last, node[_END]))
                last += 1
                while last < total and not words[last]:
                    last += 1
                node = node.get(words[last]) if last < total else None
            if not ends:
                continue

            start += len("".join(written[known:first])) + first - known
            known = first
            for last, spellings in reversed(ends):
                phrase = written[first] if last == first else " ".join(written[first : last + 1])
                end = start + len(phrase)
                if spellings[0].plain and (last == first or text[start:end].lower() == phrase):
                    found.append(Mention(start, end, None, None, None, spellings[0].code))
                elif (mention := _fit(text, start, end, spellings)) and (not found or found[-1].end <= mention.start):
                    found.append(mention)
                else:
                    continue
                free = last + 1
                break
        return found
