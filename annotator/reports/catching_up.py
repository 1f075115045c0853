"""Handing a report's work to a background job, when it would take too long for a request."""

import time
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotator.common.garbage import fewer_collections
from annotator.common.progress import Progress
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.reports.reporting import Backlog, Options, Report
from annotator.studies.access import Access
from annotator.studies.models import Study

TITLE = "Bringing the figures up to date"
PATIENCE = 1.5  # seconds of processor time


def briefly() -> Progress:
    """A progress callback that raises Backlog once the request has worked for PATIENCE seconds."""
    deadline = None

    def progress(done: int, total: int) -> None:
        nonlocal deadline
        deadline = deadline or time.thread_time() + PATIENCE
        if time.thread_time() > deadline:
            raise Backlog

    return progress


def start_catching_up(study: Study, options: Mapping[str, Any]) -> Job:
    """Readers share one job. It has no owner, so that viewers can watch it too; it quotes no note."""
    named = {options.get("algorithm"), options.get("other")}
    arguments: dict[str, Any] = {
        "release": study.releases.filter(name=options.get("release")).values_list("pk", flat=True).first(),
        "algorithms": sorted(named.intersection(map(str, study.algorithms.defer("content")))),
    }
    with transaction.atomic():
        for job in study.jobs.filter(title=TITLE, user=None, state__in=ACTIVE):
            if job.arguments == arguments:
                return job
        study.jobs.filter(title=TITLE, user=None, state=Job.State.FAILED).delete()
        return start_job(Access(study), TITLE, catch_up_job, **arguments)


@job_named("update-reports")
@fewer_collections()
def catch_up_job(access: Access, progress: Progress, release: int | None, algorithms: list[str]) -> None:
    """Fill the cache for all the report's pages. `algorithms` names any earlier versions to score as well."""
    name = access.study.releases.filter(pk=release or 0).values_list("name", flat=True).first()
    chosen = dict(zip(["algorithm", "other"], algorithms, strict=False))
    Report(access, Options(release=name or "", **chosen), progress, run_slow=True)
