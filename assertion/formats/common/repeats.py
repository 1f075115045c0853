"""Finding the ids that a file has more than once."""

import zlib
from typing import NamedTuple

from assertion.errors import InputError
from assertion.records import Document


class Signature(NamedTuple):
    """Enough of a document to tell a harmless repeat from a clash."""

    id: str
    rater: str | None
    text: int
    rest: int  # of its patient, mentions and answers
    line: int | None


def signature(document: Document) -> Signature:
    """For a document with no labels, every process gives the same one, which `hash` of a string would not."""
    rest = hash((_checksum(str(document.meta.get("patient", ""))), frozenset(document.answers.items())))
    for mention in document.mentions or ():
        rest = hash((rest, mention.start, mention.end, frozenset(mention.labels().items())))
    return Signature(document.id, document.rater, _checksum(document.text), rest, document.line)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


class Repeats:
    LEFT_OUT = "Repeats of a note, left out"

    def __init__(self) -> None:
        self._texts: dict[str, int] = {}
        self._rest: dict[str | tuple[str, str], int] = {}  # by id, and by rater if there is one

    def is_repeat(self, note: Signature, file: str | None) -> bool:
        """Whether the same document came before. Another one with its id is refused."""
        key = (note.id, note.rater) if note.rater else note.id
        if self._texts.setdefault(note.id, note.text) != note.text:
            raise InputError(f"the id “{note.id}” came before, with a different text", file, note.line)
        if (earlier := self._rest.get(key)) is None:
            self._rest[key] = note.rest
        elif earlier != note.rest:
            cause = "with another patient, or with other mentions and no other rater's name"
            raise InputError(f"the id “{note.id}” came before, {cause}", file, note.line)
        return earlier is not None
