"""A vocabulary's entry, and the compact form in which entries are kept."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from assertion.concepts.folding import words_of
from assertion.errors import InputError

MAX_TERM_LENGTH = 500
_LONGEST_ABBREVIATION = 4  # longer abbreviations, such as NSTEMI, are not ordinary words too, so they match in any case

# Terms by their first word, as sorted lines of "text<TAB>code<TAB>flag". A tenth of the memory of as many objects,
# and a vocabulary in this form is ready to use as soon as it is read.
Packed = dict[str, str]


class Term(NamedTuple):
    """A way of writing a concept. With `match_case`, "AS" is found and "as" is not."""

    text: str
    code: str | None = None
    match_case: bool = False


class UmlsFilter(NamedTuple):
    """Which UMLS strings to load. An empty field keeps all. The defaults are the 2001 paper's filter."""

    sources: Sequence[str] = ("ICD10", "ICD10AE", "ICD10CM")
    # Finding; Disease or Syndrome; Mental or Behavioral Dysfunction. Names do as well as numbers.
    semantic_types: Sequence[str] = ("T033", "T047", "T048")
    languages: Sequence[str] = ("ENG",)


def is_abbreviation(text: str) -> bool:
    """Whether a term is short and in capitals, so that in lower case it may be another word."""
    letters = "".join(filter(str.isalnum, text))
    has_word = any(word[1:].islower() and word.isalpha() for word in text.split())  # as "Flu" and "hep B" do
    return len(letters) <= _LONGEST_ABBREVIATION and letters != letters.lower() and not has_word


def ontology_terms(texts: Iterable[str], code: str) -> list[Term]:
    """Terms from an ontology. The user can't correct it, so an unusable term is left out rather than refused."""
    return [
        Term(text, code, is_abbreviation(text)) for text in texts if len(text) <= MAX_TERM_LENGTH and words_of(text)
    ]


def checked(term: Term, file: str | None = None, line: int | None = None) -> Term:
    """The term with its spacing tidied, or an InputError where it could never be found."""
    text, code, _ = _parts(term, file, line)
    return Term(text, code or None, bool(term.match_case))


def _parts(term: Term, file: str | None = None, line: int | None = None) -> tuple[str, str, str]:
    """A term's tidied text and code, and its first word."""
    text, code = " ".join(term.text.split()), " ".join((term.code or "").split())
    if len(text) > MAX_TERM_LENGTH or len(code) > MAX_TERM_LENGTH:
        raise InputError(f"a term or code is longer than {MAX_TERM_LENGTH} characters: {text[:40]!r}", file, line)
    if not (words := words_of(text)):
        raise InputError(f"the term {text!r} has no letter or digit", file, line)
    return text, code, words[0]


class Packing(NamedTuple):
    terms: Packed
    names: dict[str, str]  # each code's first term
    clashes: list[str]  # the terms that came again with another code


def pack(terms: Iterable[Term]) -> Packing:
    """Group terms by first word. Of two with the same spelling, the first is kept."""
    groups: dict[str, dict[str, str]] = {}
    names: dict[str, str] = {}
    clashes = []
    for term in terms:
        text, code, first = _parts(term)
        spelling, flag = (f"{text}\tcase", "case") if term.match_case else (text.lower(), "")
        kept = groups.setdefault(first, {}).setdefault(spelling, f"{text}\t{code}\t{flag}")
        if not kept.endswith(f"\t{code}\t{flag}"):
            clashes.append(text)
        elif code:
            names.setdefault(code, text)
    return Packing({first: "\n".join(sorted(group.values())) for first, group in groups.items()}, names, clashes)


def unpack(group: str) -> Iterator[Term]:
    """The terms of one packed group."""
    for line in group.split("\n") if group else ():
        text, code, flag = line.split("\t")
        yield Term(text, code or None, bool(flag))


def branch(group: str, depth: int) -> Packed:
    """Split a packed group by the word that follows the first `depth` words. Terms that end there go under ""."""
    branches: dict[str, list[str]] = {}
    for line in group.split("\n"):
        words = words_of(line.partition("\t")[0])
        branches.setdefault(words[depth] if depth < len(words) else "", []).append(line)
    return {word: "\n".join(same) for word, same in branches.items()}
