from io import BytesIO
from zipfile import ZipFile

from django.core.management import call_command

from annotator.assignment.stratifying import plan_of, stratify
from annotator.demo.loading import load_demo
from annotator.demo.patients import make_corpus
from annotator.studies.access import Access
from annotator.studies.models import Study
from annotator.workbench.sampling import GROUP, read_part
from assertion.papers.grounding.tasks import TASKS
from assertion.scoring import POSITIVE_RULE
from tests.annotator.reports.figures import exhibits, report_json


def test_one_click_gives_gold_disagreements_and_work_left_to_try(signed_in, lead, study):
    assert signed_in(lead).post("/demo/").url == "/studies/demo/"
    demo = Study.objects.get(slug="demo")
    assert demo.documents.count() == 30
    assert demo.tasks.filter(rater=lead, state="open").count() == 4
    assert demo.outcomes.filter(queued=True).count() == 5
    assert demo.outcomes.filter(state="gold").count() >= 20
    assert not any(each.user.has_usable_password() for each in demo.memberships.exclude(user=lead))


def test_the_lead_is_ticked_on_the_assign_page_so_as_not_to_lose_their_work(signed_in, lead, study):
    client = signed_in(lead)
    client.post("/demo/")
    assert "lead" in client.get("/studies/demo/assign/").context["forms"]["assign"]["raters"].value()


def test_a_rater_cannot_make_a_study_this_way(signed_in, ann):
    assert signed_in(ann).post("/demo/").status_code == 403


def test_it_has_gold_enough_for_both_tasks_of_the_2012_experiment(lead):
    documents = read_part(Access(load_demo(lead), lead)).documents()
    assert [task.lack(documents, GROUP) for task in TASKS] == [None, None]


def test_the_patient_demo_is_finished_and_its_sample_files_give_the_same_strata(signed_in, lead, study, tmp_path):
    client = signed_in(lead)
    assert client.post("/demo/", {"kind": "patients"}).url == "/studies/patient-demo/"
    demo = Study.objects.get(slug="patient-demo")
    report = report_json(Access(demo, lead), level="patient")
    scores = report["evaluation"]["example-model"]["I26"]
    assert min(scores[cell] for cell in ("tp", "fp", "fn", "tn")) > 0
    assert report["unplaced_quotes"]["example-model"] > 0
    # The sample is rich in this system's errors, so unweighted it would lose to the engine.
    compared = exhibits(Access(demo, lead), "comparison", other="pertinent")
    assert compared["verdict-concept"].meaning.startswith("Weighted to the whole study, neither is clearly")
    assert "p" not in compared["paired-concept"].columns
    positive = {
        each.meta["patient"]
        for each in make_corpus().notes
        if POSITIVE_RULE.result(each.mentions, "I26").name == "POSITIVE"
    }
    assert report["prevalence"]["I26"]["low"] < len(positive) / 300 < report["prevalence"]["I26"]["high"]

    ZipFile(BytesIO(client.post("/demo/", {"kind": "files"}).getvalue())).extractall(tmp_path)
    call_command("ingest", "trial", tmp_path / "notes.csv")
    call_command("ingest", "trial", tmp_path / "example-model.jsonl", "--run", "example-model")
    strata = stratify(study, plan_of(demo))
    assert {name: len(units) for name, units in strata.items()} == dict(demo.strata.values_list("name", "population"))
