import sqlite3
from contextlib import closing, contextmanager, nullcontext

import psycopg
import pytest
from django.db import connection

from annotator.server import backups
from annotator.server.backups import postgresql
from annotator.server.upgrading import prepare_database
from assertion import InputError
from tests.servers import Server, wait_for

NOTES = '{"id": "n1", "text": "No edema.", "mentions": [{"start": 3, "end": 8, "status": "absent"}]}\n'


@contextmanager
def connected(server):
    url = server.environment["DATABASE_URL"]
    path = server.data / "pertinent.sqlite3"
    with closing(psycopg.connect(url, autocommit=True) if url else sqlite3.connect(path, isolation_level=None)) as link:
        link.execute("SELECT 1 FROM annotator_study").fetchall()
        yield link


def contents(server):
    with connected(server) as database:
        tables = ["study", "document", "item", "output", "decision", "outcome"]
        return [database.execute(f"SELECT * FROM annotator_{table} ORDER BY 1").fetchall() for table in tables]


@pytest.mark.process
def test_backup_restore_and_upgrade(new_server, tmp_path):
    """One story, since each command takes a second."""
    first, second, backup = new_server(), new_server(), tmp_path / "backup"
    (tmp_path / "notes.jsonl").write_text(NOTES)
    first.command("ingest", "trial", tmp_path / "notes.jsonl", "--gold")
    original = contents(first)
    with connected(first) as database:
        # As a release before this one would have left it, with another process in the middle of a write.
        database.execute("DROP TABLE django_session")
        database.execute("DELETE FROM django_migrations WHERE app = 'sessions'")
        database.execute("BEGIN")
        database.execute("UPDATE annotator_study SET name = 'Half written'")
        backing_up = first.spawn("backup", backup)
        wait_for(backup.exists)
        database.execute("ROLLBACK")
        assert backing_up.wait() == 0
        assert "in use" in first.run("restore", backup, "--overwrite").stderr

    assert "as they were at the backup" in second.command("restore", backup)
    assert contents(second) == original
    assert len(list(second.data.glob("backups/*-before-migration.backup"))) == 1
    with connected(second) as database:
        assert database.execute("SELECT * FROM django_session").fetchall() == []
        with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError), match="append-only"):
            database.execute("DELETE FROM annotator_event")
        database.execute("UPDATE annotator_study SET name = 'Newer work'")

    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-5000])
    assert "--overwrite" in second.run("restore", backup).stderr
    assert second.run("restore", tmp_path / "cut", "--overwrite").returncode == 1
    assert contents(second) != original
    printed = second.command("restore", backup, "--overwrite")
    assert ("before-restore" in printed, "keeps 1 later line." in printed) == (True, True)
    assert contents(second) == original


def test_a_database_from_a_newer_release_is_refused():
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('annotator', '9999_x', '2100-01-01')"
        )
    with pytest.raises(InputError, match="newer release"):
        prepare_database()


@pytest.mark.process
def test_a_damaged_database_gives_no_backup(tmp_path):
    server = Server(tmp_path)
    server.command("migrate")
    with connected(server) as database:
        [(page, size)] = database.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'annotator_task'"
        )
    with (server.data / "pertinent.sqlite3").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"?" * size)
    assert "No backup was made" in server.run("backup", tmp_path / "backup").stderr
    assert not list(tmp_path.glob("*backup*"))


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    (tmp_path / "notes.jsonl").write_text(NOTES)
    with pytest.raises(InputError, match="not a Pertinent backup"):
        backups.restore(tmp_path / "notes.jsonl", overwrite=True, replacing=nullcontext())


def test_a_newer_clients_script_loses_only_the_settings_that_the_server_lacks(monkeypatch, tmp_path):
    monkeypatch.setattr(postgresql, "_ask", lambda query: ["lock_timeout"])
    (script := tmp_path / "script").write_text("SET lock_timeout = 0;\nSET transaction_timeout = 0;\n")
    postgresql._skip_unknown_settings(script)
    assert [line for line in script.read_text().splitlines() if not line.startswith("--")] == ["SET lock_timeout = 0;"]


def test_a_client_too_new_to_have_been_tried_makes_no_backup(monkeypatch, tmp_path):
    monkeypatch.setattr(postgresql, "_ask", lambda query: ["150018"])
    monkeypatch.setattr(postgresql, "_run", lambda *_, **__: "pg_dump (PostgreSQL) 99.1")
    with pytest.raises(InputError, match="programs of PostgreSQL 15"):
        postgresql.dump(tmp_path / "backup")
