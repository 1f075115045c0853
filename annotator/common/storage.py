"""Recognising errors that come from a full disk or an unavailable database, and not from a bug."""

import errno
import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db import InterfaceError, OperationalError

DISK_FULL = (
    "The server's disk is full, so this could not be saved. Earlier work is safe. Free some space and try again."
)
NO_DATABASE = "The database can't be reached just now. Earlier work is safe. Try again in a minute."
DAMAGED = "The database file is damaged. Stop the server, and bring back a backup with `pertinent restore`."

UPLOAD_COPIES = 3  # an upload lies on the disk as waitress's buffer, as Django's file, and as the job's


def free_space() -> int:
    """In bytes, on the data folder's disk."""
    return shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then what led to it."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def storage_fault(error: BaseException | None) -> str | None:
    """DISK_FULL, NO_DATABASE or DAMAGED, if that is what lies behind the error."""
    chain = list(causes(error))
    if any(map(_is_disk_full, chain)):
        return DISK_FULL
    if isinstance(error, OperationalError | InterfaceError) and any(map(_is_unreachable, chain)):
        return NO_DATABASE
    if any(getattr(each, "sqlite_errorname", None) in ("SQLITE_CORRUPT", "SQLITE_NOTADB") for each in chain):
        return DAMAGED
    return None


def _is_disk_full(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(error, "sqlstate", None) == "53100"
    )


def _is_unreachable(error: BaseException) -> bool:
    # psycopg has no code for a connection that failed. Classes 08 and 57P are lost connections and shutdowns.
    state = getattr(error, "sqlstate", "")
    return state is None or state.startswith(("08", "57P")) or getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
