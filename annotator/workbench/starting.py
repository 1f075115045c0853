"""The workbench's background jobs, which may all be cancelled."""

from collections.abc import Callable
from typing import Any

from django.db import transaction

from annotator.audit.recording import audit
from annotator.jobs.models import Job
from annotator.jobs.running import start_job
from annotator.jobs.watching import recent_jobs
from annotator.studies.access import Access, Right


@transaction.atomic
def start_once(access: Access, title: str, function: Callable[..., Any], **arguments: Any) -> Job:
    """A second click joins the job that the first one started."""
    for job in recent_jobs(access.require(Right.MANAGE), function):
        if job.active and job.arguments == arguments:
            return job
    audit(access, "started job", title)
    return start_job(access, title, function, cancellable=True, **arguments)
