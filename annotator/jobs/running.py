"""Background jobs, on django-tasks. A job's function must be safe to run twice, since a killed job is rerun."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.http import Http404
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from annotator.accounts.models import User
from annotator.common.locks import exclusive
from annotator.common.progress import no_progress
from annotator.common.storage import NO_DATABASE, storage_fault
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import function_of_job, name_of_job
from annotator.studies.access import Access, Right, access_to
from annotator.studies.models import Study
from assertion import InputError

logger = logging.getLogger(__name__)
# A job that runs out of memory looks the same as one whose worker was restarted, so this limit is generous.
MOST_ATTEMPTS = 60
KEPT_DYING = "The worker died each time that it tried this. The server may have too little memory for it."
UNEXPECTED = "This stopped on an unexpected error; the server's log has more."
# Up to this many items, a change to all of them takes under a second or so, and needs no job.
SMALL_STUDY = 5000

JobOrResult = Job | dict[str, Any]  # the job, or what it would have returned


class Stopped(Exception):
    """The job was cancelled, or given to another worker."""


def start_job(
    who: Access | User | None, title: str, function: Callable[..., Any], *, cancellable: bool = False, **arguments: Any
) -> Job:
    """Have a worker call `function(who, progress, **arguments)`, with arguments and result that fit JSON.

    The function needs `@job_named`. A result's "message" is shown beside the job, and its "url" is linked.
    """
    study, user = (who.study, who.user) if isinstance(who, Access) else (None, who)
    with transaction.atomic():
        job = Job.objects.create(
            study=study,
            user=user,
            title=title[:300],
            name=name_of_job(function),
            arguments=arguments,
            cancellable=cancellable,
        )
        run_job.enqueue(job.pk)
    return job


def cancel_job(job: Job) -> None:
    Job.objects.filter(pk=job.pk, cancellable=True, state__in=ACTIVE).update(state=Job.State.CANCELLED)


def requeue_stale_jobs() -> None:
    """Queue again the jobs whose worker has died. A job that is queued twice still runs once."""
    active = list(Job.objects.filter(state__in=ACTIVE).values_list("pk", flat=True))
    if not active:
        return
    calls = DBTaskResult.objects.ready().filter(task_path=run_job.module_path).values_list("args_kwargs", flat=True)
    waiting = {call["args"][0] for call in calls}
    for job_id in sorted(set(active) - waiting):
        with _job_lock(job_id) as abandoned:
            if abandoned:
                _requeue(job_id)


@transaction.atomic
def _requeue(job_id: int) -> None:
    job = Job.objects.filter(pk=job_id, state__in=ACTIVE)
    if job.filter(attempt__gte=MOST_ATTEMPTS).update(state=Job.State.FAILED, message=KEPT_DYING):
        logger.error("Job %s was given up after %s attempts", job_id, MOST_ATTEMPTS)
    elif job.update(state=Job.State.QUEUED):
        run_job.enqueue(job_id)


def _job_lock(job_id: int) -> AbstractContextManager[bool]:
    """A worker holds this while it runs the job, so a free lock on a running job means that the worker is dead."""
    return exclusive(f"job-{job_id}", wait=False)


@task()
def run_job(job_id: int) -> None:
    with _job_lock(job_id) as held:
        with transaction.atomic():
            unfinished = Job.objects.filter(pk=job_id, state__in=ACTIVE)
            if not held or not unfinished.update(state=Job.State.RUNNING, attempt=F("attempt") + 1):
                return
            job = Job.objects.select_related("study", "user").get(pk=job_id)
        _run(job)


def _run(job: Job) -> None:
    ours = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)
    reported = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.3:
            reported = time.monotonic()
            if not ours.update(done=done, total=total):
                raise Stopped

    try:
        result = function_of_job(job.name)(_owner(job), progress, **job.arguments)
        message = result.get("message", "") if isinstance(result, dict) else ""
        ours.update(state=Job.State.DONE, done=F("total"), result=result, message=message)
    except Stopped:
        pass
    except (InputError, PermissionDenied, Http404) as error:
        # The message may quote a file, and a database can't store a NUL or half of a surrogate pair.
        ours.update(state=Job.State.FAILED, message=re.sub("[\0\ud800-\udfff]", "\ufffd", str(error)))
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        fault = storage_fault(error)
        # If the database can't be reached, the job stays RUNNING, and `requeue_stale_jobs` queues it again later.
        if fault != NO_DATABASE:
            ours.update(state=Job.State.FAILED, message=fault or UNEXPECTED)


def _owner(job: Job) -> Access | User | None:
    if job.study is None:
        return job.user
    return access_to(job.user, job.study.slug, Right.ENTER) if job.user else Access(job.study)


def is_large(study: Study) -> bool:
    return study.items.all()[SMALL_STUDY:].exists()


def now_or_later(access: Access, title: str, function: Callable[..., dict[str, Any]], **arguments: Any) -> JobOrResult:
    if is_large(access.require(Right.MANAGE).study):
        return start_job(access, title, function, **arguments)
    return function(access, no_progress, **arguments)
