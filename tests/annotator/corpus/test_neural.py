import pytest

from annotator.assignment.models import Task
from annotator.corpus.preannotating import change_preannotation
from annotator.corpus.runs import preannotator
from annotator.studies.reshaping import resume_changes
from assertion.learning.neural.engine import Neural
from tests.helpers import give_task, item_of, load, note, run_jobs

OVERRULED = "Investigations for pheochromocytoma are pending."


@pytest.fixture
def calls(monkeypatch):
    """A list that grows whenever `neural` labels."""
    made, label_many = [], Neural.label_many
    monkeypatch.setattr(Neural, "label_many", lambda self, notes: made.append(label_many(self, notes)))
    return made


def test_it_preannotates_only_in_a_job_and_the_rules_stand_in_until_then(access, ann, api, calls):
    load(access, note("early", OVERRULED), note("late", OVERRULED + " "))
    early, late = (give_task(item_of(access.study, name), ann) for name in ("early", "late"))
    change_preannotation(access, "neural", None)
    assert api(ann).get(f"/api/tasks/{early.pk}/").json()["mentions"][0]["status"] == "present"
    assert not calls

    run_jobs()
    calls.clear()
    (mention,) = api(ann).get(f"/api/tasks/{late.pk}/").json()["mentions"]
    assert (mention["status"], mention["cues"][0]["overrules"]) == ("ambiguous", True)
    assert list(Task.objects.order_by("pk").values_list("run__name", flat=True)) == ["pertinent", "neural"]
    assert api(ann).post(f"/api/tasks/{late.pk}/prelabel/", {"start": 0, "end": 14}).json()["status"] == "present"
    assert not calls


def test_after_an_upgrade_the_worker_preannotates_with_it_again(access):
    load(access, note("n1", "No edema."))
    change_preannotation(access, "neural", None)
    run_jobs()
    access.study.runs.update(engine_version="0.0")
    run = preannotator(access.study)
    assert (run.name, run.outputs.count()) == ("neural", 0)
    resume_changes()
    run_jobs()
    assert run.outputs.get().mentions[0].confidence["status"] > 0.9


def test_try_it_says_where_it_overrules_the_rules(ann, signed_in, transfers):
    client = signed_in(ann)
    job = client.post("/try/", {"text": OVERRULED, "slow": "on"}).context["job"]
    run_jobs()
    assert "neural overrules present" in client.post("/try/", {"text": OVERRULED, "job": job.pk}).text
