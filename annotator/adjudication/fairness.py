"""What could bias a score: a look at the test part, hard items rated first, or a sample that is half rated."""

from collections.abc import Collection
from datetime import datetime
from enum import StrEnum

from django.db.models import Min, Q

from annotator.adjudication.models import Outcome
from annotator.adjudication.systems import System, SystemKind
from annotator.assignment.checking import items_to_rate
from annotator.corpus.models import Split
from annotator.studies.models import Study

OPENED_TEST_PART = "opened test part"  # an action in the audit log
ORDERING_JOB = "Ordering tasks by the certainty of"  # how the title of "Serve least certain first" begins
UNRATED = Q(outcome=None) | Q(outcome__state=Outcome.State.WAITING)  # of items


class HardFirst(StrEnum):
    """How far raters have come since the development part was put in order, least certain first."""

    UNFINISHED = "unfinished"  # so its gold is harder than the notes as a whole
    FINISHED = "finished"


def made_after_opening(study: Study, systems: Collection[System]) -> list[str]:
    """The algorithms that were saved, or runs imported, after anyone first opened the test part's sentences."""
    own = [each for each in systems if each.kind in (SystemKind.RULES, SystemKind.MODEL)]
    imported = [each for each in systems if each.imported]
    if not (own or imported) or not (opened := _first(study, action=OPENED_TEST_PART)):
        return []
    saved = set(study.algorithms.filter(created_at__gt=opened).values_list("pk", flat=True))
    layers = study.imports.filter(created_at__gt=opened, layer__startswith="run:").values_list("layer", flat=True)
    runs = study.runs.filter(name__in=[layer.removeprefix("run:") for layer in layers]).values_list("pk", flat=True)
    return [each.name for each in own if each.sources[0] in saved] + [
        each.name for each in imported if each.sources[0] in runs
    ]


def hard_first(study: Study) -> str:
    """A `HardFirst`, or empty if no task was finished in that order."""
    if study.algorithms.exists() and (ordered := _first(study, action="started job", detail__startswith=ORDERING_JOB)):
        items = items_to_rate(study).filter(document__split=Split.DEVELOPMENT)
        if items.filter(tasks__finished_at__gt=ordered, tasks__imported=False).exists():
            left = items.filter(UNRATED).exists()
            return HardFirst.UNFINISHED if left else HardFirst.FINISHED
    return ""


def sample_unfinished(study: Study) -> bool:
    return bool(study.sampling) and items_to_rate(study).filter(UNRATED).exists()


def _first(study: Study, **conditions: str) -> datetime | None:
    first: datetime | None = study.events.filter(**conditions).aggregate(first=Min("at"))["first"]
    return first
