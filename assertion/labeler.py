"""`Labeler`, which finds and labels the mentions in a text, and the `Engine` that it uses."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Protocol

from assertion.concepts import Term, Vocabulary
from assertion.errors import InputError
from assertion.learning.neural import NEURAL
from assertion.learning.neural.engine import Neural
from assertion.records import Mention, mentions_at
from assertion.rules import ALGORITHMS as RULE_ALGORITHMS
from assertion.rules import DEFAULT_ALGORITHM, RuleSet

ALGORITHMS = (*RULE_ALGORITHMS, NEURAL)
GivenSpans = Iterable[Sequence[int]] | None


class Engine(Protocol):
    """Whatever labels mentions: a rule set or a model. It must pickle, and threads may share it."""

    @property
    def name(self) -> str: ...

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes that it labels."""

    @property
    def fingerprint(self) -> str:
        """A hash of everything that decides its labels."""

    @property
    def slow(self) -> bool:
        """Whether it is too slow for a web request, and must run in a job."""

    @property
    def rules(self) -> RuleSet | None:
        """The rules that it builds on, if any. Their added and removed terms change the vocabulary."""

    def label_many(self, notes: Sequence[tuple[str, list[Mention]]]) -> None:
        """Label each text's unlabelled mentions in place. No note's labels may depend on the rest of the batch."""


def _builtin(name: str) -> Engine:
    if name not in ALGORITHMS:
        raise InputError(f"'{name}' is not an algorithm: use one of {', '.join(ALGORITHMS)}")
    return Neural.builtin() if name == NEURAL else RuleSet.builtin(name)


class Labeler:
    """Finds mentions and labels them. It pickles, and threads may share one.

    >>> [mention.status for mention in Labeler().label("No fever, but a cough.")]
    ['absent', 'present']

    `rules` or `model`, each an object or a path, takes the place of `algorithm`. A model object may be any `Engine`.
    `vocabulary` is used only where no spans are given.
    """

    def __init__(
        self,
        algorithm: str = DEFAULT_ALGORITHM,
        *,
        vocabulary: Vocabulary | str | PathLike[str] | None = None,
        rules: RuleSet | str | PathLike[str] | None = None,
        model: Engine | str | PathLike[str] | None = None,
    ) -> None:
        if rules is not None and model is not None:
            raise InputError("give rules or a model, not both: a model carries the rules that it was trained on")
        if isinstance(model, str | PathLike):
            from assertion.learning.loading import load_model  # here, so that labelling with rules starts sooner

            model = load_model(model)
        if isinstance(vocabulary, str | PathLike):
            vocabulary = Vocabulary.load(vocabulary)
        if isinstance(rules, str | PathLike):
            rules = RuleSet.load(rules)
        self.engine: Engine = model or rules or _builtin(algorithm)
        self.name, self.attributes, self.slow = self.engine.name, self.engine.attributes, self.engine.slow
        self._given_vocabulary = vocabulary
        self._vocabulary: Vocabulary | None = None

    @property
    def rules(self) -> RuleSet | None:
        return self.engine.rules

    @property
    def fingerprint(self) -> str:
        """A hash of its rules or its model."""
        return self.engine.fingerprint

    @property
    def vocabulary(self) -> Vocabulary:
        """The terms that it finds, with the rule set's additions and removals. Loaded on first use."""
        if self._vocabulary is None:
            vocabulary = Vocabulary.default() if self._given_vocabulary is None else self._given_vocabulary
            if (rules := self.rules) and (rules.added_terms or rules.removed_terms):
                vocabulary = vocabulary.edited([Term(*term) for term in rules.added_terms], rules.removed_terms)
            self._vocabulary = vocabulary
        return self._vocabulary

    def label(self, text: str, spans: GivenSpans = None) -> list[Mention]:
        """Label the given (start, end) spans, in their order; or, with none given, find the mentions first."""
        mentions = self._mentions(text, spans)
        self.engine.label_many([(text, mentions)])
        return mentions

    def label_many(self, notes: Iterable[tuple[str, GivenSpans]]) -> list[list[Mention]]:
        """What `label` gives for each (text, spans)."""
        batch = [(text, self._mentions(text, spans)) for text, spans in notes]
        self.engine.label_many(batch)
        return [mentions for _, mentions in batch]

    def _mentions(self, text: str, spans: GivenSpans) -> list[Mention]:
        if not isinstance(text, str):
            raise InputError(f"the text must be a string, not {type(text).__name__}")
        return self.vocabulary.find(text) if spans is None else mentions_at(spans, len(text))

    def __getstate__(self) -> dict[str, object]:
        # The receiver has the default vocabulary already, so it isn't sent.
        return {**self.__dict__, "_vocabulary": None}
