"""Reading and writing many rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.constants import OnConflict

from annotator.common.fields import MentionsField

T = TypeVar("T")

MOST_PARAMETERS = 500  # of one statement; an old SQLite takes 999

# The database driver needs no conversion for these.
PLAIN_FIELDS = (models.IntegerField, models.ForeignKey, models.CharField, models.TextField, models.BooleanField)


def chunks(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    values = iter(values)
    while chunk := list(islice(values, size)):
        yield chunk


def _converter(field: "models.Field[Any, Any]") -> Callable[[Any], Any]:
    if isinstance(field, MentionsField):
        return field.get_prep_value
    return partial(field.get_db_prep_save, connection=connections[DEFAULT_DB_ALIAS])


def insert_rows(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    conflict: str = "",
    **shared: Any,
) -> None:
    """Insert rows of the named fields; the other fields take the `shared` values, or their defaults.

    Several times faster than `bulk_create`, which builds a model and compiles SQL for every row.
    `conflict` is "ignore" to skip rows that exist, or "update" to overwrite those with the same primary key.
    """
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields = {field.attname: field for field in meta.concrete_fields}
    rest = [field for name, field in fields.items() if name not in names and field is not meta.auto_field]
    tail = [
        field.get_db_prep_save(shared[field.attname] if field.attname in shared else field.get_default(), connection)
        for field in rest
    ]
    converters: list[tuple[int, Callable[[Any], Any]]] = [
        (index, _converter(fields[name]))
        for index, name in enumerate(names)
        if not isinstance(fields[name], PLAIN_FIELDS)
    ]
    values = [[*row, *tail] for row in rows]
    for index, convert in converters:
        for row in values:
            row[index] = convert(row[index])
    if not values:
        return

    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in [*(fields[name] for name in names), *rest]]
    ending = ""
    if conflict == OnConflict.IGNORE.value:
        ending = "ON CONFLICT DO NOTHING"
    elif conflict == OnConflict.UPDATE.value:
        changes = ", ".join(f"{column} = EXCLUDED.{column}" for column in columns)
        ending = f"ON CONFLICT ({quote(str(meta.pk.column))}) DO UPDATE SET {changes}"
    start, marks = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)})", f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        # Full batches share one SQL statement, which the database prepares once. Leftover rows go one at a time.
        size = MOST_PARAMETERS // len(columns)
        whole = len(values) - len(values) % size
        if whole:
            full = [list(chain.from_iterable(some)) for some in chunks(values[:whole], size)]
            cursor.executemany(f"{start} VALUES {', '.join([marks] * size)} {ending}", full)
        if whole < len(values):
            cursor.executemany(f"{start} VALUES {marks} {ending}", values[whole:])


def update_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Set the named fields. Each row has their values, and then its primary key.

    `bulk_update` would hold the write lock many times as long.
    """
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    quote, fields = connection.ops.quote_name, {field.attname: field for field in meta.concrete_fields}
    converters = [_converter(fields[name]) for name in names]
    values = [[*(convert(value) for convert, value in zip(converters, row, strict=False)), row[-1]] for row in rows]
    changes = ", ".join(f"{quote(str(fields[name].column))} = %s" for name in names)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(meta.db_table)} SET {changes} WHERE {quote(str(meta.pk.column))} = %s", values
        )
