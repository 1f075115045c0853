"""What `score_notes` is given: each note with the gold's labels and a system's, and how the notes were sampled."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from assertion.records import Mention, Quote, Span


class Level(StrEnum):
    """What is counted. A note is made up of mentions, and a patient of notes."""

    MENTION = "mention"
    NOTE = "note"
    PATIENT = "patient"

    def holds(self, other: "Level") -> bool:
        return list(Level).index(self) >= list(Level).index(other)


class NoteLabels(NamedTuple):
    """What the gold or a system says of one note. `mentions` is None where it has not looked for any."""

    mentions: Sequence[Mention] | None = None
    answers: Mapping[str, str] = MappingProxyType({})
    unplaced: Sequence[Quote] = ()  # a system's quotes that are not in the note


class PairedNote(NamedTuple):
    """A note, or an item of one. Give a patient's notes that have no gold too, so that they can be counted."""

    id: Hashable
    group: Hashable  # its patient, and its cluster
    gold: NoteLabels
    system: NoteLabels
    searched: bool = True  # whether raters could mark mentions of their own here
    rejected: Collection[Span] = ()  # the fixed mentions that raters rejected
    stratum: int | None = None  # if it was drawn into a sample


class Sampling(NamedTuple):
    """A stratified sample of patients, of notes, or at the mention level of items that are parts of notes."""

    level: Level
    population: Sequence[int]  # how many patients, notes or items each stratum has in the corpus
    # If the strata are this system's own results for a concept: by its code, whether each stratum is positive.
    calls: Mapping[str, Sequence[bool]] = MappingProxyType({})
