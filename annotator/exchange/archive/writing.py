"""Writing a study's archive."""

import hashlib
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson
from django.db import connection, connections
from django.utils import timezone

from annotator.accounts.models import User
from annotator.adjudication.gold import record_all_seen
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.common.progress import Progress, no_progress
from annotator.common.snapshots import snapshot
from annotator.common.wording import counted
from annotator.corpus.models import Document
from annotator.exchange.archive import cells
from annotator.exchange.archive.people import person_of
from annotator.exchange.archive.tables import FORMAT, MANIFEST, VERSION, archived_tables, columns, name_of
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from annotator.studies.ownership import ModelClass, links, rows_of
from assertion import InputError, __version__
from assertion.formats.common.outputs import atomic_file


def check_archiving(access: Access) -> None:
    if unfinished := access.require(Right.MANAGE).unfinished().count():
        raise InputError(
            f"An archive holds everyone's answers, and you have {counted(unfinished, 'unfinished task')}. "
            "Finish rating, or ask a lead who has."
        )


def write_archive(access: Access, path: Path, progress: Progress = no_progress) -> dict[str, Any]:
    """The study as it stood at one moment, though raters go on saving."""
    check_archiving(access)
    record_all_seen(access)  # first, so that the archive itself records it
    with atomic_file(path) as stream, _snapshot(progress) as progress:
        documents = _write(access.study, stream, progress)
    record_all_seen(access)  # and again, for an answer that was saved just before the snapshot
    audit(access, "exported", f"archive: {documents} documents")
    return {"message": f"Archived the study, with {counted(documents, 'document')}.", "notes": []}


def _write(study: Study, stream: IO[bytes], progress: Progress) -> int:
    counts = {model: rows_of(study, model).count() for model in archived_tables()}
    total, done, tables, people = sum(counts.values()), 0, {}, set[int]()

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        progress(done, total)

    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for model, count in counts.items():
            digest = hashlib.sha256()
            with archive.open(f"{name_of(model)}.jsonl", "w", force_zip64=True) as entry:
                for lines in _lines(study, model, people, advance):
                    digest.update(lines)
                    entry.write(lines)
            tables[name_of(model)] = {"columns": list(columns(model)), "rows": count, "sha256": digest.hexdigest()}
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "written_by": __version__,
            "written_at": timezone.now(),
            "name": study.name,
            "people": [person_of(user)._asdict() for user in User.objects.filter(pk__in=people).order_by("pk")],
            "tables": tables,
        }
        archive.writestr(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return counts[Document]


def _lines(study: Study, model: ModelClass, people: set[int], advance: Callable[[int], None]) -> Iterator[bytes]:
    """The table's rows in the order of their keys. Everyone whom they point to is added to `people`."""
    fields = list(columns(model).values())
    selected, converters = zip(*map(cells.writer, fields), strict=True)
    converting = [(index, convert) for index, convert in enumerate(converters) if convert]
    personal = [fields.index(link) for link, target in links(model).items() if target is User]
    size = 1 if "content" in columns(model) else 200
    for chunk in chunks(map(list, rows_of(study, model).order_by("pk").values_list(*selected).iterator(size)), size):
        for row in chunk:
            for index, convert in converting:
                if row[index] is not None:
                    row[index] = convert(row[index])
        people.update(row[index] for index in personal for row in chunk if row[index])
        yield b"".join([orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in chunk])
        advance(len(chunk))


@contextmanager
def _snapshot(progress: Progress) -> Iterator[Progress]:
    """A snapshot can't write, so progress is written by another thread's connection."""
    if connection.in_atomic_block:
        yield progress
        return
    with snapshot(), ThreadPoolExecutor(1) as beside:
        try:
            yield lambda done, total: beside.submit(progress, done, total).result()
        finally:
            beside.submit(connections.close_all)
