"""Headings, and how far the section under each one runs."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from assertion.text.splitting import BULLET
from assertion.text.tokens import fold

UNKNOWN = "other"  # the kind of a section whose heading is in no lexicon
_LONGEST_LABEL = 80  # with its indent and ornaments


class Section(NamedTuple):
    """A part of a note. It starts where its heading does."""

    kind: str
    heading: str
    start: int
    end: int


# What ends a label: a colon, a semicolon, a dash with a space beside it, or the end of a line that has no full stop.
_LABEL_END = re.compile(r"[-–—;:\n](?:(?<=[:;])|(?<=[^.\n]\n)|(?<!\n)(?:(?=\s)|(?<= .)))")
_ENDS_LABEL = re.compile(rf"[) *=\t\r]{{0,8}}+(?:{_LABEL_END.pattern})")
# The words before a colon, read backwards from it, which is far quicker than trying every word as their start.
_BEFORE_COLON = re.compile(r"[ *]{0,2}+((?:[A-Za-z]++|[/&'()-]| ,?(?! )){0,20}(?<=[A-Za-z]))")
_WHOLE_LINE = re.compile(r"[ \t#*=]*+(?:\d{1,2}[.)] )?([A-Za-z][A-Za-z/&'(), ]*+)[*=\t \r]*+")
_CAPITALS_AT_END = re.compile(r"(?<= )[A-Z][A-Z/& ]+$")
_REST_OF_LINE = re.compile(r"[:*= \t\r]*+(?:\n[ \t\r=-]*+\n|\n)?")
# Terse notes turn to the examination or the plan with no blank line and no colon.
_TURN = r"(?i:o/e|on exam(?:ination)?|imp|impression|plan|vitals|obs)\b|[AOP]:"
_NEW_PARAGRAPH = re.compile(rf"\n[^\S\n]*+(?:\n\s*+(?!{BULLET})|{_TURN})")


def heading_key(heading: str) -> bytes:
    """A heading as it is looked up: without regard to letter case, spacing or punctuation."""
    return b" ".join(fold(heading).split())


class _Label(NamedTuple):
    """Words that are set like a heading. `kind` is None if the lexicon lacks them."""

    kind: str | None
    words: str
    start: int
    has_colon: bool
    content: int  # where what it heads starts
    breaks: int  # how many line breaks, up to 2, come before that


def _label_at(text: str, mark: int, kinds: Mapping[bytes, str]) -> _Label | None:
    """The label that the colon, dash or line break at `mark` ends, if there is one."""
    has_colon = text[mark] == ":"
    floor = max(mark - _LONGEST_LABEL, 0)
    if has_colon and (match := _BEFORE_COLON.match(text[floor:mark][::-1])):
        words, start = match[1][::-1], mark - match.end()
    elif match := _WHOLE_LINE.fullmatch(text, text.rfind("\n", floor, mark) + 1 or floor, mark):
        words, start = match[1].rstrip(), match.start(1)
    if not match or not words or (floor and start == floor):
        return None
    kind = kinds.get(heading_key(words))
    if kind is None and has_colon and not words.isupper() and (tail := _CAPITALS_AT_END.search(words)):
        # Reports that lost their line breaks run a heading on from the word before it.
        words, start, kind = tail[0], start + tail.start(), kinds.get(heading_key(tail[0]))
    rest = _REST_OF_LINE.match(text, start + len(words))
    assert rest  # it matches nothing, too
    return _Label(kind, words, start, has_colon, rest.end(), rest[0].count("\n"))


def _next_heading(text: str, position: int, kinds: Mapping[bytes, str], after: _Label | None) -> _Label | None:
    for mark in _LABEL_END.finditer(text, position):
        label = _label_at(text, mark.start(), kinds)
        if label and label.start >= position and (label.kind or (after and _is_sibling(text, label, after))):
            return label
    return None


def _is_sibling(text: str, label: _Label, heading: _Label) -> bool:
    """Whether an unknown label is set like the open section's heading, and so is no subheading or list item."""
    if label.start <= heading.content:
        return False
    capitals = label.words.isupper()
    if capitals and not heading.words.isupper():
        return label.has_colon and len(label.words) > 6  # a shorter one is likely a disease's abbreviation
    starts_line = text[label.start - 1] == "\n"
    if heading.breaks == 0:
        return label.has_colon and (starts_line or (capitals and text[label.start - 2 : label.start] == "  "))
    if not starts_line or capitals != heading.words.isupper():
        return False
    if label.has_colon:
        return label.breaks > 0 or (capitals and " " in label.words)
    return label.breaks == heading.breaks == 2 and capitals and " " in label.words


def _section(text: str, heading: _Label, following: _Label | None) -> Section:
    """A heading set apart by a blank line holds until the next one; any other, to the end of its paragraph or list."""
    end = following.start if following else len(text)
    if heading.breaks < 2 and (paragraph := _NEW_PARAGRAPH.search(text, heading.content, end)):
        end = paragraph.start()
    return Section(heading.kind or UNKNOWN, heading.words, heading.start, end)


def find_sections(text: str, kinds: Mapping[bytes, str]) -> list[Section]:
    """The sections in order. `kinds` gives the kind of each known heading, by its `heading_key`."""
    sections = []
    heading = _next_heading(text, 0, kinds, None)
    while heading:
        following = _next_heading(text, heading.start + len(heading.words), kinds, heading)
        sections.append(_section(text, heading, following))
        heading = following
    return sections


class SectionFinder:
    """Finds the sections under a few wanted headings, without the cost of reading every label in the note."""

    def __init__(self, kinds: Mapping[bytes, str], wanted: Collection[bytes]) -> None:
        self._kinds, self._wanted = kinds, wanted
        last_words = {key.split()[-1] + b" " for key in wanted}
        self._find_last_words = BytesAhoCorasick(last_words).find_matches_as_indexes

    def find(self, text: str) -> list[Section]:
        sections: list[Section] = []
        for _, _, end in self._find_last_words(fold(text)):
            if mark := _ENDS_LABEL.match(text, end - 1):
                heading = _label_at(text, mark.end() - 1, self._kinds)
                if heading and heading.kind and heading_key(heading.words) in self._wanted:
                    following = _next_heading(text, heading.start + len(heading.words), self._kinds, heading)
                    sections.append(_section(text, heading, following))
        return sections
