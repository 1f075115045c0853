"""A trained model: weights that correct a rule set's verdicts. Labelling with it is plain Python."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

from assertion.learning.evidence import clues, hashed
from assertion.records import ATTRIBUTES, Mention
from assertion.rules import RuleSet

HEAD_START = 3.0  # the score that the rules' verdict has before any clue is counted: odds of about 10 to 1
MARGIN = 0.5  # how far another label's score must pass it


class Head(NamedTuple):
    """How one attribute is decided."""

    attribute: str
    overrules: bool  # if not, the label is the rules' and the model adds only its confidence
    slope: float  # these two turn a label's log-odds into those of its being right
    intercept: float


def decide(scores: Sequence[float], verdict: int, overrules: bool) -> tuple[int, float]:
    """The label that an attribute's scores lead to, and its log-odds before calibration."""
    others = list(scores)
    others[verdict] += HEAD_START
    top = max(others)
    label = others.index(top) if overrules and top > others[verdict] + MARGIN else verdict
    own = others.pop(label)
    rival = max(others)
    return label, own - rival - math.log(sum([math.exp(score - rival) for score in others]))


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `train` or `load`, and used through `Labeler(model=...)`. It never changes, so threads may share it."""

    rules: RuleSet
    heads: tuple[Head, ...]
    weights: dict[int, tuple[float, ...]]  # by a clue's hash: a score for each value of each head in turn
    report: dict[str, Any]  # what cross-validation showed; docs/learning.md describes it

    def relabel(self, text: str, mentions: list[Mention]) -> list[Mention]:
        """Copies of mentions that `rules` has labelled, corrected and with confidence. An overruled cue is dropped."""
        result = list(mentions)
        width = sum(len(ATTRIBUTES[head.attribute]) for head in self.heads)
        for index, found in clues(text, mentions, self.rules) if mentions else ():
            rows = filter(None, map(self.weights.get, hashed(found)))
            scores = list(map(sum, zip((0.0,) * width, *rows, strict=True)))
            mention = result[index] = replace(mentions[index])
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
        return result

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that decides its labels."""
        content = (self.rules.fingerprint, [tuple(head) for head in self.heads], sorted(self.weights.items()))
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as compressed JSON, whole or not at all."""
        from assertion.learning.storage import write_model

        write_model(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Model":
        """Read a model. Nothing in the file is ever run, and a damaged one raises InputError."""
        from assertion.learning.storage import read_model

        return read_model(path)

    def __repr__(self) -> str:
        return f"<Model {self.fingerprint} on {self.rules.name}>"


def certainty(mentions: Iterable[Mention]) -> float:
    """The lowest confidence among an item's labels, or 1 with none. Sort by it to serve the least certain first."""
    return min((value for mention in mentions for value in (mention.confidence or {}).values()), default=1.0)
