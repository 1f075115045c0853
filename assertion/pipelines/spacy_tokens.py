"""A spaCy document's text and token offsets, read from its arrays.

`doc.text` and `doc.char_span` make an object for each token that they pass, and so took half as long as labelling.
"""

from bisect import bisect_left, bisect_right
from functools import cached_property

from spacy.tokens import Doc

REMEMBERED_WORDS = 100_000


class TextReader:
    """Gives `doc.text`."""

    def __init__(self) -> None:
        self._known: dict[int, str] = {}  # by a word's hash, with its top bit flipped where a space follows it

    def __getstate__(self) -> dict[str, object]:
        return {"_known": {}}  # a pickle must hold no word of a note

    def text_of(self, doc: Doc) -> str:
        words, spaces = doc.to_array(["ORTH", "SPACY"]).T
        keys = (words ^ (spaces << 63)).tolist()
        if len(known := self._known) > REMEMBERED_WORDS:
            known = self._known = {}
        try:
            return "".join(map(known.__getitem__, keys))
        except KeyError:
            known.update((key, doc[i].text_with_ws) for i, key in enumerate(keys) if key not in known)
            return "".join(map(known.__getitem__, keys))


class TokenOffsets:
    def __init__(self, doc: Doc, text: str) -> None:
        self._doc, self._text = doc, text

    @cached_property
    def _starts(self) -> list[int]:
        return list(self._doc.to_array("IDX").tolist())

    def tokens(self, start: int, end: int) -> tuple[int, int]:
        """The first token that these characters touch, and the one after the last."""
        first = bisect_right(self._starts, start) - 1
        first += self._text[start : start + 1] == " "  # the space after a token is no part of it
        return first, max(first, bisect_left(self._starts, end))
