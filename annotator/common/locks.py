"""Locks between the processes that share a database. A lock is released even if its holder is killed."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from filelock import FileLock, Timeout


def exclusive(name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Hold the named lock. Without `wait`, this gives False at once if another process has it."""
    return file_lock(name, wait) if connection.vendor == "sqlite" else _advisory_lock(name, wait)


@contextmanager
def file_lock(name: str, wait: bool = True) -> Iterator[bool]:
    """A lock in the data folder. Unlike `exclusive`, it never opens a connection to PostgreSQL."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(settings.DATA_DIR / "locks" / name, blocking=wait))
            held = True
        except Timeout:
            held = False
        yield held


@contextmanager
def _advisory_lock(name: str, wait: bool) -> Iterator[bool]:
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        # So that the database notices within a minute when the holder's whole machine is gone.
        cursor.execute("SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3")
        cursor.execute(f"SELECT {'pg_advisory_lock' if wait else 'pg_try_advisory_lock'}(%s)", [key])
        try:
            yield wait or cursor.fetchone()[0]
        finally:
            # Closing the connection would also release the lock, but not immediately.
            if own.is_usable():
                cursor.execute("SELECT pg_advisory_unlock_all()")
