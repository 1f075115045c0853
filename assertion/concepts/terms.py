"""A vocabulary's entry, and the compact form in which entries are kept."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from assertion.concepts.folding import words_of
from assertion.errors import InputError

MAX_TERM_LENGTH = 500

# Terms by their first word, as sorted lines of "text<TAB>code<TAB>flag". A tenth of the memory of as many objects,
# and a vocabulary in this form is ready to use as soon as it is read.
Packed = dict[str, str]


class Term(NamedTuple):
    """A way of writing a concept. With `match_case`, "AS" is found and "as" is not."""

    text: str
    code: str | None = None
    match_case: bool = False


def checked(term: Term, file: str | None = None, line: int | None = None) -> Term:
    """The term with its spacing tidied, or an InputError where it could never be found."""
    text, code = " ".join(term.text.split()), " ".join((term.code or "").split())
    if max(len(text), len(code)) > MAX_TERM_LENGTH:
        raise InputError(f"a term or code is longer than {MAX_TERM_LENGTH} characters: {text[:40]!r}", file, line)
    if not words_of(text):
        raise InputError(f"the term {text!r} has no letter or digit", file, line)
    return Term(text, code or None, bool(term.match_case))


def pack(terms: Iterable[Term]) -> Packed:
    """Group terms by first word. Of two with the same spelling, the first is kept."""
    groups: dict[str, dict[str, str]] = {}
    for text, code, match_case in map(checked, terms):
        group = groups.setdefault(words_of(text)[0], {})
        spelling = f"{text}\tcase" if match_case else text.lower()
        group.setdefault(spelling, f"{text}\t{code or ''}\t{'case' if match_case else ''}")
    return {first: "\n".join(sorted(group.values())) for first, group in groups.items()}


def unpack(group: str) -> Iterator[Term]:
    """The terms of one packed group."""
    for line in group.split("\n") if group else ():
        text, code, flag = line.split("\t")
        yield Term(text, code or None, bool(flag))
