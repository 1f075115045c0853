"""Which documents a report rests on, and whether each has changed."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Case, IntegerField, QuerySet, When
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from annotator.adjudication.gold import gold_items
from annotator.adjudication.models import Outcome, Release
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion.stats.arrays import Ints, runs

STAMP = np.dtype([("document", "<i8"), ("stamp", "<u8")])
Stamps = NDArray[np.void]  # of STAMP, in order of document

# What a lead can change about an item without a new outcome.
_DESIGN = (
    Case(When(item__pilot=True, then=1), default=0)
    + Case(When(item__unaided=True, then=2), default=0)
    + 4 * Coalesce("item__stratum", 0, output_field=IntegerField())
)


def entries(study: Study, release: Release | None) -> QuerySet[Any]:
    """Everyone's, since derived rows are shared. A report then drops the items that its reader is blind to."""
    return gold_items(Access(study), release) if release else study.outcomes.all()


def stamp_columns(release: Release | None) -> list[Any]:
    return ["item__document", "pk" if release else "stamp", _DESIGN]


def integers(query: QuerySet[Any, Any], width: int) -> Ints:
    """A query's rows as an array. Going round the ORM's iterators halves the time."""
    with connection.cursor() as cursor:
        cursor.execute(*query.query.sql_with_params())
        batches = iter(lambda: cursor.fetchmany(10_000), [])
        return np.fromiter(chain.from_iterable(chain.from_iterable(batches)), np.int64).reshape(-1, width)


def current_stamps(study: Study, release: Release | None) -> Stamps:
    rows = entries(study, release)
    # Outcomes are indexed in random order, so where most items have one it is four times quicker to go by item.
    if release is None and 4 * rows.count() > study.items.count():
        rows = Outcome.objects.filter(item__study=study)
    return stamps_of(integers(rows.values_list(*stamp_columns(release)), 3))


def stamps_of(items: Ints | Sequence[Sequence[int]]) -> Stamps:
    """Each document's stamp, from its items' `stamp_columns`."""
    table = np.asarray(items, dtype=np.int64).reshape(-1, 3)
    document, stamp, design = table[np.argsort(table[:, 0])].T
    starts, _ = runs(document)
    stamps = np.empty(len(starts), STAMP)
    stamps["document"] = document[starts]
    stamps["stamp"] = np.add.reduceat(_mixed(_mixed(stamp.astype(np.uint64)) + design.astype(np.uint64)), starts)
    return stamps


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Scrambled, so that changes to two items of a document can't cancel out."""
    for _ in range(2):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values


def updated(stamps: Stamps, documents: Iterable[int], fresh: Stamps) -> Stamps:
    """With these documents as they were just read. Those that `fresh` lacks have gone."""
    merged = np.concatenate([stamps[~np.isin(stamps["document"], list(documents))], fresh])
    return merged[np.argsort(merged["document"], kind="stable")]
