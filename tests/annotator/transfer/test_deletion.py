import io
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from annotator.adjudication.releases import freeze
from annotator.studies.access import command_access
from annotator.studies.models import Event, Job, Study
from annotator.transfer import deletion
from annotator.transfer.archive.tables import name_of
from annotator.transfer.downloads import start_export
from annotator.transfer.layers import Layer
from annotator.transfer.ownership import rows_of, study_tables
from annotator.transfer.storage import receive
from tests.annotator.transfer.sample_study import fill
from tests.helpers import load, note, run_jobs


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
    deletion.delete_document(access, access.documents().get(), "n1")
    assert (transfers(), Job.objects.count()) == ([], 0)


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
    assert Job.objects.get().state == "done"
    assert (list(counts(access.study)), counts(other.study), transfers()) == (["event"], before, [])
    assert Event.objects.filter(action="deleted study", actor="lead").exists()


def test_the_command_only_says_what_would_go_until_told_yes(access):
    load(access, note("n1", "Well."))
    with pytest.raises(CommandError, match="documents: 1; items: 1"):
        call_command("delete", "trial")
    assert access.documents().exists()
    call_command("delete", "trial", "--yes", stdout=io.StringIO())
    assert not Study.objects.exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's files")
@pytest.mark.django_db(transaction=True)
def test_sqlites_files_keep_no_trace(access):
    def held():
        database = Path(connection.settings_dict["NAME"])
        return b"".join(path.read_bytes() for path in database.parent.glob(database.name + "*"))

    load(access, *(note(f"n{i}", f"Zyxwv{i % 2}q has gout. " * (1 + i * i % 300)) for i in range(30)))
    assert b"Zyxwv1q" in held()
    for document in list(access.documents().order_by("pk"))[1::2]:
        deletion.delete_document(access, document, document.name)
    run_jobs()
    assert (b"Zyxwv0q" in held(), b"Zyxwv1q" in held()) == (True, False)
