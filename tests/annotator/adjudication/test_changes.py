"""What becomes of a decision when raters, or the design, change."""

from dataclasses import replace

import pytest

from annotator.adjudication.cases import open_case
from annotator.adjudication.deciding import decide
from annotator.adjudication.models import Outcome
from annotator.assignment.models import Task
from annotator.common.errors import Conflict
from annotator.studies.designing import change_design
from assertion import STANDARD, InputError, Question
from tests.annotator.adjudication.support import gold_of, rate
from tests.helpers import give_task, item_of, load, note


@pytest.fixture
def rated(access, ann, ben, cat):
    """`rated(a, b, …)` has that many raters finish one open note, and returns its item."""

    def make(*marked, **design):
        change_design(access, **design)
        load(access, replace(note("n", marked[0]), mentions=None))
        item = item_of(access.study, "n")
        for rater, _ in zip((ann, ben, cat), marked, strict=False):
            give_task(item, rater)
        for rater, text in zip((ann, ben, cat), marked, strict=False):
            rate(access.study, rater, "n", text)
        return item

    return make


def settle(access, item, marked="", case=None, **more):
    case = case or open_case(access, item.pk)
    mentions = note("n", marked).mentions or []
    return decide(access, item.pk, number=case["number"], basis=case["basis"], mentions=mentions, **more)


def points(access, item, *keys):
    """Each point's answer as (words, status) pairs, with any other of its fields."""
    case = open_case(access, item.pk)
    return [
        (
            point["answer"] and [(case["text"][m["start"] : m["end"]], m["status"]) for m in point["answer"]],
            *map(point.get, keys),
        )
        for point in case["points"]
    ]


def standing(item):
    return Outcome.objects.values_list("state", "queued").get(item=item)


def test_the_2001_rule_fills_in_status_on_a_note_with_another_difference(access, rated):
    item = rated("[Gout|absent], [rash|absent], [cough]", "[Gout], [rash|historical], cough", gold_policy="ambiguous")
    assert points(access, item, "by_policy", "ruled") == [
        ([("Gout", "ambiguous")], True, {}),
        ([("rash", "ambiguous")], False, {"status": "ambiguous"}),
        (None, False, {}),
    ]
    settle(access, item, "[Gout|ambiguous], [rash|ambiguous], [cough]")
    assert gold_of(item)[1] == [("ambiguous", "rule"), ("ambiguous", "adjudicated"), ("present", "adjudicated")]


def test_under_majority_only_the_tie_is_asked_and_a_new_policy_asks_the_rest(access, rated):
    marked = "[Gout], [rash], [cough]", "[Gout], [rash|absent], cough", "[Gout|absent], [rash|ambiguous], cough"
    item = rated(*marked, gold_policy="majority")
    assert points(access, item) == [([("Gout", "present")],), ([("rash", None)],), ([],)]
    settle(access, item, "[Gout], [rash|absent], cough")
    assert gold_of(item) == ("gold", [("present", "majority"), ("absent", "adjudicated")])

    change_design(access, gold_policy="adjudicated")
    assert gold_of(item) == ("stale", [])
    assert points(access, item, "changed") == [([("Gout", None)], True), ([("rash", "absent")], False), (None, True)]
    change_design(access, gold_policy="majority")
    assert gold_of(item)[0] == "gold"


def test_fitted_bounds_come_back_at_their_point(access, rated):
    item = rated("No [chest pain|absent]; gout", "No [chest pain]; gout")
    settle(access, item, "No chest [pain|absent]; [gout]")
    assert points(access, item, "difference") == [([("pain", "absent")], "label"), ([("gout", "present")], "none")]


def test_a_stale_case_marks_what_changed_and_asks_about_what_is_new(access, study, rated, ben):
    item = rated("[Gout|absent], [rash], cough", "[Gout], [rash], cough")
    settle(access, item, "[Gout|absent], [rash], cough")
    rate(study, ben, "n", "[Gout], [rash|absent], [cough]")
    assert points(access, item, "changed") == [
        ([("Gout", "absent")], False),
        ([("rash", "present")], True),
        (None, True),
    ]


def test_a_later_comment_or_skip_reaches_the_adjudicator(access, study, rated, ben):
    item = rated("[Gout|absent]", "[Gout]")
    settle(access, item, "[Gout]")
    case = open_case(access, item.pk)
    rate(study, ben, "n", "[Gout]", comment="Is this her note?")
    assert standing(item) == ("gold", True)
    with pytest.raises(Conflict):
        settle(access, item, "[Gout]", case)
    settle(access, item, "[Gout]")
    assert standing(item) == ("gold", False)

    rate(study, ben, "n", "[Gout]", done=False, skip="Wrong patient")
    assert standing(item) == ("skipped", True)
    settle(access, item, "[Gout]")
    assert standing(item) == ("gold", False)


def test_a_decided_item_leaves_the_gold_while_its_work_is_open_again(access, study, rated, ben, cat):
    item = rated("[Gout|absent]", "[Gout]")
    settle(access, item, "[Gout]")
    give_task(item, cat)
    assert standing(item) == ("gold", False)
    rate(study, ben, "n", "[Gout]", done=False)
    assert standing(item) == ("waiting", False)
    rate(study, ben, "n", "[Gout]")
    assert gold_of(item) == ("gold", [("present", "adjudicated")])


def test_an_item_is_excluded_for_a_reason_and_can_be_brought_back(access, study, rated, ben, signed_in):
    item = rated("[Gout|absent]", "[Gout]")
    with pytest.raises(InputError, match="reason for excluding"):
        settle(access, item, exclude=True)
    settle(access, item, exclude=True, reason="Wrong patient")
    rate(study, ben, "n", "[Gout|absent]")
    assert (standing(item), gold_of(item)[1]) == (("excluded", False), [])
    assert "<td>Wrong patient</td>" in signed_in(access.user).get("/studies/trial/adjudicate/?list=excluded").text
    assert points(access, item) == [([("Gout", "absent")],)]
    settle(access, item, "[Gout|absent]")
    assert gold_of(item) == ("gold", [("absent", "agreed")])


def test_mentions_that_people_mark_get_the_vocabularys_code(access, rated):
    item = rated("Mild [asthma]; [gout and cough]; fever", "[Mild asthma]; gout and cough; fever")
    assert [[m.code for m in task.mentions] for task in item.tasks.order_by("pk")] == [["J45.909", None], ["J45.909"]]
    settle(access, item, "Mild [asthma]; gout and cough; [fever]")
    assert [m.code for m in Outcome.objects.get().mentions] == ["J45.909", "R50.9"]


def test_labels_outlast_a_time_when_they_are_not_asked_for(access, study, rated, ben):
    item = rated("[Gout|absent historical]", "[Gout|historical]")
    settle(access, item, "[Gout|hypothetical]")
    change_design(access, attributes=["status"])
    rate(study, ben, "n", "[Gout]", comment="Hm")
    settle(access, item, "[Gout]")
    change_design(access, attributes=list(STANDARD.names))
    assert Task.objects.get(rater=ben).mentions[0].temporality == "historical"
    assert Outcome.objects.get().mentions[0].temporality == "hypothetical"


@pytest.mark.parametrize(("other", "state"), [("historical", "gold"), ("recent", "stale")])
def test_an_attribute_that_the_adjudicator_never_saw_comes_from_the_raters(access, rated, other, state):
    item = rated("[Gout|absent historical]", f"[Gout|{other}]")
    change_design(access, attributes=["status"])
    settle(access, item, "[Gout]")
    change_design(access, attributes=["status", "temporality"])
    outcome = Outcome.objects.get()
    assert (outcome.state, [m.temporality for m in outcome.mentions]) == (state, ["historical"] * (state == "gold"))


def test_answers_to_a_question_go_through_rating_and_adjudication(access, study, rated, ann, ben):
    item = rated("[Gout]", "[Gout]")
    study.schema = replace(STANDARD, questions=(Question("flare", "Is it a flare?", ("yes", "no")),))
    study.save()
    rate(study, ann, "n", "[Gout]", comment="Finished before the question was added")
    rate(study, ann, "n", "[Gout]", answers={"flare": "yes"})
    assert Outcome.objects.values_list("state", "answers").get() == ("gold", {"flare": "yes"})
    rate(study, ben, "n", "[Gout]", answers={"flare": "no"})
    assert standing(item) == ("disputed", True)
    with pytest.raises(InputError, match="no answer yet: Is it a flare"):
        settle(access, item, "[Gout]")
    settle(access, item, "[Gout]", answers={"flare": "no"})
    assert Outcome.objects.values_list("state", "answers").get() == ("gold", {"flare": "no"})
    rate(study, ann, "n", "[Gout]", answers={"flare": "no"})
    assert standing(item) == ("stale", True)
