from annotator.demo.loading import load_demo
from annotator.studies.access import Access
from annotator.studies.models import Study
from annotator.workbench.sampling import GROUP, read_part
from assertion.papers.grounding.tasks import TASKS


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
