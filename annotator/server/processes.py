"""Which of our processes are alive, and clearing the files of those that were killed.

Each holds a lock for as long as it lives, and keeps its temporary files in a folder of the same name.
"""

import atexit
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from assertion.formats.common.outputs import remove_drafts

NOTE = "draft-outside"  # a file in a process's folder, with the path of an output that it is writing elsewhere


def register(role: str) -> None:
    """Called once, as a process starts."""
    name = f"process-{role}-{secrets.token_hex(4)}"
    tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)
    with suppress(OSError):  # a full disk must not stop a backup to another
        lock = FileLock(settings.DATA_DIR / "locks" / name)
        lock.acquire()
        atexit.register(_clear, lock)
        _folder_of(name).mkdir()
        tempfile.tempdir = str(_folder_of(name))


def note_draft(target: Path) -> None:
    """Record that this process will write `target`, so that its half-written draft is removed if it is killed."""
    folder = Path(tempfile.gettempdir())
    if folder.parent == settings.FILE_UPLOAD_TEMP_DIR:
        with suppress(OSError):
            (folder / NOTE).write_bytes(os.fsencode(target.resolve()))


def is_alive(role: str) -> bool:
    return any(not _acquired(lock, keep=False) for lock in _locks(role))


def clear_after_killed() -> None:
    for lock in _locks():
        if _acquired(lock, keep=True):
            _clear(lock)


def _folder_of(name: str) -> Path:
    return Path(settings.FILE_UPLOAD_TEMP_DIR, name)


def _locks(role: str = "*") -> Iterator[FileLock]:
    return (FileLock(path, blocking=False) for path in (settings.DATA_DIR / "locks").glob(f"process-{role}-*"))


def _acquired(lock: FileLock, *, keep: bool) -> bool:
    try:
        lock.acquire()
    except Timeout:
        return False
    if not keep:
        lock.release()
    return True


def _clear(lock: FileLock) -> None:
    path = Path(lock.lock_file)
    with suppress(OSError):
        remove_drafts(os.fsdecode((_folder_of(path.name) / NOTE).read_bytes()))
    shutil.rmtree(_folder_of(path.name), ignore_errors=True)
    lock.release()
    with suppress(OSError):
        path.unlink()
