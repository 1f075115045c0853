"""Finishing what was cut short, and removing what has expired: at the start of a command, and by the worker."""

import shutil
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotator.common import automatic_backups
from annotator.jobs import files
from annotator.jobs.models import ACTIVE, Job
from annotator.server.processes import clear_after_killed
from annotator.studies.deleting import finish_deletions, hidden_studies
from annotator.studies.erasing import wipe_now

LEFT_BEHIND = timedelta(days=1)


def tidy_files() -> None:
    """This needs no database, and so works before a restore."""
    cutoff = (timezone.now() - LEFT_BEHIND).timestamp()
    with suppress(OSError):
        clear_after_killed()
        automatic_backups.remove_expired()
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(OSError):
            if not path.name.startswith("process-") and path.stat().st_mtime < cutoff:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def tidy_deleted() -> None:
    """A killed deletion or archive import leaves a study that no list shows, and whose notes would reach backups."""
    if hidden_studies().exists():
        # Imported here, since it brings NumPy into every command and idle worker.
        from annotator.exchange.archive.loading import clear_killed_import

        clear_killed_import()
        finish_deletions(wait=False)
    wipe_now()


def tidy_ended() -> None:
    """Remove the files, locks and rows of finished jobs and expired sessions."""
    files.remove_expired()
    locks = set((settings.DATA_DIR / "locks").glob("job-*"))
    needed = {f"job-{pk}" for pk in Job.objects.filter(state__in=ACTIVE).values_list("pk", flat=True)}
    for path in locks:
        if path.name not in needed:
            with suppress(OSError):
                path.unlink()
    DBTaskResult.objects.filter(started_at__lt=timezone.now() - LEFT_BEHIND).delete()
    SessionStore.clear_expired()
