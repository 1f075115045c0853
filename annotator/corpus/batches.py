"""Going through notes a batch at a time, so that memory and transactions stay small whatever the notes' sizes."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

CHARACTERS = 500_000


def weighed_chunks(values: Iterable[T], characters: Callable[[T], int], size: int = 500) -> Iterator[list[T]]:
    """Lists of up to `size` values, each closed early once it holds much text."""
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
