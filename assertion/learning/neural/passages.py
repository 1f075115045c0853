"""What the encoder reads: each sentence that has a mention, after its heading and a little of what came before.

A passage's words depend on the note alone, and not on which mentions were given.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tokenizers import Tokenizer

from assertion.records import Span
from assertion.rules import RuleSet
from assertion.text import Section
from assertion.text.line_breaks import restore_line_breaks
from assertion.text.splitting import boundaries

# Lengths, in characters.
_LONGEST_PIECE = 400  # a longer sentence is read in pieces
_OVERHANG = 60  # how far a piece is read into the next
_PREVIOUS = 90  # of the sentence before
_LEAD_IN = 50  # of the words that introduce a list
_LEAD_IN_REACH = 400  # how far back those words are looked for

_EDGES = " ,\t\r\n"  # some exports put commas where the line breaks were
_COLON = re.compile(r":(?!\d)")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_BEFORE_LEAD_IN = re.compile(r".*(?:[\n:]|[.;][\s,])", re.DOTALL)


class Passage(NamedTuple):
    context: str
    sentence: str
    mentions: list[int]  # their places in the list of spans that was given
    spans: list[Span]  # in `sentence`


class Tokens(NamedTuple):
    ids: list[int]
    parts: list[int]  # 0 for the context and 1 for the sentence
    spans: list[Span]  # each mention's tokens


def passages(text: str, spans: Sequence[Span], rules: RuleSet) -> Iterator[Passage]:
    """The passages that hold these spans. A span belongs to the sentence in which it starts."""
    text = text.encode(errors="replace").decode()  # the tokenizer refuses a lone surrogate
    text = restore_line_breaks(text)
    cuts = boundaries(text)
    pieces = [piece for start, end in pairwise(cuts) for piece in _pieces(text, start, end)]
    members: dict[int, list[int]] = {}
    for index, (start, _) in enumerate(spans):
        members.setdefault(bisect_right(pieces, (start, len(text) + 1)) - 1, []).append(index)
    sections = rules.sections(text)
    for piece, indices in members.items():
        start, end = pieces[piece]
        number = bisect_right(cuts, start) - 1
        last = bisect_right(sections, spans[indices[0]][0], key=lambda section: section.start) - 1
        section = sections[last] if last >= 0 and start < sections[last].end else None
        context = _context(text, section, cuts[max(number - 1, 0)], cuts[number], start)
        sentence = text[start : min(end + _OVERHANG, cuts[number + 1])].rstrip(_EDGES)
        start += len(sentence) - len(sentence := sentence.lstrip(_EDGES))
        yield Passage(context, sentence, indices, [(spans[i][0] - start, spans[i][1] - start) for i in indices])


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST_PIECE + _OVERHANG:
        cut = text.rfind(" ", start + _LONGEST_PIECE // 2, start + _LONGEST_PIECE) + 1 or start + _LONGEST_PIECE
        yield start, cut
        start = cut
    yield start, end


def _context(text: str, section: Section | None, previous: int, sentence: int, piece: int) -> str:
    """The heading, the words that introduce a list or subsection, and the start of the sentence before."""
    parts = []
    floor = 0
    if section and section.start < sentence:
        parts.append(f"{section.heading}:")
        floor = section.start + len(section.heading) + 1
    if piece > sentence:
        parts += [_opening(text, max(sentence, floor), piece), "…", text[piece - _PREVIOUS : piece]]
    elif floor < sentence and not (section and section.start >= sentence):
        previous = max(previous, floor)
        if not _COLON.search(text, previous, sentence):
            parts.append(_lead_in(text, max(floor, sentence - _LEAD_IN_REACH), previous))
        parts.append(_opening(text, previous, sentence))
    return " ".join(" ".join(parts).split())


def _opening(text: str, start: int, end: int) -> str:
    words = text[start : min(end, start + _PREVIOUS)]
    return (words.rpartition(" ")[0] if end - start > _PREVIOUS else words).lstrip(_EDGES + ":").rstrip(_EDGES)


def _lead_in(text: str, start: int, end: int) -> str:
    """The words before the last colon in the paragraph, such as "Return if you have:" or "Neurological:"."""
    colon = max((match.end() for match in _COLON.finditer(text, start, end)), default=0)
    if not colon or _BLANK_LINE.search(text, colon + 2, end + 1):
        return ""
    start = max(start, colon - _LEAD_IN)
    before = _BEFORE_LEAD_IN.match(text, start, colon - 1)
    return text[before.end() if before else start : colon].lstrip(_EDGES)


def tokenize(passage: Passage, tokenizer: Tokenizer) -> Tokens:
    """A mention with no tokens, because it is white space or was cut off, gets the passage's first token."""
    encoding = tokenizer.encode(passage.context, " ".join(["", passage.sentence]))
    places = [place for place, part in enumerate(encoding.sequence_ids) if part == 1]
    offsets = encoding.offsets
    starts, ends = [offsets[place][0] - 1 for place in places], [offsets[place][1] - 1 for place in places]
    spans = []
    for start, end in passage.spans:
        first, last = bisect_right(ends, start), bisect_right(starts, end - 1) - 1
        spans.append((places[first], places[last] + 1) if first <= last else (0, 1))
    return Tokens(encoding.ids, encoding.type_ids, spans)
