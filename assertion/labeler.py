"""The library's front door: text in, labelled mentions out."""

from collections.abc import Iterable, Sequence
from operator import index
from os import PathLike
from typing import TYPE_CHECKING

from assertion.errors import InputError
from assertion.records import Mention
from assertion.rules import DEFAULT_ALGORITHM, RuleSet

if TYPE_CHECKING:
    from assertion.concepts import Vocabulary
    from assertion.learning import Model


class Labeler:
    """Finds mentions and labels them. It pickles, and threads may share one.

    >>> [mention.status for mention in Labeler().label("No fever, but a cough.")]
    ['absent', 'present']

    `rules` or `model`, each an object or a path, takes the place of `algorithm`. `vocabulary` is used only where
    no spans are given.
    """

    def __init__(
        self,
        algorithm: str = DEFAULT_ALGORITHM,
        *,
        vocabulary: "Vocabulary | str | PathLike[str] | None" = None,
        rules: RuleSet | str | PathLike[str] | None = None,
        model: "Model | str | PathLike[str] | None" = None,
    ) -> None:
        if rules is not None and model is not None:
            raise InputError("give rules or a model, not both: a model carries the rules that it was trained on")
        if isinstance(model, str | PathLike):
            from assertion.learning import Model

            model = Model.load(model)
        if isinstance(vocabulary, str | PathLike):
            from assertion.concepts import Vocabulary

            vocabulary = Vocabulary.load(vocabulary)
        if isinstance(rules, str | PathLike):
            rules = RuleSet.load(rules)
        self.model: Model | None = model
        self.rules: RuleSet = self.model.rules if self.model else rules or RuleSet.builtin(algorithm)
        self._given_vocabulary = vocabulary
        self._vocabulary: Vocabulary | None = None

    @property
    def name(self) -> str:
        return "model" if self.model else self.rules.name

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes that it labels."""
        return self.rules.attributes

    @property
    def fingerprint(self) -> str:
        """A hash of its rules or its model."""
        return (self.model or self.rules).fingerprint

    @property
    def vocabulary(self) -> "Vocabulary":
        """The terms that it finds, with the rule set's additions and removals. Loaded on first use."""
        if self._vocabulary is None:
            from assertion.concepts import Term, Vocabulary

            vocabulary = Vocabulary.default() if self._given_vocabulary is None else self._given_vocabulary
            added, removed = self.rules.added_terms, self.rules.removed_terms
            if added or removed:
                vocabulary = vocabulary.edited([Term(*term) for term in added], removed)
            self._vocabulary = vocabulary
        return self._vocabulary

    def label(self, text: str, spans: Iterable[Sequence[int]] | None = None) -> list[Mention]:
        """Label the given (start, end) spans, in their order; or, with none given, find the mentions first."""
        if not isinstance(text, str):
            raise InputError(f"the text must be a string, not {type(text).__name__}")
        mentions = self.vocabulary.find(text) if spans is None else _mentions(spans, len(text))
        self.rules.label(text, mentions)
        return mentions if self.model is None else self.model.relabel(text, mentions)

    def __getstate__(self) -> dict[str, object]:
        # The receiver has the default vocabulary already, so it isn't sent.
        return {**self.__dict__, "_vocabulary": None}


def _mentions(spans: Iterable[Sequence[int]], length: int) -> list[Mention]:
    mentions: list[Mention] = []
    for span in spans:
        try:
            start, end = span
            start, end = index(start), index(end)
        except (TypeError, ValueError):
            raise InputError(f"span {len(mentions) + 1} is not a pair of whole numbers: {span!r}") from None
        if not 0 <= start < end <= length:
            fault = "must end after it starts" if end <= start else f"is outside the text of {length} characters"
            raise InputError(f"span {len(mentions) + 1}, ({start}, {end}), {fault}")
        mentions.append(Mention(start, end))
    return mentions
