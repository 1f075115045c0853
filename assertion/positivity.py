"""When a note or a patient counts as having a concept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from assertion.records import Mention


class ConceptResult(IntEnum):
    """What a note says of a concept. A patient's result is the greatest of their notes'."""

    UNMENTIONED = 0
    MENTIONED = 1  # but no mention of it is positive
    POSITIVE = 2


@dataclass(frozen=True)
class PositiveRule:
    """A mention is positive unless it has one of the `excluded` labels, each an attribute and a value.

    An attribute that is not labelled excludes nothing, so the rule also serves a study that asks for status alone.

    >>> POSITIVE_RULE.result([Mention(3, 8, status="absent", code="R60")], "R60").name
    'MENTIONED'
    """

    excluded: frozenset[tuple[str, str]]

    def holds(self, mention: Mention) -> bool:
        return self.excluded.isdisjoint(mention.labels().items())

    def result(self, mentions: Iterable[Mention], code: str) -> ConceptResult:
        """For the concept with this code, over the mentions of a note or of all a patient's notes."""
        counted = [self.holds(mention) for mention in mentions if mention.code == code]
        if not counted:
            return ConceptResult.UNMENTIONED
        return ConceptResult.POSITIVE if any(counted) else ConceptResult.MENTIONED

    def to_json(self) -> dict[str, list[str]]:
        """The excluded values, by attribute."""
        values: dict[str, list[str]] = {}
        for attribute, value in sorted(self.excluded):
            values.setdefault(attribute, []).append(value)
        return values

    @classmethod
    def from_json(cls, excluded: Mapping[str, Iterable[str]]) -> Self:
        return cls(frozenset((attribute, value) for attribute, values in excluded.items() for value in values))


# Present, not hypothetical, and the patient's.
POSITIVE_RULE = PositiveRule.from_json(
    {"status": ["absent", "ambiguous"], "temporality": ["hypothetical"], "experiencer": ["other"]}
)
