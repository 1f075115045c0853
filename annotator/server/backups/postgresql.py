import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import connection

from annotator.accounts.models import User
from annotator.server.versions import refuse_newer
from annotator.studies.models import Study
from assertion import InputError

SIGNATURE = b"PGDMP"
# PostgreSQL doesn't promise that an older server takes what a newer pg_dump writes. Tested up to this version.
NEWEST_TRIED = 18


def _run(program: str, *options: str | Path, connect: bool = True) -> str:
    if not shutil.which(program):
        raise InputError(f"Backups on PostgreSQL need its {program} program, which is not on PATH.")
    arguments, variables = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [program, *options, *(arguments[1:] if connect else [])]
    done = subprocess.run(command, env=os.environ | (variables or {}), capture_output=True, text=True, errors="replace")
    if done.returncode:
        # Later lines may quote a row.
        reason = done.stderr.strip().partition("\n")[0]
        if "unsupported version" in reason:
            reason += ". The backup was made with a newer pg_dump: put that version's programs first on PATH."
        raise InputError(f"{program} failed: {reason}")
    return done.stdout


def _ask(query: str) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return [value for (value,) in cursor.fetchall()]


def has_tables() -> bool:
    return "annotator_event" in connection.introspection.table_names()


def dump(target: Path) -> None:
    client = int(re.findall(r"\d+", _run("pg_dump", "--version", connect=False))[0])
    server = int(_ask("SHOW server_version_num")[0]) // 10_000
    if client > max(server, NEWEST_TRIED):
        raise InputError(
            f"No backup was made: PostgreSQL {server} might not restore one from pg_dump {client}. "
            f"Put the programs of PostgreSQL {server} first on PATH."
        )
    _run("pg_dump", "--no-password", "--format=custom", "--compress=1", "--file", target)
    _run("pg_restore", "--file", os.devnull, target, connect=False)  # checks that the whole dump can be read


set_aside = dump


@contextmanager
def checked(path: Path) -> Iterator[Path]:
    """The backup as an SQL script. Converting it also checks that all of it can be read."""
    rows = _run("pg_restore", "--data-only", "--table=django_migrations", "--file=-", path.resolve(), connect=False)
    applied = [(cells[1], cells[2]) for line in rows.splitlines() if len(cells := line.split("\t")) == 4]
    if "annotator" not in dict(applied):
        raise InputError(f"{path} is not a Pertinent backup.")
    refuse_newer(applied, str(path))
    with TemporaryDirectory() as folder:
        script = Path(folder, "backup.sql")
        options = ["--clean", "--if-exists", "--no-owner", "--no-privileges", "--no-comments"]
        _run("pg_restore", *options, "--file", script, path.resolve(), connect=False)
        _skip_unknown_settings(script)
        yield script


def _skip_unknown_settings(script: Path) -> None:
    """A newer pg_restore opens its script by turning off time-outs that an older server has never heard of."""
    known = {name.encode() for name in _ask("SELECT name FROM pg_settings")}
    with script.open("r+b") as stream:
        for found in re.finditer(rb"^SET (\w+) = ", stream.read(2048), re.MULTILINE):
            if found[1] not in known:
                stream.seek(found.start())
                stream.write(b"--")


def is_in_use() -> bool:
    others = _ask(
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user "
        "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )
    return bool(others)


def holds_data() -> bool:
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._default_manager.exists() for model in (User, Study))


def replace_with(script: Path) -> None:
    """In one transaction. Tables that the backup lacks are dropped too, so that migrations can create them again."""
    ours = connection.introspection.django_table_names(only_existing=True)
    tables = ", ".join(map(connection.ops.quote_name, [*ours, "django_migrations"]))
    options = ["--no-psqlrc", "--no-password", "--single-transaction", "--set=ON_ERROR_STOP=1"]
    drop = f"SET client_min_messages = error; DROP TABLE IF EXISTS {tables} CASCADE"
    _run("psql", *options, "--command", drop, "--file", script)
