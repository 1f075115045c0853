"""The way to a `Trial` that keeps NumPy out of an idle server."""

from typing import TYPE_CHECKING

from annotator.studies.access import Access

if TYPE_CHECKING:
    from annotator.workbench.trial import Trial


def try_rules(access: Access, base: str, source: str) -> "Trial":
    from annotator.workbench.trial import Trial

    return Trial(access, base, source)
