"""Reporting the progress of long work."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """For callers that show no progress."""


@contextmanager
def progress_bar(unit: str = " documents") -> Iterator[Progress]:
    """Drawn on standard error, if that is a terminal and the work takes more than a moment."""
    with tqdm(unit=unit, disable=None, delay=0.5, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress


def describe(result: Mapping[str, Any]) -> str:
    return "\n".join([result["message"], *result["notes"]])
