"""Raters change a mention's concept or reject it, and the gold follows."""

import pytest

from annotator.adjudication.label_use import LISTED_CONCEPT, NEW_CONCEPTS, reopen_unlabelled, unlabelled
from annotator.adjudication.models import Outcome
from annotator.common.progress import no_progress
from annotator.corpus.vocabularies import adopt_vocabulary, options_from
from annotator.studies.designing import change_design
from annotator.studies.guidelines import current_guidelines, record_guidelines
from tests.annotator.adjudication.support import CASES
from tests.helpers import give_task, item_of, load, note

TERMS = "term,code,concept\nPE,I26,Pulmonary embolism\nembolism,I26,Pulmonary embolism\neffusion,J90,Pleural effusion\n"
TEXT = "PE: lungs clear. CT shows a small PE."


def use_terms(access, tmp_path, terms=TERMS):
    (path := tmp_path / "terms.csv").write_text(terms)
    adopt_vocabulary(access, path, "terms.csv", options_from({}))


@pytest.fixture
def item(access, study, tmp_path):
    change_design(access, mentions="fixed", attributes=["status"])
    record_guidelines(study)
    use_terms(access, tmp_path)
    load(access, note("a", TEXT))
    return item_of(study, "a")


@pytest.fixture
def rate(item, api):
    def save(rater, *codes):
        """A code for each mention, or None to reject it."""
        url = f"/api/tasks/{(item.tasks.filter(rater=rater).first() or give_task(item, rater)).pk}/"
        task = api(rater).get(url).json()
        pairs = list(zip(task["mentions"], codes, strict=True))
        mentions = [each | {"code": code} for each, code in pairs if code]
        rejected = [each for each, code in pairs if not code]
        return api(rater).put(
            url, {"version": task["version"], "mentions": mentions, "rejected": rejected, "done": True}
        )

    return save


def gold():
    outcome = Outcome.objects.get()
    return outcome.state, [
        (m.start, m.code, source) for m, source in zip(outcome.mentions, outcome.sources, strict=True)
    ]


def test_a_list_makes_the_screen_and_guidelines_ask_for_its_concepts(study, item, ann, api):
    task = api(ann).get(f"/api/tasks/{give_task(item, ann).pk}/").json()
    assert {(each["code"], each["concept"]) for each in task["mentions"]} == {("I26", "Pulmonary embolism")}
    assert "- Pleural effusion\n- Pulmonary embolism" in current_guidelines(study).text
    left_out = {"version": 0, "mentions": task["mentions"][1:], "done": True}
    assert "is fixed" in api(ann).put(f"/api/tasks/{task['id']}/", left_out).json()["detail"]


def test_a_rejection_by_all_leaves_the_gold_without_it(item, rate, ann, ben, adjudicator, api):
    assert "no concept with the code" in rate(ann, None, "X1").json()["detail"]
    rate(ann, None, "I26"), rate(ben, None, "I26")
    assert gold() == ("gold", [(34, "I26", "agreed")])
    assert api(adjudicator).get(f"{CASES}{item.pk}/").json()["points"][0]["answer"] == []


def test_differences_go_to_the_majority_or_the_adjudicator(access, item, rate, ann, ben, cat, adjudicator, api):
    rate(ann, None, "I26"), rate(ben, None, "J90"), rate(cat, "I26", "J90")
    assert gold() == ("disputed", [])
    change_design(access, gold_policy="majority")
    assert gold() == ("gold", [(34, "J90", "majority")])
    change_design(access, gold_policy="adjudicated")

    client, url = api(adjudicator), f"{CASES}{item.pk}/"
    case = client.get(url).json()
    assert [(each["difference"], each["differing"]) for each in case["points"]] == [("marked", []), ("label", ["code"])]
    kept = {"start": 34, "end": 36, "status": "present"}
    body = {"number": 0, "basis": case["basis"], "mentions": [kept], "rejected": [{"start": 0, "end": 2}]}
    assert "differ on the concept" in client.put(url, body).json()["detail"]
    body["mentions"] = [kept | {"code": "I26"}]
    assert "is fixed" in client.put(url, body | {"rejected": []}).json()["detail"]
    assert client.put(url, body).status_code == 200
    assert gold() == ("gold", [(34, "I26", "adjudicated")])

    rate(ann, None, "J90")
    assert [each["changed"] for each in client.get(url).json()["points"]] == [False, True]
    assert gold()[0] == "stale"


def test_a_study_that_does_not_ask_for_concepts_takes_no_notice_of_them(access, rate, ann, ben):
    change_design(access, asks_concepts=False)
    rate(ann, "J90", "I26"), rate(ben, "I26", "I26")
    assert gold() == ("gold", [(0, "I26", "agreed"), (34, "I26", "agreed")])


def test_a_list_replaced_in_mid_study_keeps_work_and_offers_its_new_concepts(access, study, rate, ann, api, tmp_path):
    rate(ann, None, "I26")
    use_terms(access, tmp_path, TERMS + "clot,I82,Thrombosis\n")
    assert (unlabelled(study).tasks, unlabelled(study).fixed) == ({}, {"Thrombosis": 1})
    use_terms(access, tmp_path, TERMS.replace("I26", "59282003"))
    assert gold() == ("gold", [(34, "I26", "single")])
    assert list(unlabelled(study).tasks) == [LISTED_CONCEPT]
    reopen_unlabelled(access, no_progress)
    assert api(ann).get("/api/studies/trial/next/").json()[0]["mentions"][1]["code"] == "59282003"
    rate(ann, None, "59282003")
    assert gold() == ("gold", [(34, "59282003", "single")])
    assert not unlabelled(study)


def test_a_concept_added_in_mid_study_was_not_looked_for_in_finished_notes(access, study, ann, api, tmp_path):
    use_terms(access, tmp_path)
    load(access, note("a", "A clot is seen."))
    url = f"/api/tasks/{give_task(item_of(study, 'a'), ann).pk}/"
    api(ann).put(url, {"version": 0, "mentions": [], "done": True})
    use_terms(access, tmp_path, TERMS + "clot,I82,Thrombosis\n")
    assert list(unlabelled(study).tasks) == [NEW_CONCEPTS]
    reopen_unlabelled(access, no_progress)
    assert api(ann).post(f"{url}prelabel/", {"start": 2, "end": 6}).json()["concept"] == "Thrombosis"
    mention = {"start": 2, "end": 6, "status": "present", "temporality": "recent", "experiencer": "patient"}
    api(ann).put(url, {"version": 2, "mentions": [mention], "done": True})
    assert (gold(), bool(unlabelled(study))) == (("gold", [(2, "I82", "single")]), False)
