"""Look up concepts in a vocabulary."""

from collections.abc import Iterable
from typing import NamedTuple

from assertion.concepts.folding import words_of
from assertion.concepts.terms import Term
from assertion.concepts.vocabulary import Vocabulary


class Concept(NamedTuple):
    code: str | None  # None for a term that belongs to no concept
    name: str
    terms: list[Term]


def group_terms(vocabulary: Vocabulary, terms: Iterable[Term]) -> list[Concept]:
    """Some of a vocabulary's terms, under their concepts."""
    concepts: dict[str | Term, Concept] = {}
    for term in terms:
        name = vocabulary.concepts.get(term.code or "", term.text)
        concepts.setdefault(term.code or term, Concept(term.code, name, [])).terms.append(term)
    return list(concepts.values())


class ConceptIndex:
    """Finds concepts by parts of their names, codes and terms. Make it once, and search it many times."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.concepts = sorted(group_terms(vocabulary, vocabulary), key=lambda concept: concept.name.casefold())
        self._phrases = [
            "\n".join(map(_searchable, ["", each.name, each.code or "", *(term.text for term in each.terms), ""]))
            for each in self.concepts
        ]

    def search(self, words: str) -> list[Concept]:
        """The concepts in which each word begins some word. Those with just that name, code or term come first."""
        phrase = _searchable(words)
        found = list(zip(self._phrases, self.concepts, strict=True))
        for word in phrase.split():
            found = [each for each in found if f" {word}" in each[0]]
        if phrase:
            found.sort(key=lambda each: (f"\n{phrase}\n" not in each[0], phrase not in each[0]))
        return [concept for _, concept in found]


def _searchable(text: str) -> str:
    return "".join(f" {word}" for word in words_of(text))
