"""The kinds of derived row. Every row starts with its document's key, and a label is its code in `assertion.stats`."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from annotator.adjudication.models import Outcome, Source
from annotator.adjudication.settling import UNSETTLED
from annotator.corpus.engines import labeler
from annotator.corpus.models import Run, Split, Vocabulary
from annotator.corpus.spans import deal
from annotator.reports.derived.batches import Batch, Entry, Note
from annotator.reports.systems import System
from annotator.studies.models import Study
from assertion import ATTRIBUTES, Mention, __version__
from assertion.rules import has_negation_phrase
from assertion.stats import MISSING

LAYOUT = 1  # raise it when a row's meaning changes
KEY, NUMBER, FLAG = "<i8", "<i4", "?"
WORD = "<u4"  # a string, stored as a code
LABELS = dict.fromkeys(ATTRIBUTES, "i1")
SPAN = {"item": KEY, "start": NUMBER, "end": NUMBER}
LONGEST_VALUE = 80

Rows = Iterator[tuple[Any, ...]]


@dataclass(frozen=True)
class Kind:
    name: str
    columns: dict[str, str]
    derive: Callable[[Batch, Note], Iterable[tuple[Any, ...]]]
    basis: str = ""  # whatever else its rows depend on
    live: bool = False  # it comes from the raters' work, which a release doesn't hold

    @property
    def dtype(self) -> np.dtype[np.void]:
        return np.dtype([("document", KEY), *self.columns.items()])

    @property
    def worded(self) -> list[str]:
        return [name for name, kind in self.columns.items() if kind == WORD]

    def fingerprint(self, study: Study) -> str:
        design = study.unit, study.group_by, study.seed, study.reshaping
        parts = LAYOUT, __version__, labeler().fingerprint, design, self.columns, self.basis
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def _labels(mention: Mention) -> list[int]:
    return [values.index(v) if (v := mention.get(name)) else MISSING for name, values in ATTRIBUTES.items()]


def _searched(entry: Entry) -> bool:
    """Whether its gold's spans were found by people, or imported, and so can judge an algorithm's."""
    return entry.open or Source.IMPORTED in entry.sources


def _documents(batch: Batch, note: Note) -> Rows:
    yield int.from_bytes(hashlib.blake2b(note.group.encode(), digest_size=7).digest()), note.split == Split.TEST


def _items(batch: Batch, note: Note) -> Rows:
    for entry in note.entries:
        standing = entry.state == Outcome.State.GOLD, entry.state in UNSETTLED
        yield entry.item, *standing, entry.suggested, entry.pilot, entry.unaided, _searched(entry), entry.stratum or 0


def _gold(batch: Batch, note: Note) -> Rows:
    negating: dict[int, bool] = {}
    for entry in note.gold:
        for mention in entry.mentions:
            start, end = (entry.start, entry.end) if batch.by_sentence else note.sentence(mention.start)
            if start not in negating:
                negating[start] = has_negation_phrase(note.text[start:end])
            place = note.words(*mention.span), note.section(mention.start), start, negating[start]
            yield entry.item, *mention.span, *_labels(mention), *place


def _tasks(batch: Batch, note: Note) -> Rows:
    for entry in note.entries:
        for task in batch.tasks.get(entry.item, ()):
            setting = task.finished_at.toordinal(), task.run_id or 0, task.guidelines_version or 0
            yield entry.item, task.pk, task.rater_id, *setting, task.imported, task.blind is not None, task.exposed


def _judgments(batch: Batch, note: Note) -> Rows:
    for entry in note.entries:
        for task in batch.tasks.get(entry.item, ()):
            for mention in task.blind or ():
                yield task.pk, *mention.span, *_labels(mention), note.words(*mention.span), note.section(mention.start)


def _metadata(batch: Batch, note: Note) -> Rows:
    for field, value in note.meta.items():
        if value is not None and (text := " ".join(str(value).split())):
            yield field, text[:LONGEST_VALUE]


def _answers(system: System, batch: Batch, note: Note) -> Rows:
    if isinstance(system.source, Run):
        given = {mention.span: mention for mention in batch.outputs(system.source).get(note.key, ())}
        mentions = [given.get(span) or Mention(*span) for span in note.spans]
    else:
        mentions = labeler(system.source).label(note.text, note.spans) if note.spans else []
    for mention in mentions:
        cue = next((cue for cue in mention.cues if cue.attribute == "status"), None)
        yield *_labels(mention), re.sub(r"\d+", "#", note.words(cue.start, cue.end)) if cue else ""


def _found(system: System, vocabulary: Vocabulary | None, batch: Batch, note: Note) -> Rows:
    if isinstance(system.source, Run):
        mentions = batch.outputs(system.source).get(note.key, [])
    else:
        searched = any(map(_searched, note.gold))
        mentions = labeler(system.source, vocabulary).vocabulary.find(note.text) if searched else []
    shares, _ = deal(mentions, [(entry.start, entry.end) for entry in note.gold])
    for entry, share in zip(note.gold, shares, strict=True):
        for mention in share:
            yield entry.item, *mention.span, *_labels(mention)


DOCUMENTS = Kind("documents", {"group": KEY, "test": FLAG}, _documents)
_ITEM_FLAGS = dict.fromkeys(["gold", "unsettled", "suggested", "pilot", "unaided", "searched"], FLAG)
ITEMS = Kind("items", {"item": KEY, **_ITEM_FLAGS, "stratum": KEY}, _items)
GOLD = Kind("gold", {**SPAN, **LABELS, "term": WORD, "section": WORD, "sentence": NUMBER, "negating": FLAG}, _gold)
_TASK_NUMBERS = dict.fromkeys(["rater", "day", "run", "guidelines"], NUMBER)
_TASK_FLAGS = dict.fromkeys(["imported", "blind", "exposed"], FLAG)
TASKS = Kind("tasks", {"item": KEY, "task": KEY, **_TASK_NUMBERS, **_TASK_FLAGS}, _tasks, live=True)
_JUDGMENT = {"task": KEY, "start": NUMBER, "end": NUMBER, **LABELS, "term": WORD, "section": WORD}
JUDGMENTS = Kind("judgments", _JUDGMENT, _judgments, live=True)
METADATA = Kind("metadata", {"field": WORD, "value": WORD}, _metadata)


def answers_name(system: System) -> str:
    return f"answers {system.name}"


def found_name(system: System) -> str:
    """The built-in algorithms all find their mentions alike."""
    return "found" if isinstance(system.source, str) else f"found {system.name}"


def answers_of(system: System) -> Kind:
    """Its labels for the gold's spans, a row for each row of GOLD."""
    return Kind(answers_name(system), {**LABELS, "phrase": WORD}, partial(_answers, system), system.fingerprint)


def found_by(system: System, vocabulary: Vocabulary | None) -> Kind:
    """The spans that it finds by itself in the items that have gold."""
    terms = "" if system.imported or not vocabulary else vocabulary.fingerprint
    derive = partial(_found, system, vocabulary)
    return Kind(found_name(system), {**SPAN, **LABELS}, derive, system.fingerprint + terms)
