"""Words, and the folded form of text in which phrases are matched."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from assertion.records import Span

if TYPE_CHECKING:
    import regex

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+(?:(?:['’]|(?<=\d)[.,](?=\d))[\p{L}\p{N}]++)*+"


@cache
def _word_pattern() -> "regex.Pattern[str]":
    import regex  # the default engine never needs it, and it takes longer to import than the engine does

    return regex.compile(_WORD)


def words(text: str) -> list[Span]:
    """Runs of letters and digits. A contraction or a decimal number is one word; a hyphen parts two."""
    return [match.span() for match in _word_pattern().finditer(text)]


def _plain(character: str) -> str:
    """A letter without its accent, or a digit; a space for anything else."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() and base.isalnum() else " "


_PLAIN = "".join(_plain(chr(code)) for code in range(256)).encode()


def fold(text: str) -> bytes:
    """The text with one byte a character and a final space: b"No Chest Pain  " for "NO chest-pain.".

    Only a word's first letter is a capital, and a space follows its last. So a plain search for a folded phrase
    finds whole words in any letter case, at their own offsets, with no Python loop over the words.
    """
    return text.encode("latin-1", "replace").translate(_PLAIN).title() + b" "
