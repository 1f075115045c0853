import hashlib
import io
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.accounts.models import User
from annotator.accounts.tokens import create_token
from annotator.audit.models import Event
from annotator.corpus.engines import labeler
from annotator.corpus.models import Exposure
from annotator.exchange.archive import cells, loading
from annotator.exchange.archive.loading import load_archive
from annotator.exchange.archive.tables import ARCHIVED, RECOMPUTED, TRANSIENT, archived_tables, columns, name_of
from annotator.exchange.archive.writing import write_archive
from annotator.jobs.models import Job
from annotator.studies.access import Access, command_access
from annotator.studies.models import Study
from annotator.studies.ownership import links, rows_of, study_tables
from assertion import InputError
from tests.annotator.exchange.sample_study import fill
from tests.helpers import give_task, item_of, load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")

VERSION_1 = Path(__file__).with_name("archive-v1.zip")


@pytest.fixture
def archive(access, tmp_path):
    fill(access)
    write_archive(Access(access.study), tmp_path / "study.zip")
    return tmp_path / "study.zip"


def contents(study):
    """Every archived row but the audit log's, with each key as its row's place in its table, and people by name."""
    places = {User: dict(User.objects.values_list("pk", "username"))}
    tables = {}
    for model in archived_tables():
        rows = list(rows_of(study, model).order_by("pk").values(*columns(model)))
        places[model] = {row[model._meta.pk.name]: place for place, row in enumerate(rows)}
        for row in rows:
            row.pop("id", None)
            row |= {link.name: places[target].get(row[link.name]) for link, target in links(model).items()}
            row |= {name: bytes(value) for name, value in row.items() if isinstance(value, memoryview)}
        tables[name_of(model)] = rows
    del tables["event"], tables["study"][0]["slug"], tables["study"][0]["name"]
    return tables


def everything():
    """But for jobs, since one wipes what a refused archive had put in."""
    return {model: model.objects.count() for model in apps.get_app_config("annotator").get_models() if model is not Job}


def rewritten(path, change, *, reseal=True):
    """A copy after `change(manifest, files)`. With `reseal` its hashes are made to fit."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files.pop("manifest.json"))
    change(manifest, files)
    for name, content in files.items() if reseal else ():
        manifest["tables"][Path(name).stem] |= {
            "sha256": hashlib.sha256(content).hexdigest(),
            "rows": content.count(b"\n"),
        }
    with zipfile.ZipFile(copy := path.with_name("changed.zip"), "w") as archive:
        for name, content in {**files, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return copy


def replacing(table, old, new):
    def change(manifest, files):
        assert old in files[f"{table}.jsonl"]
        files[f"{table}.jsonl"] = files[f"{table}.jsonl"].replace(old, new)

    return change


def without_study(files):
    files["event.jsonl"] += b'[9999,null,"administrator","signed in","","2020-01-01T00:00:00+00:00"]\n'


def test_every_table_of_a_study_is_archived_or_listed_as_left_out():
    assert sorted(map(name_of, study_tables())) == sorted([*ARCHIVED, *TRANSIENT])


def test_every_field_is_in_the_archive_or_listed_as_left_out(archive):
    with zipfile.ZipFile(archive) as files:
        tables = json.loads(files.read("manifest.json"))["tables"]
    written = {f"{name}.{column}" for name, table in tables.items() for column in table["columns"]}
    models = [model for model in study_tables() if name_of(model) in ARCHIVED]
    fields = {f"{name_of(m)}.{field.name}" for m in models for field in (*m._meta.fields, *m._meta.many_to_many)}
    assert fields - written == RECOMPUTED


def test_archived_tables_have_only_columns_that_an_archive_can_hold():
    earlier = {User}
    for model in archived_tables():
        assert set(links(model).values()) <= earlier
        earlier.add(model)
        assert all(cells.reader(field) for field in columns(model).values() if not field.is_relation)


def test_a_copy_on_the_same_server_has_the_same_rows_and_people(study, archive):
    before = contents(study)
    assert all(before.values()), "the sample study must have a row in every table"
    accounts = User.objects.count()
    assert load_archive(None, archive, "Copy")["notes"] == []
    copy = Study.objects.get(slug="copy")
    assert contents(copy) == before == contents(study)
    assert User.objects.count() == accounts
    actions = list(copy.events.order_by("pk").values_list("action", flat=True))
    assert (actions[0], actions[-1]) == ("created study", "imported archive")


def test_a_copy_gives_the_same_report(archive):
    def report(name):
        call_command("report", name, "--json", stdout=(out := io.StringIO()))
        return json.loads(out.getvalue())

    load_archive(None, archive, "Copy")
    original = report("Trial")
    assert (original["agreement"]["status"]["n"], original["evaluation"]["negex"]["status"]["absent"]["tp"]) == (3, 1)
    assert report("Copy") == original


def test_people_from_another_server_are_not_joined_to_namesakes(lead, archive, settings):
    settings.SECRET_KEY = "another server's"
    result = load_archive(lead, archive, "Copy")
    copy = Study.objects.get(slug="copy")
    roles = dict(copy.memberships.values_list("user__username", "role"))
    assert roles == {"lead": "lead", "lead-2": "lead", "ann-2": "rater", "ben-2": "rater"}
    assert set(copy.tasks.values_list("rater__username", flat=True)) == {"ann-2", "ben-2"}
    assert copy.events.earliest("pk").actor == "lead-2 (from archive)"
    assert "ann is ann-2 here" in copy.events.latest("pk").detail
    assert not User.objects.get(username="ann-2").has_usable_password()
    assert "ann is ann-2 here." in result["notes"]


def test_the_command_can_say_who_people_are_here(archive, settings):
    settings.SECRET_KEY = "another server's"
    call_command("import_archive", archive, "--name=Copy", "--account=ann", "--account=ben=lead", stdout=io.StringIO())
    assert set(command_access("Copy").study.tasks.values_list("rater__username", flat=True)) == {"ann", "lead"}
    with pytest.raises(CommandError, match="one account"):
        call_command("import_archive", archive, "--name=Again", "--account=ann", "--account=ben=ann")


def test_it_holds_no_password_or_token(access, lead, tmp_path):
    create_token(lead)
    access.study.invitations.create(role="rater", digest="d" * 64, expires_at=lead.date_joined)
    write_archive(access, tmp_path / "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        held = b"".join(map(archive.read, archive.namelist())).decode()
    assert '"lead"' in held
    assert not [secret for secret in (lead.password, lead.tokens.get().digest, "d" * 64) if secret in held]


def test_a_lead_with_tasks_to_rate_cannot_archive(access, lead, archive, api):
    give_task(item_of(access.study, "n2"), lead)
    response = api(lead).post("/api/studies/trial/archive/")
    assert response.status_code == 400
    assert "1 unfinished task" in response.json()["detail"]
    with pytest.raises(InputError, match="unfinished"):
        write_archive(access, archive)


def test_archiving_counts_as_seeing_the_answers(access, archive):
    write_archive(access, archive)
    seen = Exposure.objects.filter(user=access.user, kind="answers").values_list("item__document__name", flat=True)
    assert sorted(seen) == ["n1", "n2", "n3"]


@pytest.mark.parametrize(
    ("change", "reseal", "cause"),
    [
        (replacing("document", b"edema", b"ascit"), False, "document.jsonl is not as it was written"),
        (lambda manifest, files: files.pop("task.jsonl"), True, "files that its manifest lists"),
        (lambda manifest, files: manifest.update(version=99), True, "later release"),
        (lambda manifest, files: manifest["tables"]["item"]["columns"].append("novel"), True, "later release"),
        (lambda manifest, files: manifest.update(format="other"), True, "not a study archive"),
        (lambda manifest, files: manifest.update(people=None), True, "incomplete"),
        (lambda manifest, files: manifest.update(people=[]), True, "not a valid row"),
        (replacing("task", b'"absent"', b'"unheard"'), True, "task.jsonl has a label that the study's schema lacks"),
        (replacing("task", b'"absent"', b'["absent"]'), True, "line 1 of task.jsonl"),
        (replacing("judgment", b'"status"', b'"colour"'), True, "judgment.jsonl has a label"),
        (replacing("decision", b'"no"', b'"maybe"'), True, "decision.jsonl has an answer"),
        (replacing("output", b'"labels"', b'"colours"'), True, "of output.jsonl"),
        (replacing("outcome", b"[16,21,", b"[16,2100,"), True, "outcome.jsonl has a mention outside its text"),
        (replacing("outcome", b'"agreed"', b'"dreamt"'), True, "which way"),
        (replacing("document", b"Return if fever.", b"Go."), True, "outside its document's text"),
        (replacing("study", b'"experiencer"]', b'"colour"]'), True, "attribute that its schema lacks"),
        (replacing("releaseitem", b'"absent"', b'"present"'), True, "'first' is not what its hash says"),
        (replacing("document", b"Wheeze", b"Sneeze"), True, "'first' is not what its hash says"),
        (replacing("releasedocument", b"ann", b"cat"), True, "evidence of the release 'first' is not what its hash"),
        (replacing("releaseview", b"chapters", b"verses"), True, "stored report of the release 'first' can't be read"),
        (lambda manifest, files: without_study(files), True, "of event.jsonl"),
        (replacing("document", b'"n2"', b'"n1"'), True, "contradict"),
        (replacing("event", b'"froze release"', b"5"), True, "of event.jsonl"),
    ],
)
def test_a_damaged_archive_changes_nothing(archive, settings, change, reseal, cause):
    settings.SECRET_KEY = "another server's"
    before = everything()
    with pytest.raises(InputError, match=cause):
        load_archive(None, rewritten(archive, change, reseal=reseal), "Copy")
    assert everything() == before


def test_json_that_the_pages_could_not_read_is_refused(archive):
    for table, old, new, cause in [
        ("study", b'"Z1"', b'["Z1"]', "of study.jsonl"),
        ("study", b'"hypothetical"]}', b'"dreamt"]}', "design is not valid"),
        ("design", b'"listed_concepts"', b'"concepts"', "of design.jsonl"),
        ("release", b'"adjudicated"', b'"dice"', "of release.jsonl"),
        ("releasedocument", b"[16,21,", b"[16,2,", "record of the release"),
        ("import", b'"rater:ann"', b'"colour:ann"', "not a layer"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_archive(None, rewritten(archive, replacing(table, old, new)), "Copy")


def test_an_experiment_that_cannot_be_shown_says_so(study, lead, signed_in):
    key, client = study.experiments.create(author=lead, mentions=4, result={"tasks": 5}).pk, signed_in(lead)
    for route, parts in ("workbench-experiment", []), ("workbench-experiment-file", [key, "table-5", "csv"]):
        assert "stored result is damaged" in client.get(reverse(route, args=["trial", *parts])).text


def test_the_hashes_of_rule_sets_and_vocabularies_are_worked_out_again(study, archive):
    def misstate(manifest, files):
        for name, row in ("algorithm", study.algorithms.get()), ("vocabulary", study.vocabularies.get()):
            replacing(name, row.fingerprint.encode(), b"f" * 64)(manifest, files)

    load_archive(None, rewritten(archive, misstate), "Copy")
    assert contents(Study.objects.get(slug="copy")) == contents(study)


def test_the_job_page_says_who_was_renamed(lead, archive, signed_in, upload, settings):
    settings.SECRET_KEY = "another server's"
    client = signed_in(lead)
    page = client.post("/import-archive/", {"file": upload("a.zip", archive.read_bytes()), "name": "Moved"}).url
    run_jobs()
    assert "ann is ann-2 here." in client.get(page).text


def test_a_file_cut_short_and_a_taken_name_are_refused(archive):
    with pytest.raises(InputError, match="exists already"):
        load_archive(None, archive)
    archive.write_bytes(archive.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged"):
        load_archive(None, archive, "Copy")


def test_what_a_killed_import_left_is_cleared_by_the_next(archive, settings, monkeypatch):
    def die(done, total):
        if done > 20:
            raise KeyboardInterrupt

    settings.SECRET_KEY = "another server's"
    with monkeypatch.context() as patch:
        patch.setattr(loading, "_clear_unfinished", lambda: None)
        with pytest.raises(KeyboardInterrupt):
            load_archive(None, archive, "Copy", progress=die)
    assert not Study.objects.get(slug=loading.UNFINISHED).memberships.exists()
    load_archive(None, archive, "Copy")
    assert (sorted(Study.objects.values_list("slug", flat=True)), User.objects.count()) == (["copy", "trial"], 6)


def test_a_study_moves_by_the_pages(lead, archive, signed_in, upload, settings, transfers):
    client = signed_in(lead)
    client.post("/studies/trial/export/", {"action": "archive"})
    run_jobs()
    content = client.get(Job.objects.get().result["url"]).getvalue()
    assert "exists already" in client.post("/import-archive/", {"file": upload("a.zip", content)}).text
    client.post("/import-archive/", {"file": upload("a.zip", content), "name": "Moved"})
    run_jobs()
    assert Job.objects.latest("pk").result["url"] == "/studies/moved/"
    assert contents(Study.objects.get(slug="moved")) == contents(Study.objects.get(slug="trial"))
    assert transfers() == ["trial-archive.zip"]


def test_only_those_who_may_add_studies_import_by_the_api(lead, ann, api, upload):
    def post(user):
        given = {"file": upload("a.zip", VERSION_1.read_bytes()), "me": "lead"}
        return api(user).post("/api/archives/", given, format="multipart").status_code

    assert (post(ann), post(lead)) == (403, 202)
    run_jobs()
    members = command_access("Sample").study.memberships.values_list("user__username", flat=True)
    assert sorted(members) == ["ann-2", "ben", "lead"]


def test_version_1_opens():
    load_archive(None, VERSION_1)
    study = Study.objects.get(slug="sample")
    gold = study.releases.get(name="first").entries.get(item__document__name="n1")
    assert gold.item.text == "Wheeze 🫁 but no edema.\r\nHad gout."
    assert [(m.span, m.status, m.temporality) for m in gold.mentions] == [
        ((16, 21), "absent", "recent"),
        ((28, 32), "present", "historical"),
    ]
    assert (gold.sources, gold.item.document.meta) == (["agreed", "adjudicated"], {"patient": "007"})
    assert sorted(study.tasks.values_list("rater__username", "state")) == [
        *[("ann", "done")] * 2,
        ("ann", "open"),
        *[("ben", "done")] * 2,
    ]
    [mention] = labeler(study.algorithms.get(), study.vocabularies.get()).label("Denies zorp.")
    assert (mention.status, mention.code) == ("absent", "Z1")


@pytest.mark.django_db(transaction=True)
def test_it_is_of_one_moment_though_others_write(access, tmp_path):
    load(access, note("n1", "No [edema|absent]."), rater="ann")

    def write_meanwhile(done, total):
        access.study.documents.get_or_create(name="late", text="Late.", group="late", split="test")

    write_archive(access, tmp_path / "study.zip", write_meanwhile)
    load_archive(None, tmp_path / "study.zip", "Copy")
    assert (access.study.documents.count(), command_access("Copy").documents().count()) == (2, 1)
    assert Event.objects.filter(action="exported").count() == 1
