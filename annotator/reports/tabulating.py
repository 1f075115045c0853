"""The evidence as arrays, which is how the library's scorer takes it.

notes       a row for each rated note
items       for each rated item, with the position of its `note`
tasks       for each finished task, with the position of its `item`
gold        for each gold mention, likewise
judgments   for each mention of a task as it was finished blind, with the position of its `task` too
rejected    for each fixed mention that the gold turned down, with the position of its `item`
rejections  for each that a task turned down, with the position of its `task` too
and for each system, its output, the spans that it finds, and for each item its answers
"""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.adjudication.evidence import BLANK, RatedNote, StudyRecord
from annotator.adjudication.gathering import drawn_together, notes_to_rate
from annotator.adjudication.models import Outcome
from annotator.adjudication.systems import System
from annotator.corpus.models import Split
from annotator.studies.models import Study
from assertion import Mention, Schema
from assertion.records import Span
from assertion.scoring import MentionRows, PositiveRule, encode_labels
from assertion.stats.arrays import Bools, Ints, encode

Columns = dict[str, NDArray[Any]]
Arrays = dict[str, Columns]  # by the table names in this module's docstring

NO_SECTION, NO_CUE = "no section", "(no cue)"
LONGEST_TERM = 80
POSITIONS = {"note": "notes", "item": "items", "task": "tasks"}  # the columns that point to another table's rows
NOTE_COLUMNS = {
    **dict.fromkeys(["key", "patient_notes", "drawn_notes"], int),
    **dict.fromkeys(["group", "split", "meta"], object),
    "unrated": bool,
}
ITEM_COLUMNS = {
    **dict.fromkeys(["key", "rated_under", "fixed_under"], int),
    **dict.fromkeys(["pilot", "unaided", "searched", "suggested"], bool),
    **dict.fromkeys(["stratum", "state", "way", "excluded_for"], object),
}
TASK_COLUMNS = {
    "day": int,
    "seconds": float,
    **dict.fromkeys(["imported", "exposed"], bool),
    **dict.fromkeys(["rater", "guidelines_version", "suggested_by"], object),
}


def tabulate(record: StudyRecord, notes: Sequence[RatedNote], systems: Iterable[System]) -> Arrays:
    """A system that has not labelled all these notes gets no table."""
    schema, items = record.schema, [item for note in notes for item in note.items]
    tasks = [task for item in items for task in item.tasks]
    note_of, item_of = _owners([note.items for note in notes]), _owners([item.tasks for item in items])
    of_item = [notes[position] for position in note_of.tolist()]
    blind = np.array([task.blind is not None for task in tasks], dtype=bool)
    judgments = _placed(schema, [of_item[item] for item in item_of.tolist()], [task.blind or [] for task in tasks])
    rejections, gold = _spans([task.rejected for task in tasks]), [item.mentions for item in items]
    answered = _answers(schema, [task.blind_answers for task in tasks])
    tables = {
        "notes": _columns(notes, NOTE_COLUMNS),
        "items": _columns(items, ITEM_COLUMNS) | _answers(schema, [item.answers for item in items]) | {"note": note_of},
        "tasks": _columns(tasks, TASK_COLUMNS) | answered | {"item": item_of, "blind": blind},
        "gold": _placed(schema, of_item, gold) | _concepts(record.rule, gold),
        "rejected": _spans([item.rejected for item in items]),
    }
    for name, table in ("judgments", judgments), ("rejections", rejections):
        tables[name] = table | {"task": table["item"], "item": item_of[table["item"]]}
    for system in systems:
        if all(system.name in note.outputs for note in notes):
            tables |= output_tables(record, notes, system)
    return tables


def output_tables(record: StudyRecord, notes: Sequence[RatedNote], system: System) -> Arrays:
    schema, of_item = record.schema, [note for note in notes for _ in note.items]
    shares = [share for note in notes for share in by_item(note, note.outputs[system.name].mentions)]
    phrases = [_phrase(note, mention) for note, share in zip(of_item, shares, strict=True) for mention in share]
    output = _placed(schema, of_item, shares) if system.stored else _labelled(schema, shares)
    output |= _marks(notes, shares) | {"positive": _concepts(record.rule, shares)["positive"]}
    found = [share for note in notes for share in by_item(note, note.outputs[system.name].found or [])]
    said = [note.outputs[system.name] for note in of_item]
    return {
        table_of(system): output | {"phrase": np.array(phrases, dtype=object)},
        f"found by {table_of(system)}": _labelled(Schema(), found)
        | _concepts(record.rule, found)
        | _marks(notes, found),
        f"answers of {table_of(system)}": _columns(said, {"silent": bool})
        | _answers(schema, [e.answers for e in said]),
    }


def table_of(system: System) -> str:
    return repr((system.name, system.fingerprint, system.vocabulary, system.sources))


def join(parts: Sequence[Arrays]) -> Arrays:
    """Concatenate the parts. Only the tables that every part has are kept."""
    starts = {
        column: np.cumsum([0, *(len(next(iter(part[table].values()))) for part in parts)])
        for column, table in POSITIONS.items()
    }

    def joined(table: str, column: str) -> NDArray[Any]:
        pieces = [part[table][column] for part in parts]
        return np.concatenate([*map(np.add, pieces, starts[column])] if column in starts else pieces)

    common = [table for table in parts[0] if all(table in part for part in parts)]
    return {table: {column: joined(table, column) for column in parts[0][table]} for table in common}


def take(table: Columns, rows: Bools | Ints) -> Columns:
    return {name: column[rows] for name, column in table.items()}


def mention_rows(schema: Schema, table: Columns, owner: str = "item") -> MentionRows:
    return MentionRows(table[owner], table["start"], table["end"], {n: table[f"label {n}"] for n in schema.names})


class Evidence:
    """The tables of a release, or of the `live` study, for one reader, to whom the `withheld` items are hidden."""

    def __init__(
        self, record: StudyRecord, tables: Arrays, withheld: Iterable[int] = (), live: Study | None = None
    ) -> None:
        self.record, self.schema, self.tables, self.live = record, record.schema, tables, live
        self.notes, self.items = tables["notes"], tables["items"]
        self.hidden: Bools = np.isin(self.items["key"], list(withheld))
        self.test: Bools = (self.notes["split"] == Split.TEST.value)[self.items["note"]]

    @cached_property
    def note_clusters(self) -> Ints:
        return encode(self.notes["group"])[0]

    @property
    def clusters(self) -> Ints:
        """Each item's cluster, which is usually its patient."""
        return np.asarray(self.note_clusters[self.items["note"]])

    # These two depend on notes in other blocks of the cache, so a live study is asked for them afresh.

    @cached_property
    def patient_notes(self) -> Ints:
        """For each note, how many of its patient's notes have something to rate."""
        return self._looked_up(notes_to_rate(self.live), "group") if self.live else self.notes["patient_notes"]

    @cached_property
    def drawn_notes(self) -> Ints:
        """For each note, how many notes its drawn unit has."""
        return self._looked_up(drawn_together(self.live), "key") if self.live else self.notes["drawn_notes"]

    def _looked_up(self, sizes: Mapping[Any, int], column: str) -> Ints:
        return np.array([sizes.get(each, 0) for each in self.notes[column].tolist()], dtype=np.int64)

    def has(self, system: System) -> bool:
        return table_of(system) in self.tables

    def output(self, system: System) -> Columns:
        """A system that was run on the gold's spans takes its term, section and sentence columns from the gold."""
        return self.tables["gold"] | self.tables[table_of(system)]

    def found(self, system: System) -> Columns:
        return self.tables[table_of(system) if system.stored else f"found by {table_of(system)}"]

    def answers(self, system: System) -> Columns:
        return self.tables[f"answers of {table_of(system)}"]


def _columns(rows: Sequence[object], types: Mapping[str, type]) -> Columns:
    return {name: np.fromiter((getattr(row, name) for row in rows), kind, len(rows)) for name, kind in types.items()}


def _owners(lists: Sequence[Sequence[object]]) -> Ints:
    return np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), int))


def by_item(note: RatedNote, mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Give each mention to the first item that it overlaps. A quote not in the note goes to the first gold item."""
    ends, shares = [item.end for item in note.items], [list[Mention]() for _ in note.items]
    for mention in mentions:
        index = bisect_right(ends, mention.start)
        if index < len(ends) and note.items[index].start < mention.end:
            shares[index].append(mention)
        elif mention.start >= len(note.text):
            states = [item.state for item in note.items]
            if places := [states.index(state) for state in (Outcome.State.GOLD, BLANK) if state in states]:
                shares[places[0]].append(mention)
    return shares


def _labelled(schema: Schema, shares: Sequence[Sequence[Mention]]) -> Columns:
    rows = MentionRows.of(schema, shares)
    labels = {f"label {name}": codes for name, codes in rows.labels.items()}
    return {"item": rows.owner, "start": rows.start, "end": rows.end, **labels}


def _spans(shares: Sequence[Sequence[Span]]) -> Columns:
    start, end = np.array([span for share in shares for span in share], dtype=np.int64).reshape(-1, 2).T
    return {"item": _owners(shares), "start": start, "end": end}


def _answers(schema: Schema, answers: Sequence[Mapping[str, str]]) -> Columns:
    return {f"answer {q.name}": encode_labels(q, (given.get(q.name) for given in answers)) for q in schema.questions}


def _concepts(rule: PositiveRule, shares: Sequence[Sequence[Mention]]) -> Columns:
    mentions = [mention for share in shares for mention in share]
    codes = np.array([_code(mention) for mention in mentions], dtype=object)
    return {"code": codes, "positive": np.fromiter(map(rule.holds, mentions), bool, len(mentions))}


def _code(mention: Mention) -> str:
    return sys.intern(mention.code or "")  # so that the cache stores each code once


def _marks(notes: Sequence[RatedNote], shares: Sequence[Sequence[Mention]]) -> Columns:
    """Flag the mentions that are not in the note, or that raters rejected. `shares` has a list for each item."""
    places = [(note, item) for note in notes for item in note.items]
    marks = [
        (mention.start >= len(note.text), any(a < mention.end and mention.start < z for a, z in item.rejected))
        for (note, item), share in zip(places, shares, strict=True)
        for mention in share
    ]
    unplaced, rejected = np.array(marks, dtype=bool).reshape(-1, 2).T
    return {"unplaced": unplaced, "refuted": unplaced | rejected}


def _placed(schema: Schema, notes: Sequence[RatedNote], shares: Sequence[Sequence[Mention]]) -> Columns:
    """Labels, with each mention's term, concept, section and sentence. `shares[i]` holds mentions of `notes[i]`."""
    places = [_place(note, mention) for note, share in zip(notes, shares, strict=True) for mention in share]
    types = {"term": object, "code": object, "section": object, "sentence": int, "negating": bool}
    details: Columns = {
        name: np.array([row[i] for row in places], kind) for i, (name, kind) in enumerate(types.items())
    }
    return _labelled(schema, shares) | details


def _place(note: RatedNote, mention: Mention) -> tuple[str, str, str, int, bool]:
    def around(stretches: Sequence[Any], otherwise: tuple[Any, ...]) -> Any:
        index = bisect_right(stretches, mention.start, key=itemgetter(0))
        return stretches[index - 1] if index else otherwise

    # Name a section by its kind, since its heading would quote the note.
    _, end, kind = around(note.sections, (0, 0, ""))
    section = kind.replace("_", " ") if mention.start < end else NO_SECTION
    return _words(note, *mention.span), _code(mention), section, *around(note.sentences, (0, False))


def _phrase(note: RatedNote, mention: Mention) -> str:
    """The words of the cue that gave its status, for the 2001 paper's table."""
    for cue in mention.cues:
        if cue.attribute == "status" and not cue.overrules:
            return re.sub(r"\d+", "#", _words(note, cue.start, cue.end)) or NO_CUE
    return NO_CUE


def _words(note: RatedNote, start: int, end: int) -> str:
    """The words of a span, in lower case and with single spaces."""
    return " ".join(note.text[start:end].lower().split())[:LONGEST_TERM]
