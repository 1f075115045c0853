"""What an import or export did."""

from collections import Counter
from dataclasses import dataclass, field

from assertion.errors import InputError, printable

NAMED = 100  # faults, or files, that one message names


@dataclass
class Summary:
    """Filled in while the documents are read, so it also gives the progress."""

    format: str | None = None
    documents: int = 0
    mentions: int = 0
    progress: float = 0.0  # the share of the input that has been read
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[InputError] = field(default_factory=list)  # one for each document left out
    refused: bool = False  # there is a fault, and the user has not chosen to skip faulty documents
    unread_files: list[str] = field(default_factory=list)  # those of a folder or zip that the format doesn't use
    labelled: Counter[str] = field(default_factory=Counter)  # how many labels each attribute and question got

    def count(self, what: str, number: int = 1) -> None:
        """Record things that were changed or left out. `what` describes them in the plural."""
        if number:
            self.counts[what] += number

    @property
    def notes(self) -> list[str]:
        """What was changed or left out, in sentences fit to show to the user."""
        notes = [f"{what}: {number:,}." for what, number in self.counts.items()]
        if self.unread_files:
            notes.append(f"Files that were not read: {', '.join(first_few(self.unread_files))}.")
        if not self.refused:
            notes += first_few([f"Left out: {fault}." for fault in self.faults])
        return [printable(note) for note in notes]


def first_few(lines: list[str]) -> list[str]:
    return lines if len(lines) <= NAMED else [*lines[:NAMED], f"and {len(lines) - NAMED:,} more"]
