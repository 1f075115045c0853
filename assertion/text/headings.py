"""The headings that a lexicon knows, and which of them a note's label stands for."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from assertion.text.tokens import fold

_JOINER = re.compile(r"[/&,]|\band\b", re.IGNORECASE)
_MOST_OTHER_WORDS = 2  # before a known heading, as in "pertinent remote surgical history"


class Heading(NamedTuple):
    kind: str  # of its section
    labels: tuple[str, ...]  # what it says of the mentions under it
    rule: str


@lru_cache(maxsize=1024)  # every note of a site has much the same headings
def heading_key(words: str) -> bytes:
    """A heading as it is looked up: without regard to letter case, spacing or punctuation."""
    return b" ".join(fold(words).split())


class Headings:
    """Both mappings are by `heading_key`. `subheadings` gives the kinds of section that each can be part of."""

    def __init__(
        self, known: Mapping[bytes, Heading], subheadings: Mapping[bytes, Collection[str]], *, loose: bool
    ) -> None:
        self.known = known
        self._subheadings = subheadings
        self.loose = loose  # whether a label may be joined from known headings, or just end with one

    def get(self, words: str, *, loosely: bool) -> Heading | None:
        """The heading that these words stand for. `loosely` allows partial matches, for words that clearly look like a
        heading.
        """
        key = heading_key(words)
        if key in self.known or not (loosely and self.loose) or key in self._subheadings:
            return self.known.get(key)
        last_word = key.split()[-1:]
        parts = [heading_key(part).split() for part in _JOINER.split(words)]
        # The halves of "family and social history" share their last word.
        found = filter(None, (self._ending(part) or self._ending(part + last_word) for part in parts if part))
        # A joint heading gives only the labels that both halves give.
        return min(found, key=lambda heading: len(heading.labels), default=None)

    def parents(self, words: str) -> Collection[str]:
        """The kinds of section in which these words are a subheading."""
        return self._subheadings.get(heading_key(words), ())

    def _ending(self, words: list[bytes]) -> Heading | None:
        for skipped in range(min(_MOST_OTHER_WORDS + 1, len(words))):
            if heading := self.known.get(b" ".join(words[skipped:])):
                # Matching the last word alone gives no labels: "postoperative comorbidities" are not past history.
                return None if skipped and heading.labels and skipped == len(words) - 1 else heading
        return None


NO_HEADINGS = Headings({}, {}, loose=False)
