"""The rule engines. Each runs a `RuleSet`, which is one plain-text lexicon."""

from assertion.rules.lexicon import ALGORITHMS, DEFAULT_ALGORITHM
from assertion.rules.ruleset import RuleSet
from assertion.rules.strata import has_negation_phrase

__all__ = ["ALGORITHMS", "DEFAULT_ALGORITHM", "RuleSet", "has_negation_phrase"]
