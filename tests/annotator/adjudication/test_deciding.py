import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.adjudication.models import Decision
from tests.annotator.adjudication.support import CASES, decision, gold_of, rate
from tests.helpers import give_task, item_of, load, note


@pytest.fixture
def disputed(access, ann, ben):
    load(access, note("same", "No [rash|absent]."), note("differs", "[Cough], no [fever|absent]."), rater=ann)
    load(access, note("same", "No [rash|absent]."), note("differs", "[Cough], no [fever]."), rater=ben)
    return item_of(access.study, "differs")


@pytest.fixture
def judge(api, adjudicator):
    return api(adjudicator)


def test_the_queue_holds_only_disagreements_and_they_are_not_gold(judge, disputed):
    [line] = judge.get(CASES).json()["results"]
    assert (line["id"], line["label_differences"], line["span_differences"]) == (disputed.pk, 1, 0)
    assert gold_of(disputed) == ("disputed", [])


def test_a_case_fills_in_what_is_agreed_and_hides_names_and_the_engine(judge, disputed):
    response = judge.get(f"{CASES}{disputed.pk}/")
    fever = response.json()["points"][1]
    assert fever["differing"] == ["status"]
    assert fever["answer"] == [
        {"start": 10, "end": 15, "status": None, "temporality": "recent", "experiencer": "patient"}
    ]
    assert [word for word in ('"ann"', '"ben"', "cue", "suggest") if word in response.text] == []
    named = judge.get(f"{CASES}{disputed.pk}/?names=true").json()
    sides = {rater["name"]: side[0]["status"] for rater, side in zip(named["raters"], fever["sides"], strict=True)}
    assert sides == {"ann": "absent", "ben": "present"}


def test_a_decision_becomes_gold_and_each_mention_says_how(judge, disputed):
    url = f"{CASES}{disputed.pk}/"
    saved = judge.put(url, decision(judge.get(url).json(), "[Cough], no [fever|ambiguous].", reason="Unclear"))
    assert saved.json() == {"number": 1, "next": None}
    assert gold_of(disputed) == ("gold", [("present", "agreed"), ("ambiguous", "adjudicated")])
    assert judge.get(CASES).json()["count"] == 0


def test_an_incomplete_decision_is_refused(judge, disputed):
    url = f"{CASES}{disputed.pk}/"
    refused = judge.put(url, decision(judge.get(url).json(), "[Cough], no [fever|]."))
    assert (refused.status_code, Decision.objects.count()) == (400, 0)
    assert "has no status" in refused.json()["detail"]


def test_two_adjudicators_cannot_overwrite_each_other(judge, api, lead, disputed):
    url = f"{CASES}{disputed.pk}/"
    case = judge.get(url).json()
    judge.put(url, decision(case, "[Cough], no [fever|absent]."))
    assert api(lead).put(url, decision(case, "[Cough], no [fever].", reason="Mine")).status_code == 409
    assert gold_of(disputed)[1][1] == ("absent", "adjudicated")


def test_a_decision_on_judgments_that_have_since_changed_is_refused(judge, study, ben, disputed):
    url = f"{CASES}{disputed.pk}/"
    case = judge.get(url).json()
    rate(study, ben, "differs", "[Cough], no [fever|ambiguous].")
    assert judge.put(url, decision(case, "[Cough], no [fever].")).status_code == 409


def test_a_later_change_keeps_the_decision_and_brings_it_back_as_stale(judge, study, ben, disputed):
    url = f"{CASES}{disputed.pk}/"
    judge.put(url, decision(judge.get(url).json(), "[Cough], no [fever|absent]."))
    rate(study, ben, "differs", "[Cough|historical], no [fever].")
    assert gold_of(disputed) == ("stale", [])
    assert [line["state"] for line in judge.get(CASES).json()["results"]] == ["stale"]
    case = judge.get(url).json()
    assert [point["answer"][0]["status"] for point in case["points"]] == ["present", "absent"]
    judge.put(url, decision(case, "[Cough], no [fever|absent]."))
    assert (gold_of(disputed)[0], Decision.objects.count()) == ("gold", 2)


def test_correcting_agreed_gold_needs_a_reason_and_is_logged(judge, study, disputed):
    item = item_of(study, "same")
    url = f"{CASES}{item.pk}/"
    case = judge.get(url).json()
    assert judge.put(url, decision(case, "No [rash].")).status_code == 400
    assert judge.put(url, decision(case, "No [rash].", reason="Misread")).status_code == 200
    assert gold_of(item) == ("gold", [("present", "adjudicated")])
    assert study.events.filter(action="corrected gold", actor="adjudicator").count() == 1


def test_skipped_and_commented_items_are_queued(judge, access, study, ann):
    load(access, note("skipped", "No [rash|]."), note("commented", "No [gout|]."))
    for item in study.items.all():
        give_task(item, ann)
    rate(study, ann, "skipped", done=False, skip="Not my field")
    rate(study, ann, "commented", "No [gout|absent].", comment="Odd wording")
    assert [line["state"] for line in judge.get(CASES).json()["results"]] == ["skipped", "gold"]

    url = f"{CASES}{item_of(study, 'skipped').pk}/"
    case = judge.get(url).json()
    assert (case["raters"][0]["skip_reason"], case["points"][0]["answer"][0]["status"]) == ("Not my field", None)
    assert judge.put(url, decision(case, "No rash.")).status_code == 400  # a fixed mention can't be dropped
    judge.put(url, decision(case, "No [rash|absent]."))
    url = f"{CASES}{item_of(study, 'commented').pk}/"
    judge.put(url, decision(judge.get(url).json(), "No [gout|absent]."))
    assert judge.get(CASES).json()["count"] == 0


def test_an_adjudicator_who_rates_sees_an_item_only_after_finishing_it(judge, study, adjudicator, disputed):
    url = f"{CASES}{disputed.pk}/"
    task = give_task(disputed, adjudicator)
    assert (judge.get(url).status_code, judge.get(CASES).json()["count"]) == (404, 0)
    rate(study, adjudicator, "differs", "[Cough], no [fever].")
    assert judge.get(url).status_code == 200

    rate(study, adjudicator, "differs", "[Cough], no [fever|absent].")
    task.refresh_from_db()
    assert (task.exposed, task.blind[1].status, task.mentions[1].status) == (True, "present", "absent")


def test_the_queue_takes_as_many_queries_for_many_items_as_for_one(signed_in, access, adjudicator, ann, ben, disputed):
    client, counts = signed_in(adjudicator), []
    client.get("/studies/trial/adjudicate/")
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            assert "differs" in client.get("/studies/trial/adjudicate/").text
        counts.append(len(queries))
        load(access, *(note(f"n{i}", "[Gout].") for i in range(20)), rater=ann)
        load(access, *(note(f"n{i}", "[Gout|absent].") for i in range(20)), rater=ben)
    assert counts[0] == counts[1]


def test_the_pilot_is_shown_to_its_raters_only_once_the_review_is_open(signed_in, api, study, ann, disputed):
    study.items.filter(pk=disputed.pk).update(pilot=True)
    assert signed_in(ann).get("/studies/trial/pilot/").status_code == 403
    study.pilot_review_open = True
    study.save()
    page = signed_in(ann).get("/studies/trial/pilot/").text
    assert ("fever" in page, "<th>ben</th>" in page, "rash" in page) == (True, True, False)
    [item] = api(ann).get("/api/studies/trial/pilot/review/").json()["results"]
    assert [side[0]["labels"]["status"] for side in item["differences"][0]["sides"]] == ["absent", "present"]
