"""Reduce text to the words that terms are compared by, without losing its offsets."""

import re
import unicodedata
from collections.abc import Callable

_NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # with a +, the search is three times slower
_UTF8_TABLE = bytes(b if b > 127 else ord(chr(b).lower() if chr(b).isalnum() else " ") for b in range(256))
_INVISIBLE = "\u00ad\u200c\u200d\u2060"  # soft hyphen and joiners, which stand inside words


class _Translation(dict[int, str]):
    """A `str.translate` table that works out each character when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, point: int) -> str:
        self[point] = self._convert(chr(point))
        return self[point]


def _keep_if_in_word(char: str) -> str:
    kind = unicodedata.category(char)
    return char if kind[0] in "LM" or kind == "Nd" or char in _INVISIBLE else " "


def _plain_letters(char: str) -> str:
    letters = unicodedata.normalize("NFKD", char).casefold().replace("æ", "ae").replace("œ", "oe")
    return "".join(c for c in letters if not "\u0300" <= c <= "\u036f" and c not in _INVISIBLE and c != " ")


_SEPARATORS = _Translation(_keep_if_in_word)
_LETTERS = _Translation(_plain_letters)


def _translate_non_ascii(text: str, table: _Translation) -> str:
    # str.translate is thirty times slower once a text holds a single curly quote, so it sees only those runs.
    return text if text.isascii() else _NON_ASCII.sub(lambda run: run[0].translate(table), text)


def blank(text: str) -> str:
    """The text in lower case (A to Z only), with a space for each character that is in no word. Offsets are kept."""
    return _translate_non_ascii(text, _SEPARATORS).encode().translate(_UTF8_TABLE).decode()


def simplify(blanked: str) -> str:
    """What `blank` gave, without accents, ligatures or capitals. Its spaces stay, but its length may change."""
    return _translate_non_ascii(blanked, _LETTERS)


def words_of(text: str) -> list[str]:
    """The words that a term is looked up by."""
    return simplify(blank(text)).split()
