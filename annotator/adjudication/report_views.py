"""One view of a report, and the JSON in which a release stores it.

A stored view must open in every later version. A field that is added to one of the KINDS needs a default, and one that
is renamed or removed needs a migration.
"""

import json
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from assertion.exhibits import Chart, Count, Exhibit, Point, PValue, Remark, Table
from assertion.stats import Estimate

KINDS: dict[str, Any] = {kind.__name__: kind for kind in (Table, Chart, Remark, Point, Count, Estimate)}


@dataclass(frozen=True)
class ReportView:
    """What one page or file of a report says, before it is drawn."""

    chapters: list[tuple[str, list[Exhibit]]] = field(default_factory=list)  # each with its heading, which may be empty
    caveats: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)  # as `pertinent report --json` prints them
    warning: str = ""  # why these may not be the figures that the release had when it was frozen

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for _, exhibits in self.chapters for exhibit in exhibits]

    @property
    def notes(self) -> list[str]:
        """The caveats, and then any warning."""
        return [*self.caveats, *filter(None, [self.warning])]

    def with_notes(self, exhibit: Exhibit) -> Exhibit:
        """For an exhibit that is downloaded alone. A table takes all the notes along, and a passage the warning."""
        if isinstance(exhibit, Table):
            return replace(exhibit, notes=[*exhibit.notes, *self.notes])
        return replace(exhibit, meaning=f"{exhibit.meaning} {self.warning}") if self.warning else exhibit

    def to_json(self) -> str:
        return json.dumps(vars(self) | {"chapters": _plain(self.chapters)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, stored: str, *, links: bool = True) -> "ReportView":
        """Without `links`, each count is a plain number."""
        data = json.loads(stored)
        return cls(**data | {"chapters": [(title, _typed(each, links)) for title, each in data["chapters"]]})


def _plain(value: Any) -> Any:
    """An object becomes {the name of its class: its fields}."""
    if isinstance(value, PValue):
        return {"PValue": float(value)}
    if isinstance(value, Count | Point):
        parts = value._asdict()
    elif is_dataclass(value):
        parts = {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    else:
        return [*map(_plain, value)] if isinstance(value, list | tuple) else value
    return {type(value).__name__: {name: _plain(part) for name, part in parts.items()}}


def _typed(value: Any, links: bool) -> Any:
    match value:
        case list():
            return [_typed(each, links) for each in value]
        case {"PValue": number}:
            return PValue(number)
        case {"Count": parts} if not links:
            return parts["value"]
        case dict() if value.keys() & KINDS.keys():
            [(kind, parts)] = value.items()
            return KINDS[kind](**{name: _typed(part, links) for name, part in parts.items()})
    return value
