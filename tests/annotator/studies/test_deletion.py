import io
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from annotator.adjudication.freezing import freeze
from annotator.assignment.models import Task
from annotator.audit.models import Event
from annotator.common import automatic_backups
from annotator.common.locks import exclusive
from annotator.corpus.models import Document
from annotator.exchange.archive.loading import UNFINISHED
from annotator.exchange.archive.tables import name_of
from annotator.exchange.downloading import start_export
from annotator.exchange.layers import Layer
from annotator.jobs.files import receive
from annotator.jobs.models import Job
from annotator.server.tidying import tidy_deleted, tidy_files
from annotator.studies import deleting, erasing
from annotator.studies.access import command_access
from annotator.studies.creating import create_study
from annotator.studies.models import Study
from annotator.studies.ownership import rows_of, study_tables
from assertion import InputError
from tests.annotator.exchange.sample_study import fill
from tests.helpers import load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")


def counts(study):
    return {name_of(model): count for model in study_tables() if (count := rows_of(study, model).count())}


def test_a_document_goes_with_its_work_and_withdraws_the_releases_that_held_it(access, lead, signed_in):
    load(access, note("n0", "Has [gout]."), gold=True)
    freeze(access, "early")
    fill(access)
    study, client = access.study, signed_in(lead)
    page = f"/studies/trial/notes/{study.documents.get(name='n1').pk}/delete/"
    asked = client.post(page, {"confirm": "n2"})
    assert asked.context["losses"] == {
        "documents": 1,
        "items": 1,
        "tasks": 2,
        "decisions": 1,
        "releases": ["first"],
        "algorithms": 0,
        "copies": erasing.remaining_copies(study),
    }
    assert "confirm with its id" in asked.text
    client.post(page, {"confirm": "n1"})
    assert sorted(study.documents.values_list("name", flat=True)) == ["n0", "n2", "n3", "n4"]
    assert {each.name: bool(each.withdrawn_at) for each in study.releases.all()} == {"early": False, "first": True}
    assert (study.tasks.count(), study.events.get(action="deleted document").detail) == (3, "n1")
    assert study.strata.values_list("size", "population").get() == (0, 3)


def test_no_upload_export_or_job_keeps_the_text(access, upload, transfers):
    load(access, note("n1", "Secret [gout]."), gold=True)
    start_export(access, Layer.parse("gold"), "jsonl")
    run_jobs()
    receive(access, "notes", [upload("n1.txt", "Secret gout.")])
    access.study.jobs.create(state="failed", message="“Secret gout” is not in the text")
    assert transfers() == ["n1.txt", "trial-gold.jsonl"]
    deleting.delete_document(access, access.documents().get(), "n1")
    assert (transfers(), [job.name for job in Job.objects.all()]) == ([], ["wipe"])


def test_a_document_waits_for_a_job_that_may_be_reading_it(access, lead, api):
    load(access, note("n1", "Well."))
    access.study.jobs.create(state="running", title="Exporting")
    address = f"/api/studies/trial/documents/{access.documents().get().pk}/deletion/"
    assert api(lead).post(address, {"confirm": "n1"}).status_code == 409
    assert access.documents().exists()


def test_a_study_is_out_of_reach_at_once_and_leaves_only_its_audit_log(access, lead, outsider, api, upload, transfers):
    fill(access)
    other = command_access("Elsewhere")
    load(other, note("n1", "Has [gout]."), rater="ann")
    receive(access, "notes", [upload("n1.txt", "Well.")])
    lead.is_superuser = True
    lead.save()
    before, client, address = counts(other.study), api(lead), "/api/studies/trial/deletion/"
    assert client.get(address).json()["documents"] == 4
    assert client.post(address, {"confirm": "Elsewhere"}).status_code == 400
    assert client.post(address, {"confirm": "Trial"}).status_code == 202
    for slug in "trial", Study.objects.get(pk=access.study.pk).slug:
        assert client.get(f"/api/studies/{slug}/documents/").status_code == 404
    run_jobs()
    assert dict(Job.objects.values_list("name", "state")) == {"delete-study": "done", "wipe": "done"}
    assert (list(counts(access.study)), counts(other.study), transfers()) == (["event"], before, [])
    assert Event.objects.filter(action="deleted study", actor="lead").exists()


def test_the_command_only_says_what_would_go_until_told_yes(access):
    load(access, note("n1", "Well."))
    with pytest.raises(CommandError, match="documents: 1; items: 1"):
        call_command("delete", "trial")
    assert access.documents().exists()
    call_command("delete", "trial", "--yes", stdout=io.StringIO())
    assert not Study.objects.exists()


def test_no_list_shows_a_study_that_is_being_deleted_or_imported(access, lead, api, signed_in):
    lead.is_superuser = True
    lead.save()
    create_study(lead, "Deleted notes")
    Study.objects.create(slug=UNFINISHED, name="Another (being imported)")
    deleting.delete_study(access, "Trial")
    assert [each["slug"] for each in api(lead).get("/api/studies/").json()["results"]] == ["deleted-notes"]
    home = signed_in(lead).get("/").text
    assert "(being" not in home
    assert "Deleting Trial is not finished yet" in home
    with pytest.raises(InputError, match=r"The studies here: deleted-notes\.$"):
        command_access("trial")


def test_a_deletion_that_was_cut_short_is_finished_by_the_next(access, outsider):
    deleting.delete_study(access, "Trial").delete()
    deleting.delete_study(command_access("Elsewhere"), "Elsewhere")
    assert not Study.objects.exists()


def test_the_next_start_clears_what_a_killed_deletion_or_import_left(access, lead, signed_in):
    load(access, note("n1", "Well."))
    Document.objects.create(study=Study.objects.create(slug=UNFINISHED, name="Half"), name="n1", text="Well.")
    deleting.delete_study(access, "Trial")
    assert "Deleting Trial is not finished yet" in signed_in(lead).get("/").text
    with exclusive("study-archive"):  # an import that is still going on
        tidy_deleted()
    assert [study.slug for study in Study.objects.all()] == [UNFINISHED]
    tidy_deleted()
    assert (Study.objects.count(), Document.objects.count(), erasing.unfinished_wipes().count()) == (0, 0, 0)


def test_the_confirmation_names_the_copies_and_automatic_backups_expire(access, lead, signed_in, tmp_path):
    load(access, note("n1", "Well."))
    call_command("export", "trial", "--layer=notes", "--output", tmp_path / "out.jsonl", stdout=io.StringIO())
    new, old = automatic_backups.path_before("migration"), automatic_backups.path_before("restore")
    own = old.with_name("nightly.backup")
    for path, days in (new, -0.01), (old, 31), (own, 31):
        path.touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
    page = signed_in(lead).get("/studies/trial/delete/").text
    assert "1 automatic backup on this server, kept until" in page
    assert "1 export that someone made" in page
    tidy_files()
    assert set(new.parent.iterdir()) == {new, own}


def test_a_command_whose_study_is_deleted_meanwhile_says_so(access, monkeypatch, tmp_path):
    def delete_and_go_on(*arguments, **options):
        deleting.delete_study(command_access("trial"), "trial")
        access.study.refresh_from_db()

    monkeypatch.setattr("annotator.management.commands.ingest.import_into_named_study", delete_and_go_on)
    with pytest.raises(CommandError, match="trial was deleted while this ran"):
        call_command("ingest", "trial", tmp_path / "notes.jsonl")


def on_sqlites_files(test):
    """PostgreSQL's files have their own test, in server/test_note_text.py."""
    return pytest.mark.django_db(transaction=True)(test) if connection.vendor == "sqlite" else None


def marks_on_disk(settings):
    """The numbers of the marks such as "Zq12q" in the database's files and the data folder.

    Another process reads them, since closing a database's file drops this one's locks on it.
    """
    folders = [Path(connection.settings_dict["NAME"]).parent, settings.DATA_DIR]
    script = "import sys; [sys.stdout.buffer.write(open(path, 'rb').read()) for path in sys.argv[1:]]"
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    held = subprocess.check_output([sys.executable, "-c", script, *paths])
    return {int(number) for number in re.findall(rb"Zq(\d+)q", held)}


@on_sqlites_files
def test_the_data_folder_keeps_no_trace_of_a_document_or_a_study(access, outsider, settings, api, lead):
    other = command_access("Elsewhere")
    for number in range(12):
        text = f"Zq{number}q has [Zq{number}q gout]. " * (1 + number**3 % 300)
        into, rater = (access, "ann") if number % 3 else (other, "ben")
        load(into, note(f"n{number}", text, patient=f"Zq{number}q"), rater=rater)
        Task.objects.filter(item__document__name=f"n{number}").update(comment=f"Zq{number}q")
    assert api(lead).get("/api/studies/trial/reports/breakdowns/").status_code == 200
    start_export(access, Layer.parse("gold"), "jsonl")
    run_jobs()
    assert marks_on_disk(settings) == set(range(12))

    deleting.delete_document(access, access.documents().get(name="n4"), "n4")
    run_jobs()
    assert marks_on_disk(settings) == set(range(12)) - {4}
    kept = list(other.study.tasks.values()), list(other.documents().values())
    deleting.delete_study(access, "Trial")
    run_jobs()
    assert marks_on_disk(settings) == {0, 3, 6, 9}
    assert kept == (list(other.study.tasks.values()), list(other.documents().values()))
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA freelist_count").fetchone() == (0,)


@on_sqlites_files
def test_a_copy_that_sqlite_left_when_it_moved_a_row_is_wiped_too(study, settings):
    random = Random(0)  # with these sizes and this order, a plain delete leaves a piece of one note behind
    notes = [Document(study=study, name=n, text=f"Zq{n}q " * random.randrange(20, 200)) for n in range(300)]
    with transaction.atomic():
        for each in Document.objects.bulk_create(notes):
            Document.objects.filter(pk=each.pk).update(group="g" * random.randrange(300))
        for each in random.sample(notes, 270):
            Document.objects.filter(pk=each.pk).delete()
        erasing.wipe_later()
    run_jobs()
    assert marks_on_disk(settings) == set(map(int, study.documents.values_list("name", flat=True)))


@on_sqlites_files
def test_a_long_reader_holds_up_no_save_and_the_log_is_emptied_after_it(access, settings, monkeypatch):
    monkeypatch.setattr(erasing, "WAIT_MILLISECONDS", 1)
    load(access, note("n1", "Zq1q"))
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM annotator_document").fetchall()
        deleting.delete_document(access, access.documents().get(), "n1")
        run_jobs()
        assert marks_on_disk(settings) == {1}
    assert [job.message for job in erasing.unfinished_wipes()] == [erasing.STILL_READ]
    tidy_deleted()
    assert not erasing.unfinished_wipes()
    assert marks_on_disk(settings) == set()


def test_a_patients_notes_go_in_one_step(access, lead, signed_in, api):
    load(access, *(note(f"n{i}", f"[Gout] on day {i}.", patient=f"p{i // 2}") for i in range(7)), rater="ann")
    keys = dict(access.documents().values_list("name", "pk"))
    client, page = signed_in(lead), f"/studies/trial/notes/{keys['n0']}/delete/?whole_patient"
    assert "2 documents" in client.get(page).text
    assert "confirm with its id, p0" in client.post(page, {"confirm": "n0"}).text
    client.post(page, {"confirm": "p0"})
    api(lead).post(f"/api/studies/trial/documents/{keys['n2']}/deletion/?whole_patient=true", {"confirm": "p1"})
    call_command("delete", "trial", "--patient=p2", "--yes", stdout=io.StringIO())
    assert list(access.study.tasks.values_list("item__document__name", flat=True)) == ["n6"]
    assert access.study.events.filter(action="deleted document").count() == 6
