import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import connection

from annotator.common.storage import DAMAGED, DISK_FULL, storage_fault
from annotator.server.versions import refuse_newer
from assertion import InputError

SIGNATURE = b"SQLite format 3\0"
ANY_DATA = "SELECT 1 FROM annotator_user UNION ALL SELECT 1 FROM annotator_study LIMIT 1"


def _live() -> Path:
    return Path(connection.settings_dict["NAME"])


def _open_live() -> sqlite3.Connection:
    """Connect even on a full disk. SQLite's shared-memory file can't be made there, so an exclusive lock is used."""
    live = sqlite3.connect(_live(), timeout=60)
    try:
        live.execute("SELECT 1 FROM sqlite_master")
    except sqlite3.OperationalError as error:
        live.close()
        if storage_fault(error) != DISK_FULL:
            raise
        connection.close()
        live = sqlite3.connect(_live(), timeout=60)
        live.execute("PRAGMA locking_mode=EXCLUSIVE")
    return live


def has_tables() -> bool:
    with closing(_open_live()) as live:
        return bool(live.execute("SELECT 1 FROM sqlite_master WHERE name = 'annotator_event'").fetchall())


def dump(target: Path) -> None:
    with closing(_open_live()) as live, closing(sqlite3.connect(target)) as copy:
        live.backup(copy)  # in one step, and so from one snapshot
        copy.execute("PRAGMA journal_mode=DELETE")  # so that the backup is one file, with no write-ahead log
        if not _is_sound(copy):
            raise InputError(f"No backup was made, since it could not be restored. {DAMAGED}")


def _is_sound(database: sqlite3.Connection) -> bool:
    try:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


@contextmanager
def checked(path: Path) -> Iterator[Path]:
    """A sound copy of the backup, on the database's own disk."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "backup")
        copy.touch(0o600)
        shutil.copyfile(path, copy)
        with closing(sqlite3.connect(copy)) as backup:
            try:
                sound = _is_sound(backup)
                backup.execute(ANY_DATA)
                refuse_newer(backup.execute("SELECT app, name FROM django_migrations"), str(path))
            except sqlite3.DatabaseError:
                sound = False
        if not sound:
            raise InputError(f"{path} is damaged, or is not a Pertinent backup.")
        yield copy


def is_in_use() -> bool:
    """In WAL mode every open connection holds a shared lock, which bars an exclusive one."""
    connection.close()
    with closing(sqlite3.connect(_live(), timeout=1)) as live:
        try:
            live.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def holds_data() -> bool:
    with closing(sqlite3.connect(_live())) as live:
        try:
            return bool(live.execute("SELECT 1 FROM sqlite_master").fetchall() and live.execute(ANY_DATA).fetchall())
        except sqlite3.DatabaseError:
            return True  # a damaged database may still hold data


def set_aside(target: Path) -> None:
    """Copied as a file, since it may be too damaged to read. The last connection to close has emptied the WAL."""
    shutil.copyfile(_live(), target)


def replace_with(backup: Path) -> None:
    for suffix in ("-wal", "-shm"):
        Path(f"{_live()}{suffix}").unlink(missing_ok=True)
    with backup.open("r+b") as stream:
        os.fsync(stream.fileno())
    backup.replace(_live())
