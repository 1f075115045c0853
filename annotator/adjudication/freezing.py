"""Freezing the gold, and the rest of its report's evidence, as a named release that never changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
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
from annotator.adjudication.hashing import content_hash, evidence_hash, text_hash
from annotator.adjudication.labelling import add_outputs
from annotator.adjudication.models import Outcome, Release, ReleaseDocument, ReleaseItem
from annotator.adjudication.settling import UNSETTLED
from annotator.audit.recording import audit
from annotator.common.bulk import insert_rows
from annotator.common.code import code_digest
from annotator.common.errors import Conflict
from annotator.common.garbage import fewer_collections
from annotator.common.progress import Progress, no_progress
from annotator.common.snapshots import snapshot
from annotator.corpus.batching import document_batches
from annotator.corpus.models import Document
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.studies.steadying import require_steady, study_lock
from assertion import InputError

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


@fewer_collections()
def freeze(access: Access, name: str, progress: Progress = no_progress) -> Release:
    """Store the release's evidence. `reports.releasing` calls this, and then stores its report.

    It includes the items that the lead has yet to rate, which is safe because freezing shows them nothing.
    """
    check_release(access, name)
    study = access.study
    _run_slow_algorithms(study, progress)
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
                code_digest=code_digest(),
                item_count=len(gold),
                mention_count=sum(len(row[4]) for row in hashed),
                unsettled_count=unsettled,
                author=access.user,
                record=record.to_json(),
            )
            insert_rows(ReleaseItem, ["item_id", *GOLD_FIELDS], gold, release_id=release.pk)
            insert_rows(ReleaseDocument, ["document_id", "evidence"], evidence, release_id=release.pk)
            audit(access, "froze release", f"{name}, SHA-256 {digest}")
    record_of(release, progress)
    return release


def record_of(release: Release, progress: Progress) -> StudyRecord:
    """Completes the release first, if it lacks its evidence's hash or (as in Pertinent 0.1) all but its gold.

    The missing evidence is taken as it is today, once, and then changes no more.
    """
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
    if not release.evidence_digest:
        release.evidence_digest = evidence_hash(release)
        release.save(update_fields=["evidence_digest"])
    return StudyRecord.from_json(release.record or {})


def _record(study: Study) -> StudyRecord:
    record = StudyRecord.of(study)
    return replace(record, systems={name: each for name, each in record.systems.items() if each.listed or each.stored})


def _run_slow_algorithms(study: Study, progress: Progress) -> None:
    """This can take minutes. It is done first, so that the notes are then read within moments of each other."""
    systems = [each for each in _record(study).systems.values() if each.slow]
    if not systems:
        return
    for batch in document_batches(rated_documents(study), progress):
        add_unrated(notes := live_notes(Access(study), batch))
        add_outputs(study, notes, systems, run_slow=True)


def _notes(
    study: Study, documents: QuerySet[Document], record: StudyRecord, progress: Progress, gold: Release | None = None
) -> Iterator[RatedNote]:
    patients, drawn = notes_to_rate(study), drawn_together(study)
    for batch in document_batches(documents, progress):
        with snapshot():  # so that no save comes between an item's gold and its ratings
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
