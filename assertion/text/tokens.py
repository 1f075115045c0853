"""Words, and the folded form of text in which phrases are matched."""

import unicodedata

import regex

from assertion.records import Span

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+(?:(?:['’]|(?<=\d)[.,](?=\d))[\p{L}\p{N}]++)*+")


def words(text: str) -> list[Span]:
    """Runs of letters and digits. A contraction or a decimal number is one word; a hyphen parts two."""
    return [match.span() for match in _WORD.finditer(text)]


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
