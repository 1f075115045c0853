"""What the commands that move notes in and out show while they work, and after."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from annotator.studies.jobs import Progress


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
