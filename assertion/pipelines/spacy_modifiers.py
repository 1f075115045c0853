"""Cues in the shape of medspaCy's modifiers, so that its displays, post-processing rules and tables still work."""

from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Span


class ModifierRule(NamedTuple):
    literal: str
    category: str
    direction: str


@dataclass(frozen=True)
class Modifier:
    """A cue. Its spans count tokens."""

    category: str
    direction: str
    literal: str  # names the rule
    modifier_span: tuple[int, int]
    scope_span: tuple[int, int]

    @property
    def rule(self) -> ModifierRule:
        return ModifierRule(self.literal, self.category, self.direction)

    # medspaCy's `visualize_dep` reads these two.
    @property
    def _start(self) -> int:
        return self.modifier_span[0]

    @property
    def _end(self) -> int:
        return self.modifier_span[1]


@dataclass
class ModifierGraph:
    """Which modifier acts on which entity. spaCy can't save spans, so a saved document keeps only the modifiers."""

    modifiers: list[Modifier]
    targets: list[Span] = field(default_factory=list)
    edges: list[tuple[Span, Modifier]] = field(default_factory=list)


@srsly.msgpack_encoders("pertinent")  # type: ignore[untyped-decorator]
def _encode(value: Any, chain: Any = None) -> Any:
    """spaCy saves documents, and passes them between processes, by msgpack."""
    if isinstance(value, Modifier):
        return {"pertinent_modifier": astuple(value)}
    if isinstance(value, ModifierGraph):
        return {"pertinent_graph": value.modifiers}
    return value if chain is None else chain(value)


@srsly.msgpack_decoders("pertinent")  # type: ignore[untyped-decorator]
def _decode(value: Any, chain: Any = None) -> Any:
    if "pertinent_modifier" in value:
        category, direction, literal, words, scope = value["pertinent_modifier"]
        return Modifier(category, direction, literal, tuple(words), tuple(scope))
    if "pertinent_graph" in value:
        return ModifierGraph(list(value["pertinent_graph"]))
    return value if chain is None else chain(value)
