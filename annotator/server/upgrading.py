"""Creating the database on first use, and bringing it up to this release."""

import sys

from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from annotator.accounts.models import User
from annotator.audit.guarding import guard_audit_log
from annotator.common import automatic_backups
from annotator.common.locks import exclusive
from annotator.server import backups
from annotator.server.versions import Migration, known_migrations, refuse_newer
from annotator.studies.versioning import record_first_designs


def prepare_database() -> None:
    """Safe when several commands start at once, and a few quick reads when there is nothing to do."""
    with exclusive("migrations"):
        applied = _applied_migrations()
        refuse_newer(applied, "The database")
        if known_migrations() - applied:
            back_up_before_migrating()
            call_command("migrate", interactive=False, verbosity=0)
        guard_audit_log()
        record_first_designs()


def is_up_to_date() -> bool:
    return known_migrations() <= _applied_migrations()


def back_up_before_migrating() -> None:
    if User._meta.db_table in connection.introspection.table_names():
        path = automatic_backups.path_before("migration")
        backups.back_up(path)
        days = automatic_backups.KEPT_FOR.days
        print(f"Updating the database. A backup of it as it was is kept for {days} days, in {path}", file=sys.stderr)


def _applied_migrations() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())
