"""Headings, and how far the section under each one runs."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import regex

from assertion.text.splitting import BULLET
from assertion.text.tokens import fold

UNKNOWN = "other"  # the kind of a section whose heading is in no lexicon


class Section(NamedTuple):
    """A part of a note. It starts where its heading does."""

    kind: str
    heading: str
    start: int
    end: int


# The words before a colon. Searching for the colon and reading backwards is far quicker than trying every word.
_BEFORE_COLON = regex.compile(r":(?<=([A-Za-z](?:[A-Za-z/&'()-]|,? (?! )){0,60})[ *]{0,2}:)")
# A line that is only words, or words and then a dash.
_LINE = re.compile(
    r"\n[ \t#*=]*+(?:\d{1,2}[.)] )?([A-Za-z][A-Za-z/&'(), ]{0,60}+)(?:[*=\t \r]*+(?![^\n])|[-–—;](?:\s|(?<= .)))"
)
_CAPITALS_AT_END = re.compile(r"(?<= )[A-Z][A-Z/& ]+$")
_REST_OF_LINE = re.compile(r"[:*= \t\r]*+(\n[ \t\r=-]*+\n|\n|\Z)?")
_NEW_PARAGRAPH = re.compile(rf"\n[^\S\n]*+\n\s*+(?!{BULLET})")


def heading_key(heading: str) -> bytes:
    """A heading as it is looked up: without regard to letter case, spacing or punctuation."""
    return b" ".join(fold(heading).split())


def find_sections(text: str, kinds: Mapping[bytes, str]) -> list[Section]:
    """The sections in order. `kinds` gives the kind of each known heading, by its `heading_key`."""
    labels = [match.span(1) for match in _BEFORE_COLON.finditer(text)] if ":" in text else []
    if "\n" in text or "-" in text:
        labels += [(match.start(1) - 1, match.end(1) - 1) for match in _LINE.finditer("\n" + text)]
        labels.sort()
    opened: list[tuple[str, str, int]] = []
    for start, end in labels:
        heading = text[start:end].rstrip()
        kind = kinds.get(heading_key(heading))
        if kind is None and text[end : end + 1] == ":" and (tail := _CAPITALS_AT_END.search(heading)):
            # Reports that lost their line breaks run a heading on after the last word before it.
            kind = kinds.get(heading_key(tail[0])) if not heading.isupper() else None
            if kind:
                heading, start = tail[0], start + tail.start()
        if kind is None and opened and _is_sibling(text, heading, start, *opened[-1]):
            kind = UNKNOWN
        if kind and not (opened and start < opened[-1][2] + len(opened[-1][1])):
            opened.append((kind, heading, start))
    limits = [start for _, _, start in opened[1:]] + [len(text)]
    return [
        Section(kind, heading, start, _end(text, start + len(heading), limit))
        for (kind, heading, start), limit in zip(opened, limits, strict=False)
    ]


def _breaks_after(text: str, heading_end: int) -> tuple[int, int]:
    """How many line breaks (0 to 2) part a heading from its content, and where the content starts."""
    match = _REST_OF_LINE.match(text, heading_end)
    assert match  # the pattern matches nothing, too
    return (match[1] or "").count("\n"), match.end()


def _is_sibling(text: str, label: str, start: int, kind: str, heading: str, heading_start: int) -> bool:
    """Whether an unknown label is set like the open section's heading, and so is no subheading or list item."""
    if label.isupper() != heading.isupper() and not heading.isupper():
        return label.isupper() and text[start + len(label) : start + len(label) + 1] == ":" and len(label) > 6
    if text[max(start - 2, 0) : start].strip(" ") not in ("", "\n", "\n\n", "\r\n") and text[start - 1] != "\n":
        return False
    has_colon = text[start + len(label) : start + len(label) + 1] == ":"
    own, _ = _breaks_after(text, start + len(label))
    open_breaks, content = _breaks_after(text, heading_start + len(heading))
    if start <= content:
        return False
    if open_breaks == 0:
        return has_colon and (label.isupper() or text[start - 1] == "\n")
    if label.isupper() != heading.isupper():
        return False
    return own > 0 if has_colon else own == open_breaks == 2 and label.isupper() and " " in label


def _end(text: str, heading_end: int, limit: int) -> int:
    """A heading set apart by a blank line holds until the next one; any other, to the end of its paragraph or list."""
    breaks, content = _breaks_after(text, heading_end)
    paragraph = None if breaks == 2 else _NEW_PARAGRAPH.search(text, content, limit)
    return paragraph.start() if paragraph else limit
