"""Whose labels a file holds, or an export is to hold."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    NOTES = "notes"  # texts and spans alone
    RATER = "rater"
    GOLD = "gold"
    RUN = "run"


@dataclass(frozen=True)
class Layer:
    """A rater layer with no name takes each document's rater from the file."""

    kind: Kind = Kind.NOTES
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else str(self.kind)
