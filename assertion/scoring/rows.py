"""Mentions as arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from assertion.errors import InputError
from assertion.records import Mention
from assertion.schema import Attribute, Question, Schema
from assertion.stats.arrays import MISSING, Bools, Ints
from assertion.stats.spans import Spans


def encode_labels(attribute: Attribute | Question, labels: Iterable[str | None]) -> Ints:
    """Each label's position among the attribute's values, and MISSING for None."""
    code = {None: MISSING} | {value: position for position, value in enumerate(attribute.values)}
    try:
        return np.fromiter(map(code.__getitem__, labels), dtype=np.int64)
    except KeyError as error:
        raise InputError(f"“{error.args[0]}” is not a value of {attribute.name}") from None


@dataclass(frozen=True, eq=False)
class MentionRows:
    """A row for each mention of some items or tasks, in the order given. Make it once, and score it many times."""

    owner: Ints  # the position of the mention's item or task
    start: Ints
    end: Ints
    labels: Mapping[str, Ints]  # by attribute, as `encode_labels` gives them

    @classmethod
    def of(cls, schema: Schema, owners: Iterable[Sequence[Mention]]) -> Self:
        """From the mentions of each item or task."""
        return cls._gather(schema, list(owners), getattr)

    @classmethod
    def from_json(cls, schema: Schema, owners: Iterable[Sequence[dict[str, Any]]]) -> Self:
        """The same, from mentions as the exchange format has them."""
        return cls._gather(schema, list(owners), dict.__getitem__)

    @classmethod
    def _gather(cls, schema: Schema, owners: Sequence[Sequence[Any]], offset: Any) -> Self:
        mentions = list(chain.from_iterable(owners))
        owner = np.repeat(np.arange(len(owners)), np.fromiter(map(len, owners), dtype=np.int64))
        start, end = (np.array([offset(m, edge) for m in mentions], dtype=np.int64) for edge in ("start", "end"))
        labels = {each.name: encode_labels(each, [m.get(each.name) for m in mentions]) for each in schema.attributes}
        return cls(owner, start, end, labels)

    def __len__(self) -> int:
        return len(self.owner)

    @property
    def labelled(self) -> list[str]:
        """The attributes that any mention has."""
        return [name for name, codes in self.labels.items() if (codes != MISSING).any()]

    def spans(self, chosen: Bools | slice = slice(None)) -> Spans:
        return Spans(self.owner[chosen], self.start[chosen], self.end[chosen])

    def relabelled(self, attribute: str, codes: Ints) -> Self:
        """A copy with other labels for one attribute."""
        return replace(self, labels={**self.labels, attribute: codes})
