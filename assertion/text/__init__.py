"""Words, sentences and sections, as offsets into a text that never changes."""

from assertion.text.sectioning import Section
from assertion.text.splitting import sentences
from assertion.text.tokens import words

__all__ = ["Section", "sections", "sentences", "words"]


def sections(text: str) -> list[Section]:
    """The note's sections, by the default engine's headings. Text under no heading is in no section."""
    # The rules are built on this package, so they can't be imported before it.
    from assertion.rules import DEFAULT_ALGORITHM, RuleSet

    return RuleSet.builtin(DEFAULT_ALGORITHM).sections(text)
