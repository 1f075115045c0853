"""What happens before any of our commands runs."""

import os
import signal
import sys

from django.db import Error

from annotator.common.storage import storage_fault
from annotator.server import processes, restoring, upgrading
from annotator.server.tidying import tidy_deleted, tidy_files


def prepare_for(command: str, *options: str) -> None:
    os.umask(0o077)  # whatever we write, a temporary file or an export included, may hold notes
    if "--supervised" in options:
        processes.register("worker")
        return
    # Treat SIGTERM like Ctrl-C, so that a command removes its temporary files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    processes.register("command")
    tidy_files()
    if command == "restore":
        return
    restoring.refuse_half_restored()
    match command:
        case "backup":
            _tidy_for_backup()
        case "migrate" if options:
            upgrading.back_up_before_migrating()
        case "migrate":
            upgrading.prepare_database()
            sys.exit()
        case "serve" | "worker":
            upgrading.prepare_database()  # the worker runs `tidy_deleted` in the background
        case _:
            upgrading.prepare_database()
            tidy_deleted()


def _tidy_for_backup() -> None:
    """Finish pending deletions if possible. A backup must also succeed on an old database, and on a full disk."""
    try:
        if upgrading.is_up_to_date():
            tidy_deleted()
    except (Error, OSError) as error:
        if not storage_fault(error):
            raise
