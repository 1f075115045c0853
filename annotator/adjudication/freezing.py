"""Freezing the gold, with all that its report rests on, as a named release that never changes."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

import orjson
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotator.adjudication.evidence import GOLD_FIELDS, RatedNote, StudyRecord
from annotator.adjudication.gathering import (
    add_layout,
    add_rejections,
    add_tasks,
    add_unrated,
    drawn_together,
    live_notes,
    notes_to_rate,
    rated_documents,
)
from annotator.adjudication.labelling import add_outputs
from annotator.adjudication.models import Outcome, Release, ReleaseDocument, ReleaseItem
from annotator.adjudication.settling import UNSETTLED, lock_items
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.errors import Conflict
from annotator.common.progress import Progress, no_progress
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document, Item
from annotator.corpus.spans import hashed_form
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.studies.steadying import require_steady, study_lock
from assertion import InputError, Mention

MAX_NAME_LENGTH = 100
CHANGED = "The study changed while the release was being made. Try again."


def check_release(access: Access, name: str) -> None:
    access.require(Right.MANAGE)
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A release needs a name of up to {MAX_NAME_LENGTH} printable characters.")
    if access.study.releases.filter(name=name).exists():
        raise InputError(f"There is a release named {name!r} already, and a release never changes.")
    require_steady(access.study)
    if not access.study.outcomes.filter(state=Outcome.State.GOLD).exists():
        raise InputError("There is no gold to freeze yet.")


def start_freezing(access: Access, name: str) -> Job:
    check_release(access, name)
    return start_job(access, f"Freezing release {name}", freeze_job, name=name)


@job_named("freeze")
def freeze_job(access: Access, progress: Progress, name: str) -> dict[str, str]:
    # The release is there already if an earlier try was killed just after making it.
    release = access.study.releases.filter(name=name).first() or freeze(access, name, progress)
    return {
        "message": f"Froze {release.mention_count:,} mentions in {release.item_count:,} items.",
        "url": reverse("releases", args=[access.study.slug]),
    }


def freeze(access: Access, name: str, progress: Progress = no_progress) -> Release:
    """Make the release. It includes items that the lead is blind to, which is safe because it shows them nothing."""
    check_release(access, name)
    study = access.study
    # The algorithms run first, so that the notes are then read within moments of each other.
    record = _record(study)
    for _ in _notes(study, rated_documents(study), record, progress):
        pass
    with study_lock(study):
        check_release(access, name)
        design_version, record = study.design_version, _record(study)
        gold, hashed, evidence, unsettled = [], [], [], 0
        for note in _notes(study, rated_documents(study), record, progress):
            evidence.append((note.key, note.to_json()))
            unsettled += sum(item.state in UNSETTLED for item in note.items)
            for item in (item for item in note.items if item.state == Outcome.State.GOLD):
                gold.append([item.key, *(getattr(item, name) for name in GOLD_FIELDS)])
                hashed.append((note.name, text_hash(note.text), item.start, item.end, item.mentions, item.answers))
        digest = content_hash(hashed, record)
        with _unless_changed():
            if Study.objects.select_for_update(no_key=True).get(pk=study.pk).design_version != design_version:
                raise Conflict(CHANGED)
            release = study.releases.create(
                name=name,
                digest=digest,
                item_count=len(gold),
                mention_count=sum(len(row[4]) for row in hashed),
                unsettled_count=unsettled,
                author=access.user,
                record=record.to_json(),
            )
            insert_rows(ReleaseItem, ["item_id", *GOLD_FIELDS], gold, release_id=release.pk)
            insert_rows(ReleaseDocument, ["document_id", "evidence"], evidence, release_id=release.pk)
            audit(access, "froze release", f"{name}, SHA-256 {digest}")
    return release


def record_of(release: Release, progress: Progress) -> StudyRecord:
    """Release 0.1 kept the gold alone. Its releases get the rest as it is today, once, and then change no more."""
    if release.record is None:
        study, record = release.study, _record(release.study)
        quick = {name: system for name, system in record.systems.items() if not system.slow}
        record = replace(record, schema=study.schema, systems=quick, recorded_late=timezone.now().date().isoformat())
        documents = rated_documents(study) | study.documents.filter(pk__in=release.entries.values("item__document"))
        evidence = [(note.key, note.to_json()) for note in _notes(study, documents, record, progress, release)]
        with _unless_changed():
            if study.releases.filter(pk=release.pk, record__isnull=True).update(record=record.to_json()):
                insert_rows(ReleaseDocument, ["document_id", "evidence"], evidence, release_id=release.pk)
        release.refresh_from_db()
    return StudyRecord.from_json(release.record or {})


def _record(study: Study) -> StudyRecord:
    record = StudyRecord.of(study)
    return replace(record, systems={name: each for name, each in record.systems.items() if each.listed or each.stored})


def _notes(
    study: Study, documents: QuerySet[Document], record: StudyRecord, progress: Progress, gold: Release | None = None
) -> Iterator[RatedNote]:
    patients, drawn = notes_to_rate(study), drawn_together(study)
    for batch in document_batches(documents, progress):
        with transaction.atomic():  # so that no save comes between an item's gold and its ratings
            lock_items(list(Item.objects.filter(document__in=batch).values_list("pk", flat=True)))
            notes = live_notes(Access(study), batch, gold)
            add_unrated(notes)
            notes = [note for note in notes if note.items]
            add_tasks(study, notes)
            if not gold:  # release 0.1 let nobody reject a mention
                add_rejections(study, notes)
        for note in notes:
            note.patient_notes, note.drawn_notes = patients.get(note.group, 0), drawn.get(note.key, 0)
        add_layout(study, notes)
        add_outputs(study, notes, record.systems.values(), run_slow=True)
        yield from notes


@contextmanager
def _unless_changed() -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise Conflict(CHANGED) from None


@lru_cache(maxsize=1)  # a note's items come one after another
def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def content_hash(
    items: Iterable[tuple[str, str, int, int, list[Mention], dict[str, str]]], record: StudyRecord | None
) -> str:
    """Of document ids, text hashes, item bounds, labels and answers alone, so equal gold hashes alike on any server.

    Concepts count where raters were asked for them, which they never were in a release of 0.1.
    """
    coded = record is not None and not record.recorded_late and record.design["asks_concepts"]

    def form(mention: Mention) -> list[object]:
        return [*hashed_form(mention), mention.code] if coded else hashed_form(mention)

    lines = [
        orjson.dumps([*place, [*map(form, mentions)], *sorted(answers.items())]) for *place, mentions, answers in items
    ]
    return hashlib.sha256(b"\n".join(sorted(lines))).hexdigest()
