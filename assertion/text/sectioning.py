"""Where a note's headings stand, and how far the section under each one runs.

A heading is a known phrase before a colon or dash, or on a line by itself. An unknown label that is formatted like the
current heading starts a section of the kind `other`. A joint heading, such as "Family and social history", gives only
the labels that both halves give. A subheading, such as "Skin" in a review of systems, stays inside its section.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from assertion.text.headings import Heading, Headings
from assertion.text.splitting import BULLET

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
_OTHER_HALF = r"(?: ?[/&,]| AND | and )[A-Za-z/&, ]{1,50}+(?=:)"
_ENDS_JOINT_LABEL = re.compile(f"(?:{_OTHER_HALF})?{_ENDS_LABEL.pattern}")
# The words before a colon, read backwards from it, which is far quicker than trying every word as their start.
_BEFORE_COLON = re.compile(r"[ *]{0,2}+((?:[A-Za-z]++|[/&'()-]| ,?(?! )){0,20}(?<=[A-Za-z]))")
_WHOLE_LINE = re.compile(r"[ \t#*=]*+(?:\d{1,2}[.)] )?([A-Za-z][A-Za-z/&'(), ]*+)[*=\t \r]*+")
_CAPITALS_AT_END = re.compile(r"(?<= )[A-Z][A-Z/& ]+$")
_REST_OF_LINE = re.compile(r"[:*= \t\r]*+(?:\n[ \t\r=-]*+\n|\n)?")
# Terse notes turn to the examination or the plan with no blank line and no colon.
_TURN = r"(?i:o/e|on exam(?:ination)?|imp|impression|plan|vitals|obs)\b|[AOP]:"
_NEW_PARAGRAPH = re.compile(rf"\n[^\S\n]*+(?:\n\s*+(?!{BULLET})|{_TURN})")


@dataclass(slots=True)
class _Label:
    """Words that are formatted like a heading. `heading` is None if the lexicon lacks them."""

    heading: Heading | None
    words: str
    start: int
    has_colon: bool
    content: int  # where what it heads starts
    breaks: int  # how many line breaks, up to 2, come before that

    @property
    def kind(self) -> str:
        return self.heading.kind if self.heading else UNKNOWN


def _label_at(text: str, mark: int, headings: Headings) -> _Label | None:
    """The label that the colon, dash or line break at `mark` ends, if there is one."""
    has_colon = text[mark] == ":"
    floor = max(mark - _LONGEST_LABEL, 0)
    if has_colon and (match := _BEFORE_COLON.match(text[floor:mark][::-1])):
        words, start = match[1][::-1], mark - match.end()
    elif match := _WHOLE_LINE.fullmatch(text, text.rfind("\n", floor, mark) + 1 or floor, mark):
        words, start = match[1].rstrip(), match.start(1)
    if not match or not words or (floor and start == floor):
        return None
    stands_out = words.isupper() or (has_colon and (start == 0 or text[start - 1] == "\n"))
    heading = headings.get(words, loosely=stands_out)
    if heading is None and has_colon and not words.isupper() and (tail := _CAPITALS_AT_END.search(words)):
        # Reports that lost their line breaks run a heading on from the word before it.
        words, start, heading = tail[0], start + tail.start(), headings.get(tail[0], loosely=True)
    rest = _REST_OF_LINE.match(text, start + len(words))
    assert rest  # the pattern can match the empty string
    return _Label(heading, words, start, has_colon, rest.end(), rest[0].count("\n"))


def _next_heading(text: str, position: int, headings: Headings, after: _Label | None) -> _Label | None:
    for mark in _LABEL_END.finditer(text, position):
        label = _label_at(text, mark.start(), headings)
        if not label or label.start < position:
            continue
        is_heading = label.heading or (after and _is_sibling(text, label, after))
        if is_heading and not (after and after.kind in headings.parents(label.words)):
            return label
    return None


def _is_sibling(text: str, label: _Label, heading: _Label) -> bool:
    """Whether an unknown label is formatted like the current heading, and so is a heading and not a subheading."""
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
    """A section runs to the next heading if a blank line follows its own, and otherwise to its paragraph's end."""
    end = following.start if following else len(text)
    if heading.breaks < 2 and (paragraph := _NEW_PARAGRAPH.search(text, heading.content, end)):
        end = paragraph.start()
    return Section(heading.kind, heading.words, heading.start, end)


def find_sections(text: str, headings: Headings) -> list[Section]:
    """The sections in order."""
    sections = []
    heading = _next_heading(text, 0, headings, None)
    while heading:
        following = _next_heading(text, heading.start + len(heading.words), headings, heading)
        sections.append(_section(text, heading, following))
        heading = following
    return sections


class SectionFinder:
    """Finds particular sections by searching for known headings, which is quicker than `find_sections`."""

    def __init__(self, headings: Headings) -> None:
        self._headings = headings
        # It matches from a label's last word, or from the last before the other half of a joint heading.
        self._label_end = (_ENDS_JOINT_LABEL if headings.loose else _ENDS_LABEL).match
        labelling = [key for key, heading in headings.known.items() if heading.labels]
        self._find_labelling = _last_word_finder(labelling)
        self._find_any = _last_word_finder(headings.known)

    def labelling(self, text: str, folded: bytes) -> Iterator[tuple[Heading, Section]]:
        """The sections whose headings give labels. `folded` is the text's fold."""
        done = read = -1
        for _, start, end in self._find_labelling(folded):
            if start < read or not (mark := self._label_end(text, end - 1)):
                continue
            read = mark.end() - 1
            label = _label_at(text, read, self._headings)
            if label and label.heading and label.heading.labels and label.start > done:
                done = label.start
                following = _next_heading(text, label.start + len(label.words), self._headings, label)
                yield label.heading, _section(text, label, following)

    def kind_before(self, text: str, folded: bytes, low: int, high: int) -> str | None:
        """The kind of the last known heading that ends between two offsets."""
        for _, _, end in reversed(self._find_any(folded[low:high])):
            mark = self._label_end(text, low + end - 1)
            label = mark and _label_at(text, mark.end() - 1, self._headings)
            if label and label.heading and not self._headings.parents(label.words):
                return label.heading.kind
        return None


def _last_word_finder(keys: Iterable[bytes]) -> Callable[[bytes], list[tuple[int, int, int]]]:
    last_words = {key.split()[-1] + b" " for key in keys}
    return BytesAhoCorasick(last_words, implementation=Implementation.DFA).find_matches_as_indexes
