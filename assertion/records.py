"""The records that every part of the library reads and writes.

Offsets are Unicode code points into the document's text, end exclusive.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from typing import Any, NamedTuple

from assertion.errors import InputError
from assertion.schema import CODE, STANDARD

# The standard schema's values, for the engines. Other code is handed a Schema.
ATTRIBUTES = STANDARD.values
_FIELDS = frozenset({*ATTRIBUTES, CODE})

Span = tuple[int, int]
OVERRULES = " overrules "


class Cue(NamedTuple):
    """Why an algorithm gave a label: the rule, the words that it matched, and the text that they govern."""

    attribute: str
    value: str
    rule: str  # names one lexicon entry, and survives edits to the others
    start: int
    end: int
    scope_start: int
    scope_end: int

    @property
    def overrules(self) -> bool:
        """Whether a model changed the label. The rule is then, say, "neural overrules absent", on the mention."""
        return OVERRULES in self.rule and (self.start, self.end) == (self.scope_start, self.scope_end)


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
    own: dict[str, str] | None = None  # labels for the attributes that a study adds to the standard three

    @classmethod
    def labelled(cls, start: int, end: int, labels: Mapping[str, str | None], code: str | None = None) -> "Mention":
        """A mention with the given labels, by attribute."""
        mention, own = cls(start, end, code=code), {}
        for name, value in labels.items():
            if name in _FIELDS:
                setattr(mention, name, value)
            elif value:
                own[name] = value
        mention.own = own or None
        return mention

    @property
    def span(self) -> Span:
        return self.start, self.end

    def get(self, attribute: str) -> str | None:
        """Its label for any attribute, standard or a study's own; or for "code", its concept."""
        if attribute in _FIELDS:
            value: str | None = getattr(self, attribute)
            return value
        return self.own.get(attribute) if self.own else None

    def set(self, attribute: str, value: str | None) -> None:
        """Give it a label, or with None take the label away."""
        if attribute in _FIELDS:
            setattr(self, attribute, value)
        else:
            own = {**(self.own or {}), attribute: value}
            self.own = {name: label for name, label in own.items() if label} or None

    def labels(self) -> dict[str, str]:
        """The attributes that are labelled, with their values."""
        labels = {}
        # Written out, since every import and export calls this for each mention, and a loop takes three times as long.
        if self.status:
            labels["status"] = self.status
        if self.temporality:
            labels["temporality"] = self.temporality
        if self.experiencer:
            labels["experiencer"] = self.experiencer
        return labels | self.own if self.own else labels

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


class Quote(NamedTuple):
    """A mention given by its words alone, as a language model gives it."""

    text: str
    labels: dict[str, str]
    code: str | None = None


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
    answers: dict[str, str] = field(default_factory=dict)  # to the questions about the whole note, by name
    unplaced: list[Quote] = field(default_factory=list)  # a system's quotes that are not in the text: false positives
    id_made_up: bool = field(default=False, compare=False)  # the file gave it no id

    def group(self, by: str = "patient") -> str:
        """The cluster that splits, folds and intervals keep together. With no such field, the document's own."""
        value = self.meta.get(by)
        return f"document:{self.id}" if value is None or value == "" else f"{by}:{value}"


def mentions_at(spans: Iterable[Sequence[int]], length: int) -> list[Mention]:
    """Unlabelled mentions at these spans, which are checked against the length of their text."""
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
