import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.accounts.models import User
from annotator.assignment.assigning import assign
from annotator.studies.models import Study
from tests.annotator.assignment.support import fill, finish, queue, shares

ASSIGN, DESIGN = "/studies/trial/assign/", "/studies/trial/design/"
RATING = {"name": "Trial", "attributes": ["status"], "unaided_share": "12.5", "gold_policy": "majority"}


def test_home_lists_my_studies_with_my_work_left(access, ann, lead, outsider, signed_in):
    fill(access, 3)
    assign(access, [ann])
    page = signed_in(ann).get("/").text
    assert "3 items left for you" in page
    assert "Elsewhere" not in page
    assert "New study" not in page
    assert "Load the demo" in signed_in(lead).get("/").text


def test_a_lead_may_create_a_study_from_a_preset_and_a_rater_may_not(lead, ann, signed_in):
    form = {"name": "Negation 2", "preset": "negex-2001"}
    assert signed_in(ann).post("/new-study/", form).status_code == 403
    assert signed_in(lead).post("/new-study/", form).url == "/studies/negation-2/"
    assert Study.objects.get(slug="negation-2").unit == "sentence"
    assert "exists already" in signed_in(lead).post("/new-study/", form | {"preset": "general"}).text


def test_the_front_page_leads_the_lead_from_step_to_step(access, study, lead, ann, ben, signed_in):
    def next_step():
        step = signed_in(lead).get("/studies/trial/").context["next"]
        return step and step.title

    assert next_step() == "Notes"
    fill(access, 2)
    assert next_step() == "Assign"
    assign(access, [lead, ann], overlap=0.5)
    assert next_step() == "Rate"
    finish(queue(study, lead))
    assert next_step() is None
    finish(queue(study, ann), status="present")
    assert next_step() == "Adjudicate"


def test_a_rater_sees_only_their_own_work(access, ann, ben, signed_in, api):
    fill(access, 4)
    assign(access, [ann, ben], overlap=0.5)
    page = signed_in(ann).get("/studies/trial/").text
    assert "Start rating" in page
    assert "ben" not in page
    assert api(ann).get("/api/studies/trial/").json().keys() == {"slug", "name", "role", "mine"}


def test_counts_say_nothing_of_items_that_a_lead_has_yet_to_rate(access, study, lead, ann, api):
    fill(access, 1)
    assign(access, [ann])
    finish(queue(study, ann))
    assert api(lead).get("/api/studies/trial/").json()["gold"] == 1
    study.tasks.create(item=study.items.get(), rater=lead)
    assert api(lead).get("/api/studies/trial/").json()["gold"] == 0


@pytest.mark.parametrize("part", ["design/", "design/guidelines/", "assign/", "assign/estimate/"])
def test_only_a_lead_opens_the_leads_pages(lead, adjudicator, outsider, signed_in, part):
    codes = [signed_in(user).get(f"/studies/trial/{part}").status_code for user in (lead, adjudicator, outsider)]
    assert codes == [200, 403, 404]


def test_an_administrator_working_alone_assigns_everything_in_one_click(access, study, signed_in):
    fill(access, 5)
    admin = User.objects.create_superuser("admin")
    assert signed_in(admin).post(ASSIGN, {"action": "alone"}).status_code == 302
    assert shares(study) == {"admin": 5}


def test_the_assign_page_keeps_a_refused_form(access, study, lead, ann, signed_in):
    fill(access, 5)
    form = {"action": "assign", "assign-raters": ["ann"], "assign-scheme": "overlap", "assign-overlap": "35"}
    page = signed_in(lead).post(ASSIGN, form).text
    assert "An overlap needs two raters" in page
    assert 'value="35"' in page
    assert not study.tasks.exists()


def test_the_page_reopens_everything_only_when_asked_to(access, study, lead, ann, signed_in):
    fill(access, 3)
    assign(access, [ann])
    finish(queue(study, ann))
    form = {"action": "reopen", "reopen-rater": "ann", "reopen-reason": "Check"}
    assert "Either name a note" in signed_in(lead).post(ASSIGN, form).text
    signed_in(lead).post(ASSIGN, form | {"reopen-everything": "on"})
    assert queue(study, ann).count() == 3


def test_a_locked_design_saves_the_rest_and_refuses_a_change_from_an_old_tab(access, study, lead, ann, signed_in):
    fill(access, 2)
    assign(access, [ann])
    assert signed_in(lead).post(DESIGN, RATING).status_code == 302
    study.refresh_from_db()
    assert (study.unaided_share, study.gold_policy, study.seed) == (0.125, "majority", 2001)
    assert "are locked" in signed_in(lead).post(DESIGN, RATING | {"seed": "3"}).text


def test_guidelines_are_edited_by_a_lead_and_read_by_a_rater(lead, ann, signed_in):
    edit, client = "/studies/trial/design/guidelines/", signed_in(lead)
    assert "<em>Draft</em>" in client.post(edit, {"text": "*Draft*", "based_on": 1, "preview": 1}).text
    client.post(edit, {"text": "*Ours*", "based_on": 1})
    clash = client.post(edit, {"text": "Theirs", "based_on": 1}).text
    assert "Theirs</textarea>" in clash
    assert 'name="based_on" value="2"' in clash
    assert "<em>Ours</em>" in signed_in(ann).get("/studies/trial/guidelines/").text
    assert "Your task" in signed_in(ann).get("/studies/trial/guidelines/1/").text
    assert signed_in(ann).get("/studies/trial/guidelines/3/").status_code == 404


def test_query_counts_do_not_grow_with_the_data(access, study, lead, ann, ben, cat, signed_in):
    client = signed_in(lead)

    def queries(first, count, raters):
        fill(access, count, first)
        assign(access, raters)
        for rater in raters:
            finish(queue(study, rater)[:1])
        client.get("/")
        with CaptureQueriesContext(connection) as captured:
            for url in ("/", "/studies/trial/", DESIGN, ASSIGN, "/api/studies/trial/assignment/tasks/"):
                assert client.get(url).status_code == 200
        return len(captured)

    assert queries(0, 6, [lead, ann]) == queries(6, 60, [lead, ann, ben, cat])
