"""Going through notes a batch at a time, so that memory and transactions stay small whatever the notes' sizes."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from django.db.models import QuerySet
from django.db.models.functions import Length

from annotator.common.progress import Progress
from annotator.corpus.models import Document

T = TypeVar("T")

CHARACTERS = 500_000


def weighed_chunks(values: Iterable[T], characters: Callable[[T], int], size: int = 500) -> Iterator[list[T]]:
    """Lists of up to `size` values. A list ends early once it holds CHARACTERS of text."""
    chunk: list[T] = []
    weight = 0
    for value in values:
        chunk.append(value)
        weight += characters(value)
        if len(chunk) >= size or weight >= CHARACTERS:
            yield chunk
            chunk, weight = [], 0
    if chunk:
        yield chunk


def document_batches(documents: QuerySet[Document], progress: Progress) -> Iterator[QuerySet[Document]]:
    """The documents in order. Each batch is a separate query, since an open cursor would block this thread's writes."""
    sizes, done = list(documents.order_by("pk").values_list("pk", Length("text"))), 0
    for batch in weighed_chunks(sizes, lambda row: row[1]):
        progress(done, len(sizes))
        done += len(batch)
        yield Document.objects.filter(pk__in=[key for key, _ in batch]).order_by("pk")
