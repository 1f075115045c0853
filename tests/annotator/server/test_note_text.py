"""Note text stays in the data folder, and in the files that someone asked for."""

import os
from contextlib import closing

import pytest
from django.db import connection, connections

from annotator.studies import erasing
from tests.benchmarks import load
from tests.servers import Server, wait_for

SPILL = """
from django.db import connection
cursor = connection.cursor()
cursor.execute("PRAGMA temp.cache_size = 1")
cursor.execute("CREATE TEMP TABLE big AS SELECT zeroblob(5000000)")
"""


@pytest.mark.process
def test_commands_leave_no_notes_behind_however_they_end(tmp_path):
    """One story, since each command takes seconds."""
    elsewhere, output = tmp_path / "system", tmp_path / "output"
    elsewhere.mkdir()
    os.utime(elsewhere, (0, 0))  # making a file in a folder moves its time, even if the file is removed at once
    server = Server(tmp_path, TMPDIR=str(elsewhere), PYTHONIOENCODING="cp1252")
    (tmp_path / "notes.jsonl").write_text(load.notes("n", 600, sentences=10))
    server.command("ingest", "Łódź", tmp_path / "notes.jsonl")
    server.command("shell", "--no-imports", "--command", SPILL)

    def left():
        return [*output.glob("*"), *server.data.glob("temporary-files/*")]

    def exporting():
        process = server.spawn("export", "Łódź", "--layer=run:pertinent", "--format=xlsx", "--output", output / "x")
        wait_for(lambda: len(list(output.glob(".unfinished-*/*"))) > 1)  # the draft, and the rows that wait for it
        return process

    (process := exporting()).terminate()
    assert (process.wait(), left()) == (130, [])
    (process := exporting()).kill()
    process.wait()
    assert len(left()) == 2
    assert "Łukasz" in server.command("assign", "Łódź", "--rater=Łukasz")
    assert left() == []
    assert elsewhere.stat().st_mtime == 0


if connection.vendor == "postgresql":

    def test_no_value_is_part_of_a_statement_that_postgresql_might_log():
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_query() WHERE %s <> ''", ["Mrs Okafor"])
            assert "Okafor" not in cursor.fetchone()[0]

    @pytest.mark.django_db(transaction=True)
    def test_postgresqls_table_files_keep_no_deleted_note(study, monkeypatch):
        def on_disk():
            with connection.cursor() as cursor:
                cursor.execute("CHECKPOINT")
                cursor.execute("SELECT pg_read_binary_file(pg_relation_filepath('annotator_document'))")
                return bytes(cursor.fetchone()[0])

        study.documents.create(name="kept", text="Mr Lindqvist")
        gone = study.documents.create(name="gone", text="Mrs Okafor")
        with closing(connections.create_connection("default")) as other, other.cursor() as reader:
            reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
            reader.execute("SELECT 1")
            gone.delete()
            erasing.wipe_later()
            with monkeypatch.context() as patched:
                patched.setattr(erasing, "OUTWAIT_SECONDS", 0)
                erasing.wipe_now()
            assert (b"Okafor" in on_disk(), erasing.unfinished_wipes().get().message) == (True, erasing.STILL_READ)
        monkeypatch.setattr(erasing, "OUTWAIT_SECONDS", 600)  # tests that run beside this one hold transactions too
        erasing.wipe_now()
        assert (b"Okafor" in on_disk(), b"Lindqvist" in on_disk()) == (False, True)
