"""The records that every part of the library reads and writes.

Offsets are Unicode code points into the document's text, end exclusive.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Each attribute's values. The first is what a mention is when no cue says otherwise.
ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "status": ("present", "absent", "ambiguous"),
    "temporality": ("recent", "historical", "hypothetical"),
    "experiencer": ("patient", "other"),
}

Span = tuple[int, int]


class Cue(NamedTuple):
    """Why an algorithm gave a label: the rule, the words that it matched, and the text that they govern."""

    attribute: str
    value: str
    rule: str  # names one lexicon entry, and survives edits to the others
    start: int
    end: int
    scope_start: int
    scope_end: int


@dataclass(slots=True)
class Mention:
    """A span that names a finding or disease. An attribute that is None is not labelled."""

    start: int
    end: int
    status: str | None = None
    temporality: str | None = None
    experiencer: str | None = None
    code: str | None = None  # the concept's code in its vocabulary
    cues: tuple[Cue, ...] = ()
    confidence: dict[str, float] | None = None  # by attribute; only models give it

    @property
    def span(self) -> Span:
        return self.start, self.end

    def labels(self) -> dict[str, str]:
        """The attributes that are labelled, with their values."""
        return {name: value for name in ATTRIBUTES if (value := getattr(self, name))}

    def to_json(self) -> dict[str, Any]:
        """The mention as the exchange format has it."""
        data: dict[str, Any] = {"start": self.start, "end": self.end, **self.labels()}
        if self.code:
            data["code"] = self.code
        if self.cues:
            data["cues"] = [cue._asdict() for cue in self.cues]
        if self.confidence:
            data["confidence"] = self.confidence
        return data


@dataclass(slots=True)
class Document:
    """A note. `mentions` is None where nobody has looked for them, and empty where there are none."""

    id: str
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    mentions: list[Mention] | None = None
    rater: str | None = None  # whose labels these are, where the file says
    file: str | None = field(default=None, compare=False)  # where it was read, for error messages
    line: int | None = field(default=None, compare=False)

    def group(self, by: str = "patient") -> str:
        """The cluster that splits, folds and intervals keep together. With no such field, the document's own."""
        value = self.meta.get(by)
        return f"document:{self.id}" if value is None or value == "" else f"{by}:{value}"
