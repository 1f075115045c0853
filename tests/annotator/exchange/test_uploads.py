import io
import zipfile
from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.adjudication.models import Outcome
from annotator.assignment.models import Task
from annotator.corpus.models import Document
from annotator.jobs import files
from annotator.jobs.models import Job
from annotator.jobs.running import run_job
from assertion import formats
from tests.helpers import give_task, item_of, load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")

NOTES, API = "/studies/trial/notes/", "/api/studies/trial/"
TABLE = "id,text,start,end,status\nn1,No edema.,3,8,absent\nn2,Has gout.,4,8,yep-ish\n"
ASKED = "label-" + b"status=yep-ish".hex()


@pytest.fixture
def client(signed_in, lead, study):
    return signed_in(lead)


def test_text_files_are_previewed_and_then_imported(client, upload, transfers):
    preview = client.post(NOTES, {"file": [upload("a.txt", "No <b>edema."), upload("b.txt", "Has gout.")]}).url
    assert "No &lt;b&gt;edema." in client.get(preview).text
    assert not Document.objects.exists()
    assert "not imported yet" in client.get(NOTES).text
    client.post(preview, {"action": "import"})
    run_jobs()
    assert dict(Document.objects.values_list("name", "text")) == {"a": "No <b>edema.", "b": "Has gout."}
    assert "Imported 2 new documents." in client.get(preview, follow=True).text
    assert transfers() == []


def test_a_file_of_labels_alone_is_not_treated_as_notes_or_fields(client, access, upload):
    load(access, note("n1", "No edema."))
    preview = client.post(NOTES, {"file": upload("model.csv", "id,mention,status\nn1,edema,absent\n")}).url
    assert "Correct their fields" not in client.get(preview).text
    client.post(preview, {"action": "import", "whose": "run", "name": "model"})
    run_jobs()
    assert Job.objects.latest("pk").message == "Stored the labels of the run model for 1 document."


def test_an_unknown_label_and_whose_labels_they_are_must_be_answered(client, upload):
    preview = client.post(NOTES, {"file": upload("old.csv", TABLE)}).url
    assert (
        "Say what this label means: status=yep-ish" in client.post(preview, {"action": "import", "whose": "gold"}).text
    )
    assert "Say whose labels these are" in client.post(preview, {"action": "import", ASKED: "present"}).text
    assert "Give the name of the rater" in client.post(preview, {"action": "import", "whose": "rater"}).text
    assert not Job.objects.exists()
    client.post(preview, {"action": "import", "whose": "rater", "name": "cy"})
    run_jobs()
    assert [task.mentions[0].status for task in Task.objects.filter(rater__username="cy").order_by("pk")] == [
        "absent",
        "present",
    ]


def test_a_label_beyond_the_preview_is_asked_about_afterwards(client, upload, monkeypatch):
    monkeypatch.setattr(formats, "preview", partial(formats.preview, limit=1))
    preview = client.post(NOTES, {"file": upload("old.csv", TABLE)}).url
    client.post(preview, {"action": "import", "whose": "gold"})
    run_jobs()
    assert "Its preview now asks" in Job.objects.get().message
    assert ASKED in client.get(preview).text
    client.post(preview, {"action": "import", "whose": "gold", ASKED: "present"})
    run_jobs()
    assert Outcome.objects.count() == 2


def test_columns_can_be_corrected(client, upload):
    preview = client.post(NOTES, {"file": upload("a.csv", "id,text,body,who\n1,x,No edema.,007\n")}).url
    client.post(preview, {"action": "import", "column-text": "body", "column-patient": "who"})
    run_jobs()
    assert list(Document.objects.values_list("text", "group")) == [("No edema.", "patient:007")]


def test_a_preview_shows_no_labels_and_no_spans_that_are_still_to_rate(access, lead, api, upload):
    load(access, note("n1", "No edema."))
    give_task(item_of(access.study, "n1"), lead)
    file = upload("gold.jsonl", note("n1", "No [edema|absent]."), note("n2", "Has [gout]."))
    samples = api(lead).post(API + "uploads/", {"file": file}, format="multipart").json()["samples"]
    assert [sample["mentions"] for sample in samples] == [[], [{"start": 4, "end": 8}]]


def test_an_upload_goes_when_it_is_discarded_or_a_day_old(client, upload, transfers, monkeypatch):
    first, _ = (client.post(NOTES, {"file": upload(name, "Well.")}).url for name in ("a.txt", "b.txt"))
    client.post(first, {"action": "discard"})
    files.remove_expired()
    assert transfers() == ["b.txt"]
    monkeypatch.setattr(files, "KEPT_FOR", timedelta(seconds=-5))
    files.remove_expired()
    assert transfers() == []


def test_two_files_of_one_name_are_refused(client, upload, transfers):
    assert (
        "two files have this name" in client.post(NOTES, {"file": [upload("a.txt", "A."), upload("a.txt", "B.")]}).text
    )
    assert transfers() == []


def test_the_api_previews_corrects_and_imports(study, lead, ann, api, upload):
    study.memberships.update(role="lead")
    client = api(lead)
    found = client.post(API + "uploads/", {"file": upload("old.csv", TABLE)}, format="multipart").json()
    assert (found["format"], found["unmapped"], found["ready"]) == ("csv", ["status=yep-ish"], False)
    address = f"{API}uploads/{found['token']}/"
    assert client.get(API + "uploads/").json()["results"] == [{"token": found["token"], "name": "old.csv"}]
    assert api(ann).get(address).status_code == 404
    assert client.put(address, {"label_map": {"status=yep-ish": "nonsense"}}).status_code == 400
    assert client.put(address, {"label_map": {"status=yep-ish": "skip"}}).json()["ready"]
    job = client.post(address + "import/", {"layer": "gold"}).json()
    assert client.post(address + "import/", {"layer": "gold"}).status_code == client.delete(address).status_code == 409
    run_jobs()
    result = client.get(f"/api/jobs/{job['id']}/").json()["result"]
    assert (result["new_documents"], result["labelled"], len(result["notes"])) == (2, 2, 2)


@pytest.mark.parametrize(("label_map", "state", "count"), [("{}", "failed", 0), ('{"yep-ish": "present"}', "done", 2)])
def test_a_one_request_import_keeps_no_file(study, lead, api, upload, transfers, label_map, state, count):
    given = {"file": upload("old.csv", TABLE), "layer": "run:theirs", "label_map": label_map}
    assert api(lead).post(API + "import/", given, format="multipart").status_code == 202
    run_jobs()
    assert (Job.objects.get().state, Document.objects.count(), transfers()) == (state, count, [])


def test_a_job_whose_worker_died_at_its_very_end_still_ends_well(study, lead, api, upload):
    api(lead).post(API + "import/", {"file": upload("a.txt", "Well.")}, format="multipart")
    run_jobs()
    Job.objects.update(state="queued", message="")
    run_job.call(Job.objects.get().pk)
    assert Job.objects.get().message == "Imported 1 new document."


def test_one_answer_can_cover_every_unknown_label(client, upload):
    table = TABLE + "".join(f"m{i},Has gout.,4,8,odd{i}\n" for i in range(600))
    preview = client.post(NOTES, {"file": upload("old.csv", table)}).url
    fields = client.get(preview).context["reading"].fields
    shown = {prefix + name: field.initial for name, field in fields.items() for prefix in ("", "initial-")}
    client.post(
        preview, {**shown, "action": "import", "whose": "gold", ASKED: "present", "label-" + b"*=*".hex(): "skip"}
    )
    run_jobs()
    assert sum(len(outcome.mentions) for outcome in Outcome.objects.all()) == 2


def test_a_table_with_no_known_text_column_asks_for_that_alone(client, upload):
    preview = client.post(NOTES, {"file": upload("odd.csv", "nr,befund\n1,No edema.\n")}).url
    page = client.get(preview).text
    assert "choose the column for the note" in page
    assert "Whose labels" not in page
    assert "0+" not in page
    client.post(preview, {"action": "import", "column-text": "befund"})
    run_jobs()
    assert Document.objects.get().text == "No edema."


def test_a_folder_can_be_said_to_be_a_raters(client):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in ("cy/n1", "di/n2"):
            archive.writestr(f"{path}.txt", f"No edema in {path}.")
            archive.writestr(f"{path}.ann", "T1\tFinding 3 8\tedema\n")
    preview = client.post(NOTES, {"file": SimpleUploadedFile("old.zip", packed.getvalue())}).url
    page = client.get(preview).text
    assert 'name="column-rater"' in page
    assert 'name="column-text"' not in page
    assert "The file names cy, di." in client.post(preview, {"column-rater": "folder"}).text


@pytest.mark.parametrize(("ticked", "asked"), [({"take_attributes": "on"}, 1), ({}, 3)])
def test_a_study_offers_to_ask_only_for_what_the_file_has(client, study, upload, ticked, asked):
    preview = client.post(NOTES, {"file": upload("old.csv", TABLE.replace("yep-ish", "present"))}).url
    page = client.get(preview)
    assert "Stop asking for temporality and experiencer" in page.text
    assert page.context["whose"]["take_attributes"].value()
    client.post(preview, {"action": "import", "whose": "gold", **ticked})
    run_jobs()
    study.refresh_from_db()
    assert len(study.attributes) == asked
    assert ("would have to add to every mention" in client.get(NOTES).text) == (asked == 3)


@pytest.mark.parametrize(
    "given", [{"layer": "golden"}, {"columns": "[1]"}, {"label_map": '{"a": []}'}, {"format": "pdf"}]
)
def test_the_api_names_the_field_that_is_wrong(study, lead, api, upload, transfers, given):
    response = api(lead).post(API + "import/", {"file": upload("a.txt", "Well."), **given}, format="multipart")
    assert (response.status_code, transfers()) == (400, [])
    assert next(iter(given)) in response.text
