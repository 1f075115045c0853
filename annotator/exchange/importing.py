"""Importing a file of any format: read it, check all of it, and only then store it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection, transaction

from annotator.audit.recording import audit
from annotator.common.garbage import fewer_collections
from annotator.common.progress import Progress, no_progress
from annotator.common.storage import NO_DATABASE, storage_fault
from annotator.corpus import models
from annotator.corpus.models import Import
from annotator.corpus.preannotating import refresh
from annotator.corpus.twins import SplitPlan, move_to_development, plan_split
from annotator.exchange import summarising
from annotator.exchange.checking import Checker
from annotator.exchange.fitting import attributes_to_take, widened_design
from annotator.exchange.layers import Layer, LayerKind
from annotator.exchange.spooling import Spool
from annotator.exchange.storing import Storer
from annotator.studies.access import Access, Right, command_access, slug_for
from annotator.studies.creating import check_name, create_study
from annotator.studies.designing import change_design
from annotator.studies.models import Study
from annotator.studies.reshaping import apply_design
from annotator.studies.schemas import check_schema
from annotator.studies.steadying import study_lock
from assertion import Document, InputError, formats
from assertion.formats.common.faults import refusal


@dataclass(frozen=True)
class ImportOptions:
    layer: Layer
    file: str = ""  # the file's name, for the list of imports
    skip_faulty: bool = False
    take_attributes: bool | None = None  # ask only for the file's attributes. None: do so in a new study


class Checked(NamedTuple):
    records: Spool
    checker: Checker
    summary: formats.Summary
    attributes: list[str] | None  # the attributes to ask for from now on, or None if they stay


@fewer_collections()
def import_documents(
    access: Access,
    records: Iterable[Document],
    options: ImportOptions,
    progress: Progress = no_progress,
    summary: formats.Summary | None = None,
) -> dict[str, Any]:
    """Returns the counts, a `message`, and `notes` on what was changed or left out. A refusal changes nothing."""
    with steady(access, progress), _check(access, records, options, progress, summary or formats.Summary()) as checked:
        return _store(access, checked, options, progress)


def read_file(
    study: Study, path: Path, format: str | None, reading: formats.ReadOptions, layer: Layer
) -> tuple[Iterator[Document], formats.Summary]:
    """Read past faulty records, so that the file's faults and the study's objections are reported together."""
    summary, reading = formats.Summary(), replace(reading, skip_faulty=True)
    if layer.kind != LayerKind.NOTES:
        reading = replace(with_known_texts(study, reading), by_people=layer.kind != LayerKind.RUN)
    return formats.read(path, format, reading, summary), summary


def with_known_texts(study: Study, reading: formats.ReadOptions) -> formats.ReadOptions:
    """Let the reader look up the study's texts, so that a file of labels needs only the notes' ids."""

    def text_of(name: str) -> str | None:
        # Plain SQL: it runs once a note, and building it with the ORM took half of such an import's time.
        with connection.cursor() as cursor:
            sql = f"SELECT text FROM {models.Document._meta.db_table} WHERE study_id = %s AND name = %s"
            cursor.execute(sql, [study.pk, name.replace("\0", "")])
            row = cursor.fetchone()
        return row[0] if row else None

    return replace(reading, text_of=text_of)


@fewer_collections()
def import_into_named_study(
    name: str,
    path: Path,
    format: str | None,
    reading: formats.ReadOptions,
    options: ImportOptions,
    progress: Progress,
    group_by: str | None = None,
) -> dict[str, Any]:
    """For the command line. The study is made, or given `reading`'s schema, only once the file has passed."""
    new = not Study.objects.filter(slug=slug_for(name)).exists()
    # No row has the key 0, so the file is checked against a study with nothing in it.
    access = Access(Study(pk=0, slug=check_name(name))) if new else command_access(name)
    with steady(access, progress):
        design = widened_design(access.study, reading.schema, group_by)
        check_schema(design.get("schema", access.study.schema), access.study.schema)
        planned = replace(access, study=copy(access.study))
        vars(planned.study).update(design)
        reading = replace(reading, schema=planned.study.schema)
        records, summary = read_file(planned.study, path, format, reading, options.layer)
        with _check(planned, records, options, progress, summary) as checked:
            if "group_by" in design and group_by not in checked.checker.fields:
                fields = ", ".join(sorted(checked.checker.fields)[:20]) or "none"
                raise InputError(
                    f"No document has a field {group_by!r} to group by. Their fields: {fields}.", str(path)
                )
            if new:
                access = create_study(None, name, **design)
            elif design:
                change_design(access, **design)
            with steady(access, progress):
                return _store(access, checked, options, progress)


@contextmanager
def steady(access: Access, progress: Progress) -> Iterator[None]:
    """Lock the study. A change of vocabulary or design waits until the end, and then applies to the new notes too."""
    if not access.require(Right.MANAGE).study.pk:
        yield
        return
    with study_lock(access.study):
        apply_design(access, progress)
        yield


@contextmanager
def _check(
    access: Access, records: Iterable[Document], options: ImportOptions, progress: Progress, summary: formats.Summary
) -> Iterator[Checked]:
    checker = Checker(access, options.layer, summary.faults)
    with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as file:
        spool = Spool(file)
        for chunk in checker.sound_chunks(records):
            spool.add(chunk)
            progress(0, spool.count)
        if summary.faults and not (options.skip_faulty and spool.count):
            raise refusal(summary.faults, can_skip=bool(spool.count))
        if not spool.count:
            raise InputError("There are no documents in this file.")
        yield Checked(spool, checker, summary, attributes_to_take(access.study, checker, options.take_attributes))


def _store(access: Access, checked: Checked, options: ImportOptions, progress: Progress) -> dict[str, Any]:
    study, notes = access.study, checked.checker.notes
    if checked.attributes is not None:
        change_design(access, attributes=checked.attributes)
    plan = plan_split(study, notes.new.values(), notes.known.values())
    entry, moved = _begin(access, options, checked.records.count, plan)
    storer = Storer(access, entry, set(notes.new), plan.parts)
    try:
        for records in checked.records:
            progress(entry.done, entry.total)
            storer.store(records)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else storage_fault(error)
        if cause in (None, NO_DATABASE):
            raise
        entry.refresh_from_db()
        raise InputError(f"{cause} {summarising.half_done(entry)}") from error
    audit(access, "imported", f"{entry.layer}: {entry.new_documents} new documents, {notes.counts.known} known")
    if storer.run.imported and options.layer == Layer(LayerKind.RUN, storer.run.name):
        refresh(access, progress)

    summary = checked.summary
    notes.counts.new -= len(storer.unstored)  # those that were left out as faulty
    summary.faults += storer.faults
    summary.counts += storer.counts
    summarising.count_untaken(summary, storer.untaken, study.group_by)
    summary.count("Known documents moved to the development part, since a new text ties them to it", moved)
    summary.count("Stock phrases, which so many patients share that they may lie in both parts", plan.stock_phrases)
    return summarising.result(study, entry, checked.checker, summary, took_attributes=checked.attributes is not None)


@transaction.atomic
def _begin(access: Access, options: ImportOptions, total: int, plan: SplitPlan) -> tuple[Import, int]:
    """Record the import. One that was cut short and is run again keeps its first record, so one undo removes it all."""
    fields = {"file": options.file, "layer": str(options.layer), "total": total}
    entry = access.study.imports.filter(done__lt=total, **fields).last()
    entry = entry or access.study.imports.create(author=access.user, **fields)
    entry.done = 0
    audit(access, "began import", f"import {entry.pk}, {entry.layer}: {total} records")
    if moved := move_to_development(access.study, plan.moved):
        audit(access, "moved to development", f"{moved} documents, tied to it by identical texts")
    return entry, moved
