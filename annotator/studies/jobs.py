"""Background jobs, on django-tasks. A job's function must be safe to run again, since a killed one is."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, connection, transaction
from django.db.models import F
from django.http import Http404
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task

from annotator.accounts.models import User
from annotator.studies.access import Access, Right, access_to
from annotator.studies.models import Job
from assertion import InputError

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3
STALE_AFTER = timedelta(seconds=15)

Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """For callers with nobody to tell."""


class Stopped(Exception):
    """The job was cancelled, or given to another worker."""


def start_job(
    who: Access | User, title: str, function: Callable[..., Any], *, cancellable: bool = False, **arguments: Any
) -> Job:
    """Have a worker call `function(who, progress, **arguments)`, with arguments and result that fit JSON.

    A result's "message" is shown beside the job, and its "url" is linked.
    """
    study, user = (who.study, who.user) if isinstance(who, Access) else (None, who)
    with transaction.atomic():
        job = Job.objects.create(
            study=study,
            user=user,
            title=title[:300],
            function=f"{function.__module__}.{function.__qualname__}",
            arguments=arguments,
            cancellable=cancellable,
        )
        run_job.enqueue(job.pk)
    return job


def cancel_job(job: Job) -> None:
    active = [Job.State.QUEUED, Job.State.RUNNING]
    Job.objects.filter(pk=job.pk, cancellable=True, state__in=active).update(state=Job.State.CANCELLED)


def requeue_stale_jobs() -> None:
    """Queue again the jobs whose worker has died. A job that is queued twice still runs once."""
    cutoff = timezone.now() - STALE_AFTER
    for job_id in Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=cutoff).values_list("pk", flat=True):
        with transaction.atomic():
            if Job.objects.filter(pk=job_id, state=Job.State.RUNNING, heartbeat__lt=cutoff).update(
                state=Job.State.QUEUED
            ):
                run_job.enqueue(job_id)


@task()
def run_job(job_id: int) -> None:
    with transaction.atomic():
        queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        if not queued.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now()):
            return
        job = Job.objects.select_related("study", "user").get(pk=job_id)
    ours = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, attempt=job.attempt)
    finished, reported = threading.Event(), 0.0

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                ours.update(heartbeat=timezone.now())
            except DatabaseError:
                logger.warning("Job %s missed a heartbeat", job_id)
        connection.close()

    def progress(done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.3:
            reported = time.monotonic()
            if not ours.update(done=done, total=total):
                raise Stopped

    threading.Thread(target=beat, daemon=True).start()
    try:
        result = import_string(job.function)(_owner(job), progress, **job.arguments)
        message = result.get("message", "") if isinstance(result, dict) else ""
        ours.update(state=Job.State.DONE, done=F("total"), result=result, message=message)
    except Stopped:
        pass
    except (InputError, PermissionDenied, Http404) as error:
        ours.update(state=Job.State.FAILED, message=str(error))
    except Exception:
        logger.exception("Job %s failed", job_id)
        ours.update(state=Job.State.FAILED, message="This stopped on an unexpected error; the server's log has more.")
    finally:
        finished.set()


def _owner(job: Job) -> Access | User | None:
    if job.study is None:
        return job.user
    return access_to(job.user, job.study.slug, Right.ENTER) if job.user else Access(job.study)
