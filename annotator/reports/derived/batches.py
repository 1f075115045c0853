"""Rated documents, as each kind of row needs them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Q, Value

from annotator.adjudication.models import Outcome, Release
from annotator.assignment.models import Task
from annotator.corpus.models import Output, Run
from annotator.reports.derived.stamps import entries, stamp_columns, stamps_of
from annotator.studies.models import Study
from assertion import Mention
from assertion.records import Span
from assertion.text import Section, sections, sentences

NO_SECTION = "no section"
LONGEST_TERM = 80


class Entry(NamedTuple):
    """An item that a rater has finished, or that has gold."""

    item: int
    start: int
    end: int
    pilot: bool
    unaided: bool
    stratum: int | None
    open: bool  # its mentions were not fixed beforehand
    state: str
    suggested: bool
    sources: list[str]
    mentions: list[Mention]


class Finished(NamedTuple):
    """A task that has been finished."""

    item_id: int
    pk: int
    rater_id: int
    run_id: int | None
    guidelines_version: int | None
    imported: bool
    exposed: bool
    finished_at: datetime
    blind: list[Mention] | None


@dataclass
class Note:
    key: int
    text: str
    meta: dict[str, Any]
    group: str
    split: str
    entries: list[Entry]

    @cached_property
    def gold(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state == Outcome.State.GOLD]

    @cached_property
    def spans(self) -> list[Span]:
        """Of its gold mentions, in the order that every kind of row gives them."""
        return [mention.span for entry in self.gold for mention in entry.mentions]

    @cached_property
    def _sentences(self) -> list[Span]:
        return sentences(self.text)

    @cached_property
    def _sections(self) -> list[Section]:
        return sections(self.text)

    def sentence(self, start: int) -> Span:
        """The sentence in which a mention starts."""
        index = bisect_right(self._sentences, (start, len(self.text))) - 1
        return self._sentences[index] if index >= 0 else (0, 0)

    def section(self, start: int) -> str:
        """Its kind, which unlike its heading quotes nothing from the note."""
        index = bisect_right(self._sections, start, key=lambda section: section.start) - 1
        inside = index >= 0 and start < self._sections[index].end
        return self._sections[index].kind.replace("_", " ") if inside else NO_SECTION

    def words(self, start: int, end: int) -> str:
        """Alike for every way of spacing and capitalising them."""
        return " ".join(self.text[start:end].lower().split())[:LONGEST_TERM]


class Batch:
    """Stamps are read with the gold and before all else, so that rows are never older than their stamp."""

    def __init__(self, study: Study, release: Release | None, documents: Collection[int]) -> None:
        item = [f"item__{name}" for name in ("start", "end", "pilot", "unaided", "stratum")]
        state = Value(Outcome.State.GOLD.value) if release else "state"
        columns: list[Any] = ["item", *item, Q(item__spans__isnull=True), state, "suggested", "sources", "mentions"]
        # By the items' keys: given the study as well, SQLite goes through all of its outcomes.
        wanted = entries(study, release) if release else Outcome.objects.all()
        rows = list(wanted.filter(item__document__in=documents).values_list(*stamp_columns(release), *columns))
        self.stamps = stamps_of([row[:3] for row in rows])

        by_document: dict[int, list[Entry]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: row[4]):
            by_document[row[0]].append(Entry(*row[3:]))
        stored = study.documents.model.objects.filter(pk__in=list(by_document)).order_by("pk")
        self.notes = [
            Note(*row, by_document[row[0]]) for row in stored.values_list("pk", "text", "meta", "group", "split")
        ]
        self.by_sentence = study.unit == Study.Unit.SENTENCE
        self._outputs: dict[int, dict[int, list[Mention]]] = {}

    @cached_property
    def tasks(self) -> dict[int, list[Finished]]:
        """By item."""
        tasks = Task.objects.filter(item__document__in=[note.key for note in self.notes], finished_at__isnull=False)
        by_item = defaultdict(list)
        for row in tasks.values_list(*Finished._fields):
            by_item[row[0]].append(Finished(*row))
        return by_item

    def outputs(self, run: Run) -> dict[int, list[Mention]]:
        """By document."""
        if run.pk not in self._outputs:
            rows = Output.objects.filter(run=run, document__in=[note.key for note in self.notes])
            self._outputs[run.pk] = dict(rows.values_list("document", "mentions"))
        return self._outputs[run.pk]
