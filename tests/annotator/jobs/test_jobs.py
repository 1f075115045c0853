import errno

import pytest
from django_tasks_db.models import DBTaskResult

from annotator.common.locks import exclusive
from annotator.jobs import running
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from assertion import InputError
from tests.helpers import run_jobs


@job_named("test-succeed")
def succeed(access, progress):
    return {"message": "fine"}


@job_named("test-fill-disk")
def fill_disk(access, progress):
    raise OSError(errno.ENOSPC, "No space left on device")


@job_named("test-quote-a-broken-file")
def quote_a_broken_file(access, progress):
    raise InputError("“a\0b\ud83d” is no label")


def as_left_by_a_killed_worker(access, **state):
    job = running.start_job(access, "Work", succeed)
    DBTaskResult.objects.update(status="RUNNING")
    Job.objects.update(**state)
    return job


@pytest.mark.parametrize("state", [{"state": "queued"}, {"state": "running", "attempt": 50}])
def test_a_job_whose_worker_died_runs_again(access, state):
    job = as_left_by_a_killed_worker(access, **state)
    running.requeue_stale_jobs()
    running.requeue_stale_jobs()
    assert DBTaskResult.objects.ready().count() == 1
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.message) == ("done", "fine")


def test_a_job_whose_worker_lives_is_left_to_it(access):
    job = as_left_by_a_killed_worker(access, state="running", attempt=1)
    with exclusive(f"job-{job.pk}"):
        running.requeue_stale_jobs()
        running.run_job.call(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempt) == ("running", 1)


def test_a_job_that_keeps_killing_its_worker_is_given_up(access):
    job = as_left_by_a_killed_worker(access, state="running", attempt=running.MOST_ATTEMPTS)
    running.requeue_stale_jobs()
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", running.KEPT_DYING)


def test_a_job_that_fills_the_disk_says_so(access):
    job = running.start_job(access, "Work", fill_disk)
    run_jobs()
    job.refresh_from_db()
    assert job.state == "failed"
    assert "disk is full" in job.message


def test_a_refusal_is_stored_whatever_characters_it_quotes(access):
    job = running.start_job(access, "Work", quote_a_broken_file)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.message) == ("failed", "“a\ufffdb\ufffd” is no label")


def test_a_job_is_stored_by_its_name_and_an_unknown_name_fails_with_a_reason(access):
    job = running.start_job(access, "Work", succeed)
    assert Job.objects.get().name == "test-succeed"
    Job.objects.update(name="withdrawn")
    run_jobs()
    job.refresh_from_db()
    assert job.state == "failed"
    assert "another release" in job.message
