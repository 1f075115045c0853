"""A trained model: weights that correct a rule set's verdicts. Labelling with it is plain Python."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import lshift
from os import PathLike
from struct import Struct
from typing import Any, NamedTuple

from assertion.learning.evidence import Evidence
from assertion.records import ATTRIBUTES, Mention
from assertion.rules import RuleSet

UNITS = 1000  # weights are whole numbers of thousandths
HEAD_START = 3.0  # the score that the rules' verdict has before any clue is counted: odds of about 10 to 1
MARGIN = 0.25  # how far another label's score must pass it


class Head(NamedTuple):
    """How one attribute is decided."""

    attribute: str
    overrules: bool  # if not, the label is the rules' and the model adds only its confidence
    slope: float  # these two turn a label's log-odds into those of its being right
    intercept: float


def decide(scores: Sequence[float], verdict: int, overrules: bool) -> tuple[int, float]:
    """The label that an attribute's two or three scores lead to, and its log-odds before calibration."""
    own = scores[verdict] + HEAD_START
    best, other = (verdict + 1) % len(scores), (verdict + 2) % len(scores)
    rival, third = scores[best], scores[other] if other != verdict else -math.inf
    if third > rival:
        best, rival, third = other, third, rival
    if overrules and rival > own + MARGIN:
        verdict, own, rival = best, rival, own
        if third > rival:
            rival, third = third, rival
    return verdict, own - rival - math.log1p(math.exp(third - rival))


class _Scorer:
    """Adds up rows of weights. A row is packed into one integer, 32 bits a column, so one `sum` adds every column."""

    def __init__(self, model: "Model") -> None:
        width = sum(len(ATTRIBUTES[head.attribute]) for head in model.heads)
        shifts, self._columns = range(0, 32 * width, 32), Struct(f"<{width}i")
        self._offset = sum(1 << shift + 31 for shift in shifts)  # keeps a negative column from borrowing
        packed = {bucket: sum(map(lshift, row, shifts)) for bucket, row in model.weights.items()}.get
        self._evidence = Evidence(model.rules, lambda buckets: sum(filter(None, map(packed, buckets))))

    def scores(self, text: str, mentions: list[Mention]) -> Iterator[tuple[Mention, list[float]]]:
        for index, rows in self._evidence.read(text, mentions):
            total = (sum(rows, self._offset) ^ self._offset).to_bytes(self._columns.size, "little")
            yield mentions[index], [column / UNITS for column in self._columns.unpack(total)]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `train` or `load`, and used through `Labeler(model=...)`. It never changes, so threads may share it."""

    rules: RuleSet
    heads: tuple[Head, ...]
    weights: dict[int, tuple[int, ...]]  # by a clue's hash: a score for each value of each head in turn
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
        for mention, scores in self._scorer.scores(text, mentions) if mentions else ():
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
    def _scorer(self) -> _Scorer:
        return _Scorer(self)

    def __reduce__(self) -> tuple[type["Model"], tuple[Any, ...]]:
        return Model, (self.rules, self.heads, self.weights, self.report)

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
