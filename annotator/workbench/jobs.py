"""The workbench's background jobs, which may all be cancelled."""

from collections.abc import Callable
from typing import Any

from django.db import transaction

from annotator.studies import audit
from annotator.studies.access import Access, Right
from annotator.studies.jobs import start_job
from annotator.studies.models import Job
from annotator.transfer.pages.jobs import recent_jobs


@transaction.atomic
def start_once(access: Access, title: str, function: Callable[..., Any], **arguments: Any) -> Job:
    """A second click joins the job that the first one started."""
    for job in recent_jobs(access.require(Right.MANAGE), function):
        if job.active and job.arguments == arguments:
            return job
    audit.log(access, "started job", title)
    return start_job(access, title, function, cancellable=True, **arguments)
