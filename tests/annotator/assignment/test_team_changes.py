"""Reopening, and raters who come and go."""

import pytest

from annotator.assignment.assigning import assign
from annotator.assignment.changing import take_back
from annotator.assignment.reopening import cancel_reopening, reopen
from annotator.assignment.starting import draw_pilot
from annotator.studies.staffing import remove_member
from tests.annotator.assignment.support import fill, finish, queue, shares

ASSIGN = "/studies/trial/assign/"


@pytest.fixture
def reopened(access, study, ann, ben):
    """Ann has finished three items and skipped one, and all four have come back to her."""
    fill(access, 4)
    assign(access, [ann])
    study.tasks.filter(item__document__name="n3").update(state="skipped", version=1, skip_reason="Cut off")
    finish(queue(study, ann))
    reopen(access, ann, "Mind the new rule")


def states(study):
    return list(study.tasks.order_by("item").values_list("state", "skip_reason"))


@pytest.mark.usefixtures("reopened")
def test_cancelling_restores_what_the_rater_has_not_changed_since(access, study, lead, ann, api, signed_in):
    rater = api(ann)
    task = rater.get(f"/api/tasks/{study.tasks.get(item__document__name='n0').pk}/").json()
    assert task["reopen_reason"] == "Mind the new rule"
    url, mentions = f"/api/tasks/{task['id']}/", [{"start": 3, "end": 8, "status": "present"}]
    rater.put(url, {"version": task["version"], "mentions": mentions})
    assert "Cancel reopening of 3" in signed_in(lead).get(ASSIGN).text

    assert cancel_reopening(access, ann, "n1")["message"].endswith("finished again: 1.")
    page = signed_in(lead).post(ASSIGN, {"action": "cancel-reopening", "cancel-reopening-rater": "ann"}, follow=True)
    assert "finished again: 2. Still open, as ann has changed them since: 1." in page.text
    assert states(study) == [("open", ""), ("done", ""), ("done", ""), ("skipped", "Cut off")]
    assert study.outcomes.filter(state="gold").count() == 2

    rater.put(url, {"version": task["version"] + 1, "mentions": mentions, "skip": "Can't decide"})
    assert rater.get(url).json()["reopen_reason"] == ""


@pytest.mark.usefixtures("reopened")
def test_a_leavers_reopened_work_is_finished_work(access, study, ann):
    remove_member(access, ann.pk)
    assert states(study) == [("done", "")] * 3 + [("skipped", "Cut off")]
    assert study.outcomes.filter(state="gold").count() == 3


def test_a_replaced_rater_with_a_half_done_note_is_not_ticked_again(access, study, lead, ann, ben, cat, signed_in):
    fill(access, 6)
    assign(access, [ann, ben], overlap=0)
    study.tasks.filter(pk=queue(study, ben).first().pk).update(version=1)
    assert "Half-done tasks stay with ben" in assign(access, [ann, cat])["message"]
    assert set(signed_in(lead).get(ASSIGN).context["forms"]["assign"].initial["raters"]) == {"ann", "cat"}


def test_losing_the_overlap_is_warned_of(access, study, lead, ann, ben, signed_in):
    fill(access, 10)
    browser = signed_in(lead)
    assert "Warning" not in assign(access, [ann, ben], overlap=0.5)["message"]
    assert "no kappa" not in browser.get(ASSIGN).text
    assert "fell from 5 to 0, so there will be no kappa" in assign(access, [ann])["message"]
    assign(access, [ann, ben])
    removed = browser.post("/studies/trial/team/", {"action": "remove", "id": ben.pk}, follow=True)
    for page in removed, browser.get(ASSIGN):
        assert "Items with a second rater: 0 of the 5 that were planned" in page.text


def test_the_page_sets_the_chains_order(access, study, lead, ann, ben, cat, signed_in):
    fill(access, 10)
    places = {f"assign-place_{rater.pk}": place for place, rater in enumerate([ben, cat, ann], 1)}
    form = {"assign-raters": ["ann", "ben", "cat"], "assign-scheme": "chain", "assign-overlap": 100, **places}
    signed_in(lead).post(ASSIGN, {"action": "assign", **form})
    assert shares(study) == {"ben+cat": 5, "ann+cat": 5}


def test_a_pilot_that_was_taken_back_is_not_finished(access, study, lead, ann, signed_in):
    def said():
        return "Everyone has finished the pilot" in signed_in(lead).get("/studies/trial/").text

    fill(access, 6)
    draw_pilot(access, [ann], 2)
    take_back(access)
    assert not said()
    draw_pilot(access, [ann], 2)
    finish(queue(study, ann))
    assert said()
