"""The worker's loop, round django-tasks-db's own."""

import gc
import logging
import shutil
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

import psutil
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.utils import timezone
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.running import requeue_stale_jobs
from annotator.studies.reshaping import resume_changes

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
SWEEP_SECONDS = 2
TIDY_SECONDS = 3600
RETIRE_SECONDS = 2
MOST_GROWTH = 5 * 2**20
# New objects. At Python's usual 700, an import spends a fifth of its time in the cycle collector.
COLLECT_EVERY = 50_000
LEFT_BEHIND = timedelta(days=1)


def work() -> None:
    """Do jobs, and return at the first lull after a heavy one: only a new process gives back all that it took."""
    import_module(settings.ROOT_URLCONF)  # and with it every job's module
    gc.freeze()
    gc.set_threshold(COLLECT_EVERY)
    process = psutil.Process()
    memory_limit = process.memory_info().rss + MOST_GROWTH
    # The library's own polling takes SQLite's write lock each time, so it is called only when there is work.
    queue = Worker(
        queue_names=["*"],
        excluded_queue_names=[],
        interval=0,
        batch=True,
        backend_name="default",
        startup_delay=False,
        max_tasks=None,
        worker_id=uuid.uuid4().hex,
    )
    sweep_at, tidy_at, retire_at = 0.0, 0.0, float("inf")
    while time.monotonic() < retire_at:
        try:
            if time.monotonic() >= sweep_at:
                sweep_at = time.monotonic() + SWEEP_SECONDS
                requeue_stale_jobs()
                resume_changes()
            if time.monotonic() >= tidy_at:
                tidy_at = time.monotonic() + TIDY_SECONDS
                _tidy()
            if DBTaskResult.objects.ready().exists():
                queue.run()
                if process.memory_info().rss > memory_limit:
                    retire_at = time.monotonic() + RETIRE_SECONDS
            time.sleep(POLL_SECONDS)
        except Error:
            logger.exception("The worker can't use the database, and will try again")
            connection.close()
            time.sleep(SWEEP_SECONDS)


def _tidy() -> None:
    """Remove what ended sessions and jobs, and killed processes, have left behind."""
    cutoff = timezone.now() - LEFT_BEHIND
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < cutoff.timestamp():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    with suppress(Error, OSError):
        locks = set((settings.DATA_DIR / "locks").glob("job-*"))
        needed = {f"job-{pk}" for pk in Job.objects.filter(state__in=ACTIVE).values_list("pk", flat=True)}
        for path in locks:
            if path.name not in needed:
                path.unlink()
        DBTaskResult.objects.filter(started_at__lt=cutoff).delete()
        SessionStore.clear_expired()
