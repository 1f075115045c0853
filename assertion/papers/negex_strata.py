"""The 2001 paper's two groups of sentences, for stratified samples."""

from functools import cache

from assertion.rules.neighbours import search_key
from assertion.rules.ruleset import RuleSet
from assertion.text.tokens import fold

# The paper's group 1 also took in these, which its authors suspected of sometimes negating.
_SUSPECTS = "minimal sign of|nonfocal|nonspecific|unremarkable|failed|negative|never|nor|unable"


@cache
def _keys() -> list[bytes]:
    listed = [phrase for entry in RuleSet.builtin("negex").entries for phrase in entry.phrases]
    return [search_key(phrase) for phrase in listed + _SUSPECTS.split("|")]


def has_negation_phrase(sentence: str) -> bool:
    """Whether the sentence belongs in group 1: it has one of NegEx's phrases, pseudo-negations included."""
    folded = b" ".join(fold(sentence).split()) + b" "
    return any(key in folded for key in _keys())
