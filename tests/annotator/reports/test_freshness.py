import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.adjudication.models import Labelling
from annotator.corpus.engines import labeler
from annotator.rating.saving import save_task
from annotator.reports import caching, catching_up
from annotator.studies.access import Access
from annotator.studies.deleting import delete_document
from assertion import Labeler
from tests.annotator.reports.figures import report_json, tally
from tests.helpers import load, note, run_jobs

PAGE = "/studies/trial/reports/"


@pytest.fixture
def rated(access, ann):
    load(access, *(note(f"n{number}", f"No [rash{number}|absent].") for number in range(5)), rater=ann)


def relabel(study, rater, name, status):
    task = study.tasks.get(rater=rater, item__document__name=name)
    task.mentions[0].status = status
    save_task(Access(study, rater), task.pk, version=task.version, mentions=task.mentions, done=True)


@pytest.fixture
def labelled(monkeypatch):
    """The texts that the rule sets label from now on."""
    texts, label_many = [], Labeler.label_many

    def noting(engine, notes):
        notes = list(notes)
        texts.extend(text for text, _ in notes if not engine.slow)
        return label_many(engine, notes)

    monkeypatch.setattr(Labeler, "label_many", noting)
    return texts


def test_one_more_save_shows_at_once_and_only_new_spans_are_labelled(rated, access, study, ann, labelled):
    assert tally(access) == (5, 0, 0, 0)
    relabel(study, ann, "n3", "present")
    load(access, note("new", "No [gout|absent]."), rater=ann)
    labelled.clear()
    assert tally(access) == tally(access) == (5, 1, 0, 0)
    assert labelled == ["No gout."] * 4


def test_a_save_while_a_report_is_being_made_shows_in_the_next(rated, access, study, ann, monkeypatch):
    with monkeypatch.context() as patch:
        add_layout = caching.add_layout
        patch.setattr(caching, "add_layout", lambda *given: relabel(study, ann, "n0", "present") or add_layout(*given))
        assert tally(access) == (5, 0, 0, 0)
    assert tally(access) == (4, 1, 0, 0)


def test_many_saves_leave_one_run_of_a_note_and_the_same_report(rated, access, study, ann, monkeypatch):
    monkeypatch.setattr(caching, "BLOCK", 2)
    for turn in range(8):
        relabel(study, ann, f"n{turn % 3}", ["present", "ambiguous"][turn % 2])
        patched = report_json(access)
    assert Labelling.objects.filter(system="negex").count() == 5
    Labelling.objects.all().delete()
    monkeypatch.undo()
    cache.clear()
    assert report_json(access) == patched


def test_a_slow_algorithm_runs_in_a_job_and_never_in_a_request(rated, access, study, lead, api, monkeypatch):
    monkeypatch.setattr(labeler("baseline"), "slow", True)
    client = api(lead)
    report = client.get("/api/studies/trial/report/").json()
    assert ("baseline" in report["pending"], "baseline" in report["evaluation"]) == (True, False)
    assert client.get(f"/api{PAGE}accuracy/?algorithm=baseline").status_code == 202
    assert not Labelling.objects.filter(system="baseline").exists()
    run_jobs()
    assert client.get("/api/studies/trial/report/").json()["evaluation"]["baseline"]["status"]["absent"]["tp"] == 5


def test_importing_a_run_again_changes_its_score(rated, access):
    load(access, note("n0", "No [rash0|absent]."), run="rival")
    assert tally(access, "rival") == (1, 0, 4, 0)
    load(access, note("n0", "No [rash0|present]."), run="rival")
    assert tally(access, "rival") == (0, 0, 5, 0)


def test_a_new_version_of_the_engine_is_run_again(rated, access, labelled, monkeypatch):
    tally(access)
    labelled.clear()
    for module in "reports.caching", "adjudication.labelling":
        monkeypatch.setattr(f"annotator.{module}.__version__", "99")
    tally(access)
    assert (len(labelled), Labelling.objects.filter(system="negex").count()) == (4 * 5, 5)


def cached_terms(study):
    keys = {
        caching.block_key(study, None, key // caching.BLOCK) for key in study.documents.values_list("pk", flat=True)
    }
    return {term for _, tables in cache.get_many(keys).values() for term in tables["gold"]["term"]}


def test_a_deleted_document_leaves_no_word_behind(rated, access, study):
    tally(access)
    assert "rash2" in cached_terms(study)
    delete_document(access, study.documents.get(name="n2"), "n2")
    assert "rash2" not in cached_terms(study)
    assert tally(access) == (4, 0, 0, 0)


def test_a_document_deleted_meanwhile_is_not_written_back(rated, access, study, monkeypatch):
    monkeypatch.setattr(caching, "add_layout", lambda *_: delete_document(access, study.documents.get(name="n2"), "n2"))
    tally(access)
    assert (cached_terms(study), Labelling.objects.filter(system="negex").count()) == (set(), 4)


def test_a_large_backlog_shows_progress_in_place_of_figures(rated, study, lead, viewer, signed_in, api, monkeypatch):
    monkeypatch.setattr(catching_up, "PATIENCE", -1)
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
    monkeypatch.setattr(catching_up, "PATIENCE", -1)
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
