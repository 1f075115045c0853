"""Labels for a study's own attributes, where they follow from the standard three."""

from collections.abc import Iterable

from assertion.records import Mention
from assertion.schema import ATTRIBUTE_OF, Attribute, Schema


def derive_labels(schema: Schema, mentions: Iterable[Mention]) -> None:
    """Give an algorithm's mentions each label that they lack and that follows from those that they have.

    >>> from assertion.schema import I2B2_ASSERTION
    >>> derive_labels(Schema((I2B2_ASSERTION,)), [mention := Mention(0, 4, "ambiguous", "recent", "patient")])
    >>> mention.get("assertion")
    'possible'
    """
    if derived := [attribute for attribute in schema.attributes if attribute.follows]:
        for mention in mentions:
            for attribute in derived:
                if not mention.get(attribute.name):
                    mention.set(attribute.name, _implied(attribute, mention))


def _implied(attribute: Attribute, mention: Mention) -> str | None:
    for label, value in attribute.follows:
        given = mention.get(ATTRIBUTE_OF[label])
        if given is None:
            return None  # a label that is missing is never taken for the usual one
        if given == label:
            return value
    return attribute.default
