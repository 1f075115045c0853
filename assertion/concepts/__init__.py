"""Vocabularies of findings and diseases, and finding their terms in text."""

from assertion.concepts.options import TERM_COLUMNS, VocabularyOptions
from assertion.concepts.terms import Term, UmlsFilter
from assertion.concepts.vocabulary import Vocabulary

__all__ = ["TERM_COLUMNS", "Term", "UmlsFilter", "Vocabulary", "VocabularyOptions"]
