"""Compile the default vocabulary from ICD-10-CM and the lists in data/: `python -m assertion.concepts.build`.

The result is committed, because parsing ICD-10-CM takes ten times as long as labelling may take to start.
A test fails while it is stale. The lists in data/terms/ are written so:

    rash; cough                two concepts, as if on two lines
    fever | pyrexia [R50.9]    synonyms and their ICD-10-CM code; with no code, one is looked up by name
    {knee,hip} pain            a concept for each choice

data/unwanted.txt lists the ICD-10-CM phrases to leave out, and data/spellings.txt the British spellings.
Abbreviations that are everyday words in capitals (ALL, AS) are left out of the lists.
"""

import gzip
import json
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from assertion.concepts.folding import words_of
from assertion.concepts.icd10cm import disease_words, icd_terms
from assertion.concepts.inflection import british, plurals
from assertion.concepts.terms import Term, is_abbreviation
from assertion.concepts.vocabulary import DEFAULT_FILE, Vocabulary

DATA = DEFAULT_FILE.parent
_CONCEPT = re.compile(r"(?P<synonyms>.*?)\s*(?:\[(?P<code>\S+)\])?")


class ListedConcept(NamedTuple):
    synonyms: list[str]
    code: str | None


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip() and line[0] != "#"]


def _expand(entry: str) -> Iterator[str]:
    """Each choice among the braces: "{leg,arm} pain" gives "leg pain" and "arm pain"."""
    parts = re.split(r"[{}]", entry)
    return map("".join, product(*(part.split(",") if i % 2 else [part] for i, part in enumerate(parts))))


def read_concepts(path: Path) -> Iterator[ListedConcept]:
    """The concepts of one of our lists."""
    for entry in (entry.strip() for line in _lines(path) for entry in line.split(";")):
        for choice in _expand(entry):
            if parts := _CONCEPT.fullmatch(choice):
                yield ListedConcept([synonym.strip() for synonym in parts["synonyms"].split("|")], parts["code"])


def own_concepts() -> list[ListedConcept]:
    return [concept for path in sorted((DATA / "terms").glob("*.txt")) for concept in read_concepts(path)]


def _local_code(name: str) -> str:
    return "local:" + "-".join(words_of(name))


def _own_terms(icd_codes: dict[str, str | None]) -> Iterator[Term]:
    # Those with a code of their own come first, and so win where two lists hold a term.
    for synonyms, stated in sorted(own_concepts(), key=lambda concept: concept.code is None):
        known = (icd_codes.get(form) for synonym in synonyms for form in [synonym.lower(), *plurals(synonym.lower())])
        code = stated or next(filter(None, known), _local_code(synonyms[0]))
        for text in synonyms:
            yield Term(text, code, is_abbreviation(text))


def compile_default() -> dict[str, Any]:
    """The default vocabulary, as the source lists have it now."""
    unwanted, uncoded = (
        {c.synonyms[0] for c in read_concepts(DATA / name)} for name in ("unwanted.txt", "uncoded.txt")
    )
    spellings = [(re.compile(american), uk) for american, uk in map(str.split, _lines(DATA / "spellings.txt"))]
    icd = [Term(term.text) if term.text in uncoded else term for term in icd_terms() if term.text not in unwanted]
    own = list(_own_terms({term.text: term.code for term in reversed(icd)}))
    # A single word is vaguer than the title that it comes from, so it does not get the title's code.
    icd += [Term(word) for word in disease_words() if word not in unwanted]
    icd = [term._replace(code=term.code or _local_code(term.text)) for term in icd]
    terms = own + icd
    # A long ICD title is seldom written at all, and its plural never. Lower-case abbreviations would give "sobs".
    abbreviations = {term.text.lower() for term in own if term.match_case}
    counted = [term for term in own if term.text not in abbreviations] + [t for t in icd if t.text.count(" ") < 2]
    terms += [term._replace(text=form) for term in counted for form in plurals(term.text) if form not in unwanted]
    terms += [term._replace(text=form) for term in terms for form in sorted(british(term.text, spellings))]
    return Vocabulary(terms).__getstate__()


if __name__ == "__main__":
    DEFAULT_FILE.write_bytes(gzip.compress(json.dumps(compile_default(), sort_keys=True).encode(), mtime=0))
