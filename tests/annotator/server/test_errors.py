import errno
import logging
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from waitress.adjustments import Adjustments

from annotator.server import serving
from annotator.server.logs import DiscreetFormatter

NOTE = " ".join(["Mrs", "Okafor", "denies", "melaena"])  # built up, since a traceback shows lines of source


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(DiscreetFormatter())
    return caplog


def raiser(error):
    def fail(*args, **kwargs):
        raise error

    return fail


def sqlite_full():
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError) as caught:
        database.executescript("PRAGMA max_page_count=2; CREATE TABLE t AS SELECT zeroblob(99999)")
    return caught.value


def test_refusals_are_pages_for_people_and_json_for_the_api(signed_in, ann):
    client = signed_in(ann)
    assert "Your role in this study is rater" in client.get("/studies/trial/team/").text
    assert "nothing at this address" in Client().get("/nowhere/").text
    assert "nothing at this address" in client.get("/api/nowhere/").json()["detail"]
    assert "form is out of date" in Client(enforce_csrf_checks=True).post("/login/").text
    assert "PERTINENT_PUBLIC_URL" in Client().get("/login/", headers={"Host": "example.org"}).text


def test_a_fault_logs_its_place_but_neither_a_note_nor_a_links_secret(monkeypatch, log):
    error = RuntimeError(NOTE)
    error.__cause__ = KeyError(NOTE)
    error.add_note(NOTE)
    monkeypatch.setattr("annotator.studies.inviting.find_invitation", raiser(error))
    page = Client(raise_request_exception=False).get("/join/s3cr3t/")
    assert page.status_code == 500
    assert "Something went wrong" in page.text
    assert all(part in log.text for part in ["500 at /join/<str:secret>/", "views.py", "RuntimeError", "KeyError"])
    assert not any(private in log.text + page.text for private in ["Okafor", "s3cr3t"])


def test_no_loggers_arguments_or_messages_carry_a_note(log):
    logging.getLogger("waitress").error(NOTE)
    logging.getLogger("annotator.example").error("Job %s failed on %s", 7, NOTE)
    assert "Job 7 failed" in log.text
    assert "Okafor" not in log.text


@pytest.mark.parametrize("error", [sqlite_full(), OSError(errno.ENOSPC, "No space left")])
def test_a_full_disk_is_named(monkeypatch, api, ann, error):
    monkeypatch.setattr("annotator.accounts.credentials.issue_token", raiser(error))
    client = api(ann)
    client.raise_request_exception = False
    answer = client.post("/api/account/tokens/", {})
    assert answer.status_code == 507
    assert "disk is full" in answer.json()["detail"]


def test_an_upload_that_would_fill_the_disk_is_refused(monkeypatch, signed_in, ann):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1500))
    assert signed_in(ann).post("/account/", {"file": SimpleUploadedFile("a.txt", b"x" * 1000)}).status_code == 507


def test_the_page_and_waitress_know_how_large_an_upload_fits(monkeypatch, signed_in, lead, study):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=300_000_000))
    assert 'data-room="100000000"' in signed_in(lead).get("/import-archive/").text
    server = SimpleNamespace(adj=Adjustments())
    monkeypatch.setattr(serving, "time", SimpleNamespace(sleep=raiser(KeyboardInterrupt)))
    with pytest.raises(KeyboardInterrupt):
        serving._follow_free_space(server)
    assert server.adj.max_request_body_size == 300_000_000


def test_requests_past_the_limits_are_refused_with_the_limit(settings, signed_in, api, ann):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2**20, 2
    answer = api(ann).post("/api/account/tokens/", {"name": "x" * 2**20})
    assert answer.status_code == 413
    assert "1 MiB" in answer.json()["detail"]
    files = [SimpleUploadedFile(f"{number}.txt", b"x") for number in range(3)]
    assert "2 files" in signed_in(ann).post("/account/", {"files": files}).text
