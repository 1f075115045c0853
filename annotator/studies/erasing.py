"""Deleting rows so that SQLite's files keep no trace of them, without a VACUUM, which would stop every save.

`secure_delete` overwrites a row where it lies. That leaves the copies in the write-ahead log, and those that stayed in
the unused part of a page when SQLite once moved the row to the page next to it.
"""

from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.utils import timezone
from django_tasks import task

REACH = 24_000  # bytes of rows on each side of a deleted one: six pages
ON_ITS_PAGE = 480  # the least of a long row that lies among its neighbours; the rest has pages of its own
WAIT_MILLISECONDS = 500
RETRY_AFTER = timedelta(seconds=10)


@transaction.atomic
def erase(rows: models.QuerySet[Any]) -> None:
    """Delete a few rows. Those that go with them by cascade are only overwritten."""
    keys, meta, quote = sorted(rows.values_list("pk", flat=True)), rows.model._meta, connection.ops.quote_name
    rows.only("pk").delete()
    if connection.vendor == "sqlite" and any(isinstance(f, models.TextField | models.BinaryField) for f in meta.fields):
        table, columns = quote(meta.db_table), [quote(str(field.column)) for field in meta.concrete_fields]
        for first, last in _stretches(table, columns, keys):
            _write_again(table, columns, first, last)


def _stretches(table: str, columns: list[str], keys: list[int]) -> list[tuple[int, int]]:
    """The ranges of rows that lie near where these were."""
    size = " + ".join(f"IFNULL(LENGTH({column}), 0)" for column in columns)
    select = f"SELECT rowid, MIN({size}, {ON_ITS_PAGE}) FROM {table} WHERE rowid"
    stretches: list[tuple[int, int]] = []
    following = 0
    for key in keys:
        if key > following:  # otherwise no row is left between it and the key before
            before = list(_nearest(f"{select} < %s ORDER BY rowid DESC", key))
            after = list(_nearest(f"{select} > %s ORDER BY rowid", key))
            following, first = min(after, default=keys[-1]), min(before, default=key)
            if stretches and first <= stretches[-1][1]:
                first, _ = stretches.pop()
            stretches.append((first, max(after, default=key)))
    return stretches


def _nearest(query: str, key: int) -> Iterator[int]:
    with connection.cursor() as cursor:
        cursor.execute(query, [key])
        reached = 0
        while reached < REACH and (row := cursor.fetchone()):
            reached += row[1]
            yield row[0]


def _write_again(table: str, columns: list[str], first: int, last: int) -> None:
    """Taking rows out and putting them back wipes their pages. Foreign keys are checked only at the commit."""
    within = f"FROM {table} WHERE rowid BETWEEN %s AND %s"
    with connection.cursor() as cursor:
        # With the plus sign, a value comes as it is stored, and isn't read as a date.
        cursor.execute(f"SELECT {', '.join(f'+{column}' for column in columns)} {within}", [first, last])
        rows = cursor.fetchall()
        cursor.execute(f"DELETE {within}", [first, last])
        places = ", ".join(["%s"] * len(columns))
        cursor.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})", rows)


@task()
def empty_log() -> None:
    """Saves wait while this waits for a reader, so it soon gives up, and has the worker try again."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        cursor.execute(f"PRAGMA busy_timeout = {WAIT_MILLISECONDS}")
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")  # most of the work, done without the write lock
        busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        empty_log.using(run_after=timezone.now() + RETRY_AFTER).enqueue()
