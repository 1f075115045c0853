"""A trained model: weights that correct a rule set's verdicts. Labelling with it is plain Python."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

from assertion.learning.evidence import Evidence
from assertion.learning.storage import Head, Weights, read_model, write_model
from assertion.records import ATTRIBUTES, Mention
from assertion.rules import RuleSet

UNITS = 1000  # weights are whole numbers of thousandths
HEAD_START = 3.0  # the score that the rules' verdict has before any clue is counted: odds of about 10 to 1
MARGIN = 0.25  # how far another label's score must pass it


def decide(scores: Sequence[float], verdict: int, overrules: bool) -> tuple[int, float]:
    """The label that an attribute's scores lead to, and its log-odds before calibration."""
    scores = list(scores)
    scores[verdict] += HEAD_START
    if overrules and max(scores) > scores[verdict] + MARGIN:
        # Of equal rivals, the first after the verdict wins, as it did when the stored models were validated.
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
    report: dict[str, Any]  # what cross-validation showed; docs/learning.md describes it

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
        for index, rows in self._evidence.read(text, mentions) if mentions else ():
            mention = mentions[index]
            scores = [sum(column) / UNITS for column in zip(self._zeros, *filter(None, rows), strict=True)]
            mention.confidence = {}
            column = 0
            for attribute, overrules, slope, intercept in self.heads:
                values = ATTRIBUTES[attribute]
                verdict = values.index(getattr(mention, attribute))
                label, odds = decide(scores[column : column + len(values)], verdict, overrules)
                column += len(values)
                mention.confidence[attribute] = round((1 + math.tanh((slope * odds + intercept) / 2)) / 2, 4)
                if label != verdict:
                    setattr(mention, attribute, values[label])
                    mention.cues = tuple(cue for cue in mention.cues if cue.attribute != attribute)
        return mentions

    @cached_property
    def _zeros(self) -> tuple[int, ...]:
        return (0,) * sum(len(ATTRIBUTES[head.attribute]) for head in self.heads)

    @cached_property
    def _evidence(self) -> Evidence[tuple[int, ...]]:
        def summed(buckets: list[int]) -> tuple[int, ...]:
            """Empty where none of the clues has a weight."""
            return tuple(map(sum, zip(*filter(None, map(self.weights.get, buckets)), strict=True)))

        return Evidence(self.rules, summed)

    def __reduce__(self) -> tuple[type["Model"], tuple[Any, ...]]:
        return Model, (self.rules, self.heads, self.weights, self.report)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that decides its labels."""
        content = (self.rules.fingerprint, [tuple(head) for head in self.heads], sorted(self.weights.items()))
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as compressed JSON, whole or not at all."""
        write_model(path, self.rules, self.heads, self.weights, self.report)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Model":
        """Read a model. Nothing in the file is ever run, and a damaged one raises InputError."""
        return Model(*read_model(path))

    def __repr__(self) -> str:
        return f"<Model {self.fingerprint} on {self.rules.name}>"


def certainty(mentions: Iterable[Mention]) -> float:
    """The lowest confidence among an item's labels, or 1 with none. Sort by it to serve the least certain first."""
    return min((value for mention in mentions for value in (mention.confidence or {}).values()), default=1.0)
