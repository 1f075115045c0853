"""Triggers that make the database itself refuse to change or remove a line of the audit log.

They are put in place after each migration run, and not by a migration, because SQLite drops a table's triggers
whenever a later migration alters the table.
"""

from django.db import connection, transaction

from annotator.audit.models import Event

TABLE = Event._meta.db_table
REFUSAL = "'The audit log is append-only'"


def _sqlite_trigger(action: str, condition: str = "") -> str:
    return (
        f"CREATE TRIGGER IF NOT EXISTS audit_refuses_{action.lower()} BEFORE {action} ON {TABLE} {condition} "
        f"BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
    )


STATEMENTS = {
    "sqlite": [
        _sqlite_trigger("UPDATE"),
        _sqlite_trigger("DELETE"),
        # INSERT OR REPLACE removes a row without firing the trigger above.
        _sqlite_trigger("INSERT", f"WHEN EXISTS (SELECT 1 FROM {TABLE} WHERE id = NEW.id)"),
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION audit_refuses() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL}; END $$",
        f"CREATE OR REPLACE TRIGGER audit_refuses BEFORE UPDATE OR DELETE OR TRUNCATE ON {TABLE} "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_refuses()",
    ],
}
IS_GUARDED = {
    "sqlite": "SELECT 1 FROM sqlite_master WHERE name LIKE 'audit_refuses%' GROUP BY type HAVING count(*) = 3",
    "postgresql": "SELECT 1 FROM pg_trigger WHERE tgname = 'audit_refuses'",
}


def guard_audit_log() -> None:
    """Put the triggers in place. If they are there, this only reads."""
    with connection.cursor() as cursor:
        cursor.execute(IS_GUARDED[connection.vendor])
        if not cursor.fetchall():
            with transaction.atomic():
                for statement in STATEMENTS[connection.vendor]:
                    cursor.execute(statement)
