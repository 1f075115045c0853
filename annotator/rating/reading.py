"""Reading a rater's own tasks, each with its item and suggestions, in one query.

The SQL is written out because a rater waits on it at every key, and the ORM takes ten times longer to build this
query than the database takes to answer it.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import orjson
from django.db import connection
from django.http import Http404

from annotator.accounts.models import User
from annotator.common.fields import decode_mentions
from annotator.corpus.exposure import exposed_items
from annotator.corpus.models import MetaDecoder
from annotator.corpus.spans import within
from annotator.studies.access import Access, Right, access_to
from assertion import Mention, Schema
from assertion.deriving import derive_labels
from assertion.records import Span

LARGEST_ID = 2**63 - 1

SELECT = """
    SELECT task.id, task.version, task.state, task.save_id, task.run_id, task.guidelines_version,
        task.served_at IS NOT NULL, task.finished_at IS NOT NULL, task.comment, task.skip_reason, task.reopen_reason,
        (SELECT COALESCE(MAX(version), 1) FROM annotator_guidelines WHERE study_id = task.study_id),
        item.id, item.start, item."end", item.heading, item.unaided, item.pilot,
        document.id, document.name, document.meta, SUBSTR(document.text, item.start + 1, item."end" - item.start),
        EXISTS (SELECT 1 FROM annotator_exposure WHERE item_id = item.id AND user_id = task.rater_id),
        task.mentions, task.answers, task.rejected, item.spans,
        (SELECT mentions FROM annotator_output WHERE run_id = task.run_id AND document_id = document.id)
    FROM annotator_task task
    JOIN annotator_item item ON item.id = task.item_id
    JOIN annotator_document document ON document.id = item.document_id
    WHERE task.study_id = %s AND task.rater_id = %s
"""


@dataclass
class OwnTask:
    """The study's schema, and then a row of `SELECT`. Offsets are the document's, and `text` is the item's."""

    schema: Schema
    id: int
    version: int
    state: str
    save_id: str
    run_id: int | None
    guidelines_version: int | None
    served: bool
    once_finished: bool
    comment: str
    skip_reason: str
    reopen_reason: str
    latest_guidelines: int
    item_id: int
    start: int
    end: int
    heading: str
    unaided: bool
    pilot: bool
    document_id: int
    document_name: str
    stored_meta: str
    text: str
    has_exposures: bool
    stored_mentions: str
    stored_answers: str
    stored_rejected: str
    stored_spans: str | None
    stored_output: str | None

    @property
    def aided(self) -> bool:
        return self.run_id is not None and not self.unaided

    @property
    def meta(self) -> dict[str, Any]:
        return dict(json.loads(self.stored_meta, cls=MetaDecoder))

    @cached_property
    def judged(self) -> dict[Span, Mention]:
        return {mention.span: mention for mention in decode_mentions(self.stored_mentions)}

    @cached_property
    def answers(self) -> dict[str, str]:
        return dict(orjson.loads(self.stored_answers))

    @cached_property
    def rejected(self) -> set[Span]:
        return {(start, end) for start, end in orjson.loads(self.stored_rejected)}

    @cached_property
    def fixed(self) -> list[Mention] | None:
        return None if self.stored_spans is None else decode_mentions(self.stored_spans)

    @cached_property
    def offered(self) -> Mapping[Span, Mention]:
        """The fixed mentions, or else the suggested ones."""
        return self.suggested if self.fixed is None else {mention.span: mention for mention in self.fixed}

    def words(self, span: Span) -> str:
        return self.text[span[0] - self.start : span[1] - self.start]

    @cached_property
    def suggested(self) -> Mapping[Span, Mention]:
        """The suggestions, by span. A run's output reaches a rater only through this."""
        if not self.aided or self.stored_output is None:
            return {}
        return _suggestions(self.stored_output, self.start, self.end, self.schema)


@lru_cache(maxsize=16)
def _suggestions(stored_output: str, start: int, end: int, schema: Schema) -> Mapping[Span, Mention]:
    """Cached, since every key press on a long note needs the same suggestions again."""
    mentions = within(decode_mentions(stored_output), start, end)
    derive_labels(schema, mentions)
    return {mention.span: mention for mention in mentions}


def own_task(access: Access, task_id: int) -> OwnTask:
    for task in _select(access, "AND task.id = %s", [min(task_id, LARGEST_ID)]):
        return task
    raise Http404("No such task.")


def open_tasks(access: Access, limit: int, exclude: Collection[int] = ()) -> list[OwnTask]:
    others = "AND task.id <> %s " * len(exclude)
    condition = f"AND task.state = 'open' {others} ORDER BY task.position, task.id LIMIT %s"
    return _select(access, condition, [*exclude, limit])


def _select(access: Access, condition: str, parameters: Sequence[Any]) -> list[OwnTask]:
    rater = access.require(Right.RATE).user
    with connection.cursor() as cursor:
        cursor.execute(SELECT + condition, [access.study.pk, rater.pk if rater else None, *parameters])
        return [OwnTask(access.study.schema, *row) for row in cursor.fetchall()]


def access_to_task(user: User, task_id: int) -> Access:
    """404 unless the task is this person's, and they are still in its study."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT study.slug FROM annotator_task task JOIN annotator_study study ON study.id = task.study_id"
            " WHERE task.id = %s AND task.rater_id = %s",
            [min(task_id, LARGEST_ID), user.pk],
        )
        row = cursor.fetchone()
    if row is None:
        raise Http404("No such task.")
    return access_to(user, row[0], Right.RATE)


def is_exposed(access: Access, task: OwnTask) -> bool:
    """Whether the rater can no longer judge this item blind."""
    return bool(task.has_exposures and access.user and exposed_items(access.user, [task.item_id]))
