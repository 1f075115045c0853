from collections.abc import Callable
from typing import Any

from django.utils import timezone

from annotator.studies.access import Access
from annotator.studies.models import Job
from annotator.transfer.storage import KEPT_FOR


def recent_jobs(access: Access, *functions: Callable[..., Any], most: int = 3) -> list[Job]:
    """This person's own, newest first, since a job's message may quote a note."""
    names = [f"{function.__module__}.{function.__qualname__}" for function in functions]
    jobs = access.study.jobs.filter(user=access.user, function__in=names, created_at__gt=timezone.now() - KEPT_FOR)
    return list(jobs.order_by("-pk")[:most])
