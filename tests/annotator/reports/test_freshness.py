import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.rating.saving import save_task
from annotator.reports.derived import ledger
from annotator.studies.access import Access
from annotator.studies.deleting import delete_document
from assertion import Labeler
from tests.annotator.reports.figures import add_rules, report_json, tally
from tests.helpers import load, note, run_jobs

PAGE = "/studies/trial/reports/"


@pytest.fixture
def rated(access, ann):
    load(access, *(note(f"n{number}", f"No [rash{number}|absent].") for number in range(5)), rater=ann)


def relabel(study, rater, name, status):
    task = study.tasks.get(rater=rater, item__document__name=name)
    task.mentions[0].status = status
    save_task(Access(study, rater), task.pk, version=task.version, mentions=task.mentions, done=True)


def test_one_more_save_shows_at_once_and_only_its_note_is_labelled_again(rated, access, study, ann, monkeypatch):
    assert tally(access) == (5, 0, 0, 0)
    relabel(study, ann, "n3", "present")
    labelled, label = [], Labeler.label
    monkeypatch.setattr(Labeler, "label", lambda *arguments: labelled.append(arguments[1]) or label(*arguments))
    assert tally(access) == tally(access) == (4, 1, 0, 0)
    assert labelled == ["No rash3."] * 4


def test_a_save_while_a_report_is_being_made_leaves_no_row_behind(rated, access, study, ann, monkeypatch):
    tally(access)
    add_rules(study, "mine")
    sizes = ledger._sizes
    monkeypatch.setattr(ledger, "_sizes", lambda documents: relabel(study, ann, "n0", "present") or sizes(documents))
    assert tally(access) == (4, 1, 0, 0)


def test_many_saves_leave_few_segments_and_the_same_report(rated, access, study, ann, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_SCRAPS", 3)
    for turn in range(8):
        relabel(study, ann, f"n{turn % 3}", ["present", "ambiguous"][turn % 2])
        patched = report_json(access)
    assert study.segments.filter(source="gold").count() <= 3
    study.segments.all().delete()
    assert report_json(access) == patched


def test_importing_a_run_again_changes_its_score(rated, access):
    load(access, note("n0", "No [rash0|absent]."), run="rival")
    assert tally(access, "rival") == (1, 0, 4, 0)
    load(access, note("n0", "No [rash0|present]."), run="rival")
    assert tally(access, "rival") == (0, 0, 5, 0)


def test_a_new_version_of_the_engine_is_run_again(rated, access, study, monkeypatch):
    tally(access)
    before = set(study.segments.values_list("pk", flat=True))
    monkeypatch.setattr("annotator.reports.derived.kinds.__version__", "99")
    tally(access)
    after = set(study.segments.values_list("pk", flat=True))
    assert (len(after), after & before) == (len(before), set())


def test_a_deleted_document_leaves_no_word_behind(rated, access, study):
    def words():
        return b"".join(study.segments.values_list("words", flat=True))

    tally(access)
    assert b"rash2" in words()
    delete_document(access, study.documents.get(name="n2"), "n2")
    assert b"rash2" not in words()
    assert tally(access) == (4, 0, 0, 0)


def test_a_document_deleted_meanwhile_is_not_written_back(rated, access, study, monkeypatch):
    read = ledger.Batch

    def read_then_delete(*arguments):
        batch = read(*arguments)
        delete_document(access, study.documents.get(name="n2"), "n2")
        return batch

    monkeypatch.setattr(ledger, "Batch", read_then_delete)
    tally(access)
    assert not study.segments.exists()


def test_a_large_backlog_shows_progress_in_place_of_figures(rated, study, lead, viewer, signed_in, api, monkeypatch):
    monkeypatch.setattr(ledger, "INLINE_DOCUMENTS", 4)
    client = signed_in(viewer)
    waiting = client.get(PAGE)
    assert (waiting.status_code, b"<table" in waiting.content, b"<progress" in waiting.content) == (202, False, True)
    job = study.jobs.get()
    assert api(lead).get("/api/studies/trial/report/?wait=false").json()["id"] == job.pk
    assert "HX-Refresh" not in client.get(f"{PAGE}progress/{job.pk}/").headers
    run_jobs()
    assert client.get(f"{PAGE}progress/{job.pk}/").headers["HX-Refresh"] == "true"
    assert [client.get(PAGE + tab).status_code for tab in ("", "finding/", "breakdowns/")] == [200] * 3


def test_the_api_waits_for_a_large_backlog_by_default(rated, lead, api, monkeypatch):
    monkeypatch.setattr(ledger, "INLINE_CHARACTERS", 0)
    assert api(lead).get("/api/studies/trial/report/").json()["evaluation"]["negex"]["status"]["absent"]["tp"] == 5


@pytest.mark.parametrize("page", ["", "mentions/?of=ratings", "mentions/?cell=tp&label=absent"])
def test_queries_do_not_grow_with_the_study(access, ann, ben, lead, signed_in, page):
    client, counts = signed_in(lead), []
    for size in (3, 12):
        for rater in ann, ben:
            load(access, *(note(f"n{number}", "No [rash|absent].") for number in range(size)), rater=rater)
        client.get(PAGE + page)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(PAGE + page).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
