"""Wiping deleted text from the database's files, and saying where else it is still held.

Deleting a row leaves copies behind: on SQLite in the write-ahead log and in the unused part of pages, even with
`secure_delete`; on PostgreSQL as dead rows. A VACUUM writes the tables afresh without them.
"""

import shutil
import time
from contextlib import closing
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet

from annotator.audit.models import Event
from annotator.common import automatic_backups
from annotator.common.progress import Progress
from annotator.common.wording import counted
from annotator.jobs.models import Job
from annotator.jobs.names import job_named, name_of_job
from annotator.jobs.running import run_job, start_job
from annotator.studies.models import Study
from annotator.studies.ownership import study_tables
from assertion import InputError

WAIT_MILLISECONDS = 1000  # how long to wait for readers; short, since saves are blocked meanwhile
OUTWAIT_SECONDS = 10  # how long to wait for older transactions, which blocks no saves
STILL_READ = "A backup or export was still reading the database. Wiping is tried again in a few minutes."
NO_ROOM = "Wiping needs free disk space of twice the database's size. It is tried again every few minutes."


def wipe_later() -> None:
    """Call inside the transaction that deletes. One VACUUM serves all the deletions that came before it."""
    start_job(None, "Wiping deleted text", wipe_job)


def unfinished_wipes() -> QuerySet[Job]:
    return Job.objects.filter(name=name_of_job(wipe_job)).exclude(state=Job.State.DONE)


def wipe_now() -> None:
    """For a command, which may have no worker, and for another try at a wipe that failed."""
    if job := unfinished_wipes().order_by("pk").first():
        unfinished_wipes().filter(pk=job.pk, state=Job.State.FAILED).update(state=Job.State.QUEUED, attempt=0)
        run_job.call(job.pk)


@job_named("wipe")
def wipe_job(nobody: None, progress: Progress) -> None:
    served = list(unfinished_wipes().values_list("pk", flat=True))
    transaction.on_commit(_vacuum)  # it can't run inside a transaction
    Job.objects.filter(pk__in=served).update(state=Job.State.DONE, message="")


def _vacuum() -> None:
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        (_vacuum_sqlite if connection.vendor == "sqlite" else _vacuum_postgresql)(cursor)


def _vacuum_sqlite(cursor: CursorWrapper) -> None:
    file = Path(connection.settings_dict["NAME"])
    if shutil.disk_usage(file.parent).free < 2 * file.stat().st_size:
        raise InputError(NO_ROOM)
    cursor.execute("VACUUM")
    cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")  # most of the work, done without the write lock
    cursor.execute(f"PRAGMA busy_timeout = {WAIT_MILLISECONDS}")
    busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise InputError(STILL_READ)


def _vacuum_postgresql(cursor: CursorWrapper) -> None:
    """Without FULL the dead rows' bytes would stay in their pages, and without ANALYZE in the planner's samples."""
    _outwait_older_transactions(cursor)
    cursor.execute(f"SET lock_timeout = {WAIT_MILLISECONDS}")
    for model in study_tables():
        try:
            cursor.execute(f"VACUUM (FULL, ANALYZE) {connection.ops.quote_name(model._meta.db_table)}")
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", "") == "55P03":  # lock_not_available
                raise InputError(STILL_READ) from None
            raise


def _outwait_older_transactions(cursor: CursorWrapper) -> None:
    """VACUUM keeps the rows that an older transaction might still see, and gives no warning."""
    cursor.execute("SELECT pg_current_xact_id()::xid::text")
    marker, give_up = cursor.fetchone(), time.monotonic() + OUTWAIT_SECONDS
    older = """
        SELECT FROM pg_stat_activity, age(%s::text::xid) AS marker WHERE pid <> pg_backend_pid()
        AND (age(backend_xid) >= marker OR datname = current_database() AND age(backend_xmin) >= marker)
    """
    while cursor.execute(older, marker).rowcount:
        if time.monotonic() > give_up:
            raise InputError(STILL_READ)
        time.sleep(0.05)


def remaining_copies(study: Study) -> list[str]:
    """What may hold this study's text after a deletion, a sentence each."""
    copies = []
    if ends := [end for made, end in automatic_backups.lifetimes().values() if made > study.created_at]:
        copies.append(f"{counted(len(ends), 'automatic backup')} on this server, kept until {max(ends):%d %B %Y}.")
    backups = Event.objects.filter(action="made backup", at__gt=study.created_at)
    for noun, events in {"backup": backups, "export": study.events.filter(action="exported")}.items():
        if last := events.order_by("at").last():
            copies.append(f"{counted(events.count(), noun)} that someone made, the last on {last.at:%d %B %Y}.")
    if connection.vendor == "postgresql":
        copies.append("PostgreSQL's write-ahead log until it is reused, and any replica or backup of that server.")
    return [*copies, "The files that the notes were imported from, and any backup of the server's disks."]
