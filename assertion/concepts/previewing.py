"""Show how a vocabulary would be read, so that the guesses can be corrected first."""

from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike

from assertion.concepts.loading import holds_umls, read_terms
from assertion.concepts.options import VocabularyOptions
from assertion.concepts.reading import TermReading
from assertion.concepts.searching import Concept, group_terms
from assertion.concepts.vocabulary import Vocabulary
from assertion.errors import InputError

PREVIEWED = 20_000  # terms
SHOWN = 10  # concepts


@dataclass
class VocabularyPreview:
    reading: TermReading  # the format, columns, sheets and notes
    terms: int = 0
    concepts: int = 0
    first: list[Concept] = field(default_factory=list)
    complete: bool = False  # whether the counts are of the whole file
    error: InputError | None = None


def preview_vocabulary(
    path: str | PathLike[str], options: VocabularyOptions, name: str | None = None
) -> VocabularyPreview:
    """A fault is returned, not raised, along with what is needed to correct it. UMLS is too slow to read here."""
    found = VocabularyPreview(TermReading(options))
    try:
        if holds_umls(path, name):
            found.reading.summary.format = "umls"
            return found
        with closing(read_terms(path, found.reading, name)) as stream:
            terms = list(islice(stream, PREVIEWED))
    except InputError as error:
        found.error = error
        return found
    vocabulary = Vocabulary(terms, found.reading.names)
    found.terms, found.concepts, found.complete = len(vocabulary), len(vocabulary.concepts), len(terms) < PREVIEWED
    found.reading.count_clashes(vocabulary.clashes)
    kept = set(vocabulary)
    found.first = group_terms(vocabulary, dict.fromkeys(term for term in terms if term in kept))[:SHOWN]
    return found
