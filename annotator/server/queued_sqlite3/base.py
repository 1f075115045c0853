import threading
from functools import cached_property

from django.conf import settings
from django.db.backends.sqlite3 import base
from filelock import FileLock

_threads = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    """SQLite's waiting writers only poll, so a job that writes chunk after chunk can shut raters out for seconds.

    Here a writer holds a turnstile while it waits. The job must pass that before its next chunk, and so goes second.
    """

    @cached_property
    def _turnstile(self) -> FileLock:
        return FileLock(settings.DATA_DIR / "locks" / "next-writer", poll_interval=0.001)

    def _start_transaction_under_autocommit(self) -> None:
        with _threads, self._turnstile:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
