"""Gathering the evidence for reports and releases. Like `gold`, it leaves out what the person has yet to rate."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.adjudication.evidence import BLANK, GOLD_FIELDS, FinishedTask, RatedItem, RatedNote, Way
from annotator.adjudication.gold import gold_items, withhold
from annotator.adjudication.models import EXCLUSION_REASONS, Decision, Outcome, Release, ReleaseDocument, Source
from annotator.assignment.models import Task
from annotator.assignment.weighting import drawn_units
from annotator.corpus.models import Document, Item
from annotator.studies.access import Access
from annotator.studies.models import Study
from annotator.studies.steadying import require_steady
from assertion import Mention
from assertion.records import Span
from assertion.rules import has_negation_phrase
from assertion.text import sections, sentences

GOLD = Outcome.State.GOLD.value


def rated_documents(study: Study) -> QuerySet[Document]:
    """The documents that have a rated item, or a sampled item with nothing to rate."""
    rated, blank = study.outcomes.values("item__document"), drawn_blank(study).values("document")
    return study.documents.filter(Q(pk__in=rated) | Q(pk__in=blank))


def drawn_blank(study: Study) -> QuerySet[Item]:
    """The items of the sample that have nothing to rate."""
    return Item.objects.filter(stratum__in=study.strata.all(), ratable=False)


def notes_to_rate(study: Study) -> dict[str, int]:
    """For each group that has any rated item, how many of its notes have something to rate."""
    rated = rated_documents(study).values("group")
    ratable = Exists(Item.objects.filter(document=OuterRef("pk"), ratable=True))
    return dict(study.documents.filter(ratable, group__in=rated).values_list("group").annotate(Count("pk")))


def drawn_together(study: Study) -> dict[int, int]:
    """For each drawn note, by key, how many notes its drawn unit has."""
    return {document: len(unit.documents) for unit in drawn_units(study) for document in unit.documents}


def live_notes(access: Access, documents: QuerySet[Document], release: Release | None = None) -> list[RatedNote]:
    """The notes, each with its rated items and their gold. With `release`, its gold replaces the live gold."""
    require_steady(access.study)
    notes = {row[0]: RatedNote(*row) for row in documents.values_list("pk", "name", "text", "meta", "group", "split")}
    # Not filtered by study: SQLite would then scan the study's whole index for each batch.
    items = _items(withhold(access, Outcome.objects.all()), notes, "state")
    if release:
        blank: dict[str, Any] = {"state": "", "mentions": [], "sources": [], "answers": {}}
        items = {place: replace(item, **blank) for place, item in items.items()}
        items |= _items(gold_items(access, release), notes)
    for (document, _), item in sorted(items.items()):
        notes[document].items.append(item)
    return list(notes.values())


def frozen_notes(access: Access, documents: QuerySet[Document], release: Release) -> list[RatedNote]:
    """The notes as the release stored them, with their tasks, sections, sentences and outputs."""
    stored = ReleaseDocument.objects.filter(release=release, document__in=documents).order_by("document")
    columns = "document", "document__name", "document__text", "evidence"
    notes = {row[0]: RatedNote.from_json(*row) for row in stored.values_list(*columns)}
    gold, withheld = _items(gold_items(access, release), notes), set(access.withheld())
    places = Item.objects.filter(document__in=list(notes)).values_list("document", "start", "pk")
    keys = {(document, start): key for document, start, key in places}
    for note in notes.values():
        for item in note.items:
            item.key = keys.get((note.key, item.start), 0)
            if frozen := gold.get((note.key, item.start)):
                vars(item).update({name: getattr(frozen, name) for name in GOLD_FIELDS})
        note.items = [item for item in note.items if item.key not in withheld]
    return list(notes.values())


def _items(rows: QuerySet[Any], documents: Collection[int], *more: str) -> dict[tuple[int, int], RatedItem]:
    """The rows as items, keyed by document and start."""
    about = [
        f"item__{name}" for name in ("document", "start", "end", "pilot", "unaided", "stratum__name", "fixed_under")
    ]
    columns: list[Any] = [*about, Q(item__spans__isnull=True), "item", *GOLD_FIELDS, *more]
    items = {}
    for row in rows.filter(item__document__in=list(documents)).values_list(*columns):
        document, start, end, pilot, unaided, stratum, version, marked, key, *rest = row
        gold = {"state": GOLD, **dict(zip([*GOLD_FIELDS, *more], rest, strict=True))}
        searched = bool(marked) or Source.IMPORTED in gold["sources"]
        items[document, start] = RatedItem(
            start, end, pilot, unaided, stratum, searched, fixed_under=version or -1, key=key, **gold
        )
    return items


def add_unrated(notes: Sequence[RatedNote]) -> None:
    """Set `unrated` on the live notes that have an unrated item, and give the other notes their BLANK items."""
    by_key = {note.key: note for note in notes}
    unrated = Item.objects.filter(outcome=None)
    for key in unrated.filter(document__in=list(by_key), ratable=True).values_list("document", flat=True).distinct():
        by_key.pop(key).unrated = True
    columns = "document", "start", "end", "stratum__name", "fixed_under", "pk"
    for document, start, end, stratum, version, key in unrated.filter(document__in=list(by_key)).values_list(*columns):
        if stratum or any(item.state != BLANK for item in by_key[document].items):
            blank = RatedItem(start, end, False, False, stratum, False, BLANK, fixed_under=version or -1, key=key)
            by_key[document].items.append(blank)
    for note in by_key.values():
        note.items.sort(key=lambda item: item.start)


def add_rejections(study: Study, notes: Sequence[RatedNote]) -> None:
    """Add the fixed mentions that the gold, and each rater, rejected. Call it after `add_tasks`."""
    if not study.attributes:  # raters only answer questions, and leave the mentions alone
        return
    items = {item.key: item for note in notes for item in note.items if not item.searched and item.state != BLANK}
    rows = Item.objects.filter(document__in=[note.key for note in notes], spans__isnull=False).exclude(outcome=None)
    for key, fixed in rows.values_list("pk", "spans"):
        if fixed and (item := items.get(key)):
            item.rejected = _lacking(fixed, item.mentions) if item.state == GOLD else []
            for task in item.tasks:
                task.rejected = [] if task.blind is None else _lacking(fixed, task.blind)


def _lacking(fixed: Sequence[Mention], kept: Sequence[Mention]) -> list[Span]:
    return sorted({mention.span for mention in fixed} - {mention.span for mention in kept})


def add_tasks(study: Study, notes: Sequence[RatedNote]) -> None:
    """Give each live item its finished tasks, and the way by which it became gold or was excluded."""
    items = {item.key: item for note in notes for item in note.items}
    on_notes = Q(item__document__in=[note.key for note in notes])
    runs = dict(study.runs.values_list("pk", "name"))
    current = defaultdict(list)  # the tasks that the gold came from
    plain = "seconds", "guidelines_version", "design_version", "imported", "exposed", "run"
    plain_too = "mentions", "answers", "blind", "blind_answers"
    finished = Task.objects.filter(on_notes).exclude(finished_at=None).order_by("rater__username")
    for row in finished.values("item", "state", "rater__username", "finished_at", *plain, *plain_too):
        key, state, rater, day = (row.pop(name) for name in ("item", "state", "rater__username", "finished_at"))
        if key in items:
            items[key].tasks.append(
                task := FinishedTask(rater, day.toordinal(), suggested_by=runs.get(row["run"], ""), **row)
            )
            if state == Task.State.DONE:
                current[key].append(task)
    decisions = Decision.objects.filter(on_notes).order_by("number")
    last = {row[0]: row[1:] for row in decisions.values_list("item", "imported", "reason", "design_version")}
    for key, item in items.items():
        imported, reason, version = last.get(key, (False, "", None))
        if version and not item.tasks:
            item.decided_under = version
        if item.state == GOLD:
            item.way = Way.IMPORTED if imported else _way(item, current[key], study.compared, decided=key in last)
        elif item.state == Outcome.State.EXCLUDED and reason in EXCLUSION_REASONS:
            item.excluded_for = reason
    for note in notes:  # imported gold covers the whole note, even where that has no fixed mention
        if {item.way for item in note.items if item.state != BLANK} == {Way.IMPORTED}:
            for item in note.items:
                item.searched, item.fixed_under = True, -1


def _way(item: RatedItem, tasks: Sequence[FinishedTask], attributes: Sequence[str], *, decided: bool) -> Way:
    def said(mentions: Sequence[Mention], answers: Mapping[str, str]) -> frozenset[Any]:
        return frozenset([*((*m.span, *map(m.get, attributes)) for m in mentions), *answers.items()])

    if not decided and len(tasks) == 1:
        return Way.SINGLE
    if not decided and Source.RULE in item.sources:
        return Way.RULE
    versions = {said(task.mentions, task.answers) for task in tasks}
    if not decided:
        # A majority may also have rejected a span or settled a question, and `sources` records neither.
        spans = {(tuple(m.span for m in task.mentions), *sorted(task.answers.items())) for task in tasks}
        return Way.MAJORITY if Source.MAJORITY in item.sources or len(spans) > 1 else Way.AGREED
    if len(versions) != 1:
        return Way.ADJUDICATED if versions else Way.UNRATED
    return Way.CONFIRMED if said(item.mentions, item.answers) in versions else Way.OVERRULED


def add_layout(study: Study, notes: Sequence[RatedNote]) -> None:
    """Give each live note its sections and sentences."""
    for note in notes:
        by_item = study.unit == Study.Unit.SENTENCE
        bounds = [(item.start, item.end) for item in note.items] if by_item else sentences(note.text)
        note.sentences = [(start, has_negation_phrase(note.text[start:end])) for start, end in bounds]
        note.sections = [(each.start, each.end, each.kind) for each in sections(note.text)]
