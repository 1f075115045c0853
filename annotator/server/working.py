"""The worker's loop: it runs django-tasks-db's queue, and does the regular chores."""

import logging
import time
import uuid
from collections.abc import Callable
from importlib import import_module

from django.db import connection
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from annotator.corpus.engines import labeler
from annotator.jobs.running import requeue_stale_jobs
from annotator.server.tidying import tidy_deleted, tidy_ended, tidy_files
from annotator.studies.reshaping import resume_changes

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
RETRY_SECONDS = 2
# Each chore, with the seconds between its runs.
CHORES = {requeue_stale_jobs: 2, resume_changes: 2, tidy_files: 300, tidy_deleted: 300, tidy_ended: 300}


def work() -> None:
    # Importing notes is the job that people most often wait for, so it is loaded now. Others load on first use.
    import_module("annotator.exchange.uploading")
    labeler()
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
    due: dict[Callable[[], None], float] = dict.fromkeys(CHORES, 0.0)
    while True:
        try:
            for chore, seconds in CHORES.items():
                if time.monotonic() >= due[chore]:
                    due[chore] = time.monotonic() + seconds
                    chore()
            # The library's own polling takes SQLite's write lock each time, so it is called only when there is work.
            if DBTaskResult.objects.ready().exists():
                queue.run()
            time.sleep(POLL_SECONDS)
        except Exception:
            logger.exception("The worker met a fault, and will try again")
            connection.close()
            time.sleep(RETRY_SECONDS)
