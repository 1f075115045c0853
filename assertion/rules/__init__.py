"""The rule engines. Each runs a `RuleSet`, which is one plain-text lexicon."""

from assertion.rules.lexicon import ALGORITHMS, DEFAULT_ALGORITHM
from assertion.rules.ruleset import RuleSet

__all__ = ["ALGORITHMS", "DEFAULT_ALGORITHM", "RuleSet", "has_negation_phrase"]


def has_negation_phrase(sentence: str) -> bool:
    """Whether the sentence is in the 2001 paper's group 1."""
    # The papers are built on this package, so they can't be imported before it.
    from assertion.papers import negex_strata

    return negex_strata.has_negation_phrase(sentence)
