"""Whether the case and punctuation of a text allow a term whose words it has."""

import re
from dataclasses import dataclass
from itertools import repeat

from assertion.concepts.folding import blank
from assertion.concepts.terms import Term
from assertion.records import Mention

_WORD = re.compile(r"([^ ]+)")
_SAME_MARKS = str.maketrans("‐‑‒–−’‘ʼ´`", "-----'''''")
_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028]")
_LONGEST_BULLET = 8
_NO_MARKS: frozenset[str] = frozenset()


@dataclass(slots=True)
class Spelling:
    """The letter case and punctuation that a text must have, besides the words, to match a term."""

    code: str | None
    cased_words: list[str] | None
    before: str  # punctuation that opens the term
    marks: frozenset[str]  # punctuation between its words, which the text may leave out
    after: str  # punctuation that closes it, as in "HIV+"
    plain: bool  # any case and punctuation will do


def _cut(text: str) -> tuple[list[str], list[str]]:
    """The words as written, and the gaps before, between and after them."""
    pieces, start = [], 0
    for piece in _WORD.split(blank(text)):
        pieces.append(text[start : (start := start + len(piece))])
    return pieces[1::2], pieces[::2]


def _marks(gap: str) -> str:
    return "".join(gap.translate(_SAME_MARKS).split())


def spelling_of(term: Term) -> Spelling:
    if not term.match_case and term.text.replace(" ", "").isalnum():  # most terms
        return Spelling(term.code, None, "", _NO_MARKS, "", True)
    words, (before, *inner, after) = _cut(term.text)
    cased = words if term.match_case else None
    marks = frozenset(map(_marks, inner))
    return Spelling(term.code, cased, before, marks, after, not (cased or before or after))


def _joins(gap: str, marks: frozenset[str]) -> bool:
    """Whether two words of one term can have this between them."""
    if gap in (" ", "-"):  # most gaps
        return True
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


def fit(text: str, start: int, end: int, spellings: tuple[Spelling, ...]) -> Mention | None:
    """The mention for the first spelling that the text's case and punctuation match, if any does."""
    piece = text[start:end]
    words, gaps = ([piece], []) if piece.isalnum() else _cut(piece)
    if not piece.isprintable() and _spans_list_items(text, start, piece):
        return None
    for spelling in spellings:
        if (
            spelling.cased_words in (None, words)
            and text.endswith(spelling.before, 0, start)
            and text.startswith(spelling.after, end)
            and all(map(_joins, gaps[1:-1], repeat(spelling.marks)))
        ):
            return Mention(start - len(spelling.before), end + len(spelling.after), code=spelling.code)
    return None
