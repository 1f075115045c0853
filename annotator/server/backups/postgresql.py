import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import connection

from annotator.accounts.models import User
from annotator.server.versions import refuse_newer
from annotator.studies.models import Study
from assertion import InputError

SIGNATURE = b"PGDMP"


def _run(program: str, *options: str | Path, connect: bool = True) -> str:
    if not shutil.which(program):
        raise InputError(f"Backups on PostgreSQL need its {program} program, which is not on PATH.")
    arguments, variables = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [program, *options, *(arguments[1:] if connect else [])]
    done = subprocess.run(command, env=os.environ | (variables or {}), capture_output=True, text=True, errors="replace")
    if done.returncode:
        # Later lines may quote a row.
        raise InputError(f"{program} failed: {done.stderr.strip().partition(chr(10))[0]}")
    return done.stdout


def dump(target: Path) -> None:
    _run("pg_dump", "--no-password", "--format=custom", "--compress=1", "--file", target)


set_aside = dump


@contextmanager
def checked(path: Path) -> Iterator[Path]:
    """The backup as a script. Writing that reads, and so tests, all of it."""
    rows = _run("pg_restore", "--data-only", "--table=django_migrations", "--file=-", path.resolve(), connect=False)
    applied = [(cells[1], cells[2]) for line in rows.splitlines() if len(cells := line.split("\t")) == 4]
    if "annotator" not in dict(applied):
        raise InputError(f"{path} is not a Pertinent backup.")
    refuse_newer(applied, str(path))
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        script = Path(folder, "backup.sql")
        options = ["--clean", "--if-exists", "--no-owner", "--no-privileges", "--no-comments"]
        _run("pg_restore", *options, "--file", script, path.resolve(), connect=False)
        yield script


def is_in_use() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return bool(cursor.fetchall())


def holds_data() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._default_manager.exists() for model in (User, Study))


def replace_with(script: Path) -> None:
    """In one transaction. Tables that are newer than the backup go too, or its migrations couldn't be caught up."""
    ours = connection.introspection.django_table_names(only_existing=True)
    tables = ", ".join(map(connection.ops.quote_name, [*ours, "django_migrations"]))
    options = ["--no-psqlrc", "--no-password", "--single-transaction", "--set=ON_ERROR_STOP=1"]
    drop = f"SET client_min_messages = error; DROP TABLE IF EXISTS {tables} CASCADE"
    _run("psql", *options, "--command", drop, "--file", script)
