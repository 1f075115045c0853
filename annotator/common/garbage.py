"""Running Python's garbage collector less often during long work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL = gc.get_threshold()  # read once, since two threads may be inside `fewer_collections` at the same time


@contextmanager
def fewer_collections() -> Iterator[None]:
    """For work that holds many mentions and makes no cycles. Looking for cycles took a fifth or more of its time."""
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL)
