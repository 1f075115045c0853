"""Bringing derived rows up to date, and handing them over."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from django.db import transaction
from django.db.models.functions import Length

from annotator.adjudication.models import Release
from annotator.common.bulk import chunks
from annotator.common.progress import Progress, no_progress
from annotator.corpus.batching import weighed_chunks
from annotator.corpus.models import Document
from annotator.reports.backlog import Backlog
from annotator.reports.derived.batches import Batch
from annotator.reports.derived.kinds import Kind
from annotator.reports.derived.segments import Piece, Rows, Shelf
from annotator.reports.derived.stamps import Stamps, current_stamps, updated
from annotator.studies.models import Study

# What a request takes on by itself: about half a second's work.
INLINE_DOCUMENTS, INLINE_CHARACTERS = 800, 250_000
# Small or mostly outdated segments are merged once there are this many.
SMALL_SEGMENT, MOST_SCRAPS = 100, 24


def read(study: Study, release: Release | None, kinds: Iterable[Kind], wait: Progress | None) -> dict[str, Rows]:
    """Today's rows of each kind. With no `wait` to report to, too much work for a request raises Backlog."""
    shelves = [Shelf(study, release, kind) for kind in kinds]
    stamps = current_stamps(study, release)
    tables = {shelf: Rows(shelf.kind, shelf.load(), stamps) for shelf in shelves}
    lacking = _lacking(tables)
    documents = set().union(*lacking.values())
    if not documents:
        return {shelf.kind.name: rows for shelf, rows in tables.items()}

    if wait is None and len(documents) > INLINE_DOCUMENTS:
        raise Backlog(release)
    sizes = _sizes(documents)
    if wait is None and sum(size for _, size in sizes) > INLINE_CHARACTERS:
        raise Backlog(release)
    pieces = {shelf: list(rows.pieces) for shelf, rows in tables.items()}
    fresh = [stamps[:0]]
    for batch, made in _derive(study, release, stamps, lacking, sizes, wait or no_progress):
        fresh.append(batch.stamps)
        for shelf, piece in made.items():
            pieces[shelf].append(piece)
    stamps = updated(stamps, documents, np.concatenate(fresh))
    tables = {shelf: Rows(shelf.kind, pieces[shelf], stamps) for shelf in shelves}
    for shelf, rows in tables.items():
        _tidy(shelf, rows)
    return {shelf.kind.name: rows for shelf, rows in tables.items()}


def catch_up(study: Study, release: Release | None, kinds: Iterable[Kind], progress: Progress) -> None:
    """Derive what is missing, and keep none of it in memory."""
    stamps = current_stamps(study, release)
    shelves = [Shelf(study, release, kind) for kind in kinds]
    lacking = _lacking({shelf: Rows(shelf.kind, shelf.load(rows=False), stamps) for shelf in shelves})
    for _ in _derive(study, release, stamps, lacking, _sizes(set().union(*lacking.values())), progress):
        pass


def _lacking(tables: dict[Shelf, Rows]) -> dict[Shelf, set[int]]:
    return {shelf: set(rows.current["document"][rows.missing].tolist()) for shelf, rows in tables.items()}


def _sizes(documents: Collection[int]) -> list[tuple[int, int]]:
    queries = (Document.objects.filter(pk__in=keys).order_by("pk") for keys in chunks(sorted(documents), 5000))
    return [row for query in queries for row in query.values_list("pk", Length("text"))]


def _derive(
    study: Study,
    release: Release | None,
    stamps: Stamps,
    lacking: dict[Shelf, set[int]],
    sizes: Sequence[tuple[int, int]],
    progress: Progress,
) -> Iterator[tuple[Batch, dict[Shelf, Piece]]]:
    for shelf, documents in lacking.items():
        if documents:
            shelf.drop_outdated()
    done = 0
    for chunk in weighed_chunks(sizes, lambda row: row[1], 1000):
        progress(done, len(sizes))
        done += len(chunk)
        keys = [key for key, _ in chunk]
        batch = Batch(study, release, keys)
        # A save since the stamps were taken outdates the kinds that seemed current, too.
        moved = not np.array_equal(batch.stamps, stamps[np.searchsorted(stamps["document"], keys)])
        due = [shelf for shelf, documents in lacking.items() if moved or not documents.isdisjoint(keys)]
        made = {shelf: Piece.derive(shelf.kind, batch) for shelf in due}
        with _while_all_exist(batch.stamps) as existing:
            for shelf, piece in made.items() if existing else ():
                shelf.store(piece)
        yield batch, made


def _tidy(shelf: Shelf, rows: Rows) -> None:
    """Each save leaves a small segment, and a dead part in an older one."""
    live = np.bincount(rows.holder[~rows.missing], minlength=len(rows.pieces))
    held = np.array([len(piece.stamps) for piece in rows.pieces])
    scraps = np.flatnonzero((live < SMALL_SEGMENT) | (2 * live < held))
    if len(scraps) < MOST_SCRAPS:
        return
    scraps = scraps[: 4 * MOST_SCRAPS].tolist()
    merged = rows.merged(scraps)
    with _while_all_exist(merged.stamps) as existing:
        if existing:
            shelf.drop([rows.pieces[index].key for index in scraps])
            shelf.store(merged)


@contextmanager
def _while_all_exist(stamps: Stamps) -> Iterator[bool]:
    """A transaction, and whether to write in it: a deleted document's words must not be put back."""
    with transaction.atomic():
        held = Document.objects.select_for_update(no_key=True).order_by("pk").values_list("pk")
        yield sum(len(held.filter(pk__in=keys)) for keys in chunks(stamps["document"].tolist(), 5000)) == len(stamps)
