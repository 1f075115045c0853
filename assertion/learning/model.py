"""A trained model: weights that correct a rule set's verdicts. Labelling with it is plain Python."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

from assertion.errors import InputError
from assertion.learning.digests import Digests
from assertion.learning.evidence import Evidence
from assertion.learning.storage import Head, Weights, read_model, write_model
from assertion.records import OVERRULES, Cue, Mention
from assertion.rules import RuleSet

UNITS = 1000  # weights are whole numbers of thousandths
HEAD_START = 3.0  # the score that the rules' verdict has before any clue is counted: odds of about 10 to 1
MARGIN = 0.25  # another label must beat the verdict's score by this much


def overrule(mention: Mention, attribute: str, value: str, by: str) -> None:
    """Give the mention this label. If that changes it, a cue that says so takes the place of the rule's."""
    if (old := mention.get(attribute)) != value:
        mention.set(attribute, value)
        if old:
            others = (cue for cue in mention.cues if cue.attribute != attribute)
            mention.cues = (*others, Cue(attribute, value, f"{by}{OVERRULES}{old}", *mention.span, *mention.span))


def decide(scores: Sequence[float], verdict: int, overrules: bool) -> tuple[int, float]:
    """The label that an attribute's scores lead to, and its log-odds before calibration."""
    scores = list(scores)
    if overrules and max(scores) > scores[verdict] + MARGIN:
        # A tie goes to the first label after the verdict. Stored models' labels depend on this order.
        verdict = max([*range(verdict + 1, len(scores)), *range(verdict)], key=scores.__getitem__)
    own = scores.pop(verdict)
    scores.sort()
    rival = scores.pop()
    return verdict, own - rival - math.log1p(sum([math.exp(score - rival) for score in scores]))


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `train` or `load`, and used through `Labeler(model=...)`. It never changes, so threads may share it."""

    rules: RuleSet
    heads: tuple[Head, ...]
    weights: Weights
    # "mentions", "groups", "folds" and "attributes", each of which has "learned" and a "reason" to show. One that was
    # cross-validated also has "n", "fixed", "broken", and "errors", "accuracy" and "f1" under "rules" and "model".
    report: dict[str, Any]
    digests: Digests = frozenset()  # of the notes that it learned from

    name = "model"
    slow = False

    @property
    def attributes(self) -> tuple[str, ...]:
        return self.rules.attributes

    def label_many(self, notes: Sequence[tuple[str, list[Mention]]]) -> None:
        self.rules.label_many(notes)
        for text, mentions in notes:
            self.relabel(text, mentions)

    def relabel(self, text: str, mentions: list[Mention]) -> list[Mention]:
        """Correct, in place, mentions that `rules` has labelled, and add confidence. An overruled cue is dropped."""
        for mention, scores in zip(mentions, self.scores(text, mentions), strict=True):
            mention.confidence = {}
            column = 0
            for head in self.heads:
                attribute, values = head.attribute, head.values
                verdict = values.index(getattr(mention, attribute))
                scores[column + verdict] += HEAD_START
                label, odds = decide(scores[column : column + len(values)], verdict, head.overrules)
                column += len(values)
                mention.confidence[attribute] = head.confidence(odds)
                if label != verdict:
                    setattr(mention, attribute, values[label])
                    mention.cues = tuple(cue for cue in mention.cues if cue.attribute != attribute)
        return mentions

    def scores(self, text: str, mentions: Sequence[Mention]) -> list[list[float]]:
        """For each mention, the sum of its clues' weights for every label. `rules` must have labelled the mentions."""
        zeros = (0,) * sum(len(head.values) for head in self.heads)
        scores: list[list[float]] = [[]] * len(mentions)
        for index, rows in self._evidence.read(text, mentions) if mentions else ():
            scores[index] = [sum(column) / UNITS for column in zip(zeros, *filter(None, rows), strict=True)]
        return scores

    @cached_property
    def _evidence(self) -> Evidence[tuple[int, ...]]:
        def summed(buckets: list[int]) -> tuple[int, ...]:
            """Empty where none of the clues has a weight."""
            return tuple(map(sum, zip(*filter(None, map(self.weights.get, buckets)), strict=True)))

        return Evidence(self.rules, summed)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules, self.heads, self.weights, self.report, self.digests)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that decides its labels."""
        content = (self.rules.fingerprint, [head[:4] for head in self.heads], sorted(self.weights.items()))
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as compressed JSON, whole or not at all."""
        write_model(path, (self.rules, self.heads, self.weights, self.report, self.digests))

    @staticmethod
    def load(path: str | PathLike[str]) -> "Model":
        """Read a model that builds on rules. `load_model` reads any."""
        base, heads, weights, report, digests = read_model(path)
        if not isinstance(base, RuleSet):
            raise InputError("this model builds on neural; read it with assertion.learning.load_model", str(path))
        return Model(base, heads, weights, report, digests)

    def __repr__(self) -> str:
        return f"<Model {self.fingerprint} on {self.rules.name}>"


def certainty(mentions: Iterable[Mention]) -> float:
    """The lowest confidence among an item's labels, or 1 with none. Sort by it to serve the least certain first."""
    return min((value for mention in mentions for value in (mention.confidence or {}).values()), default=1.0)
