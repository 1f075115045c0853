from dataclasses import replace

import pytest

from annotator.adjudication.evidence import StudyRecord
from annotator.coaching import checking, listing
from annotator.coaching.counting import coaching_counts
from annotator.reports.tabs.coaching import coaching
from annotator.studies.designing import change_design
from assertion.schema import Question
from tests.annotator.adjudication.support import rate
from tests.annotator.coaching.support import API, rule
from tests.helpers import give_task, item_of, load, note, run_jobs


@pytest.fixture
def check(access, lead, api):
    """`check(id=text, ...)` loads that gold, if any, and gives each group's kind and documents."""

    def run(options=None, **texts):
        if texts:
            load(access, *(note(*each) for each in texts.items()), gold=True)
            access.study.documents.update(split="development")
        assert api(lead).post(API + "check/", options or {}, format="json").status_code == 202
        run_jobs()
        groups = api(lead).get(API + "check/findings/").json()["results"]
        return [(group["kind"], [(each["document"], each["copies"]) for each in group["findings"]]) for group in groups]

    return run


@pytest.fixture
def _no_disputes(monkeypatch):
    monkeypatch.setattr(checking, "CONFIDENT", 2)


@pytest.mark.usefixtures("_no_disputes")
def test_identical_sentences_with_different_gold_are_listed_the_odd_one_first(check):
    assert check(
        a="She is well. No [fever|absent] today.",
        b="NO  [FEVER|absent] today.",
        c="He is ill. No [fever] today.",
        d="FAMILY HISTORY:\n[Asthma|other historical].",
        e="PAST MEDICAL HISTORY:\n[Asthma|historical].",
    ) == [("repeated", [("c", 1), ("a", 2)])]


@pytest.mark.usefixtures("_no_disputes")
def test_identical_items_with_different_answers_are_listed(access, study, check):
    study.schema = replace(study.schema, questions=(Question("ill", "Ill?", ("yes", "no")),))
    study.save()
    said = {"a": ("Has [gout].", "yes"), "b": ("Has [gout]. ", "no")}
    load(access, *(replace(note(name, text), answers={"ill": ill}) for name, (text, ill) in said.items()), gold=True)
    assert check({"test_part": True}) == [("repeated", [("b", 1), ("a", 1)])]


def test_a_chart_review_is_checked_on_its_answers_alone(access, study, check):
    change_design(
        access, schema=replace(study.schema, questions=(Question("ill", "Ill?", ("yes", "no")),)), attributes=[]
    )
    texts = {"a": "Well. Has [gout].", "b": "Ill. [Has gout]."}
    load(access, *(replace(note(*each), answers={"ill": "yes"}) for each in texts.items()), gold=True)
    assert check({"test_part": True}) == []
    [said] = coaching(StudyRecord.of(study))
    assert "for identical passages with different gold. That listed 0" in said


@pytest.mark.usefixtures("_no_disputes")
def test_when_the_commonest_gold_is_corrected_its_other_copies_are_listed(access, lead, check, api, monkeypatch):
    monkeypatch.setattr(listing, "MOST_OPEN", 2)
    wrong = {name: f"Day {name}. No [fever]." for name in "1234"}
    assert check(right="No [fever|absent].", **wrong) == [("repeated", [("right", 1), ("1", 4)])]
    rule(access, "1", "Day 1. No [fever|absent].", "Denied")
    [group] = api(lead).get(API + "check/findings/").json()["results"]
    assert ([each["document"] for each in group["findings"]], group["more"]) == (["right", "1", "2"], 2)


def test_a_dispute_is_recorded_with_its_correction(access, study, lead, check, api, signed_in):
    found = check(a="She denies [chest pain].", b="He denies [fever].", c="She denies [nausea|absent].")
    assert sorted(found) == [("disputed", [("a", 1)]), ("disputed", [("b", 1)])]
    assert f"/adjudicate/{item_of(study, 'a').pk}/?at=11" in signed_in(lead).get("/studies/trial/coaching/check/").text
    rule(access, "a", "She denies [chest pain|absent].", "Denied")
    rule(access, "b", "He denies [fever].")
    groups = api(lead).get(API + "check/findings/").json()["results"]
    assert {g["findings"][0]["document"]: g["findings"][0]["sequel"] for g in groups} == {"a": "corrected", "b": "kept"}
    assert check() == [("disputed", [("b", 1)])]
    assert api(lead).get(API + "check/findings/").json()["results"][0]["findings"][0]["sequel"] == "kept"
    assert coaching_counts(study) == {"checks": 2, "findings": 2, "corrections": 1, "disputed_corrections": 1}


def test_unaided_items_and_the_test_part_are_checked_only_on_request(access, study, lead, check, api):
    load(access, *(note(name, f"{name} denies [fever].") for name in ("She", "He")), gold=True)
    study.documents.update(split="development")
    study.documents.filter(name="He").update(split="test")
    study.items.filter(document__name="She").update(unaided=True)
    assert "no gold to check yet outside" in api(lead).post(API + "check/", {}, format="json").json()["detail"]
    assert check({"unaided": True}) == [("disputed", [("She", 1)])]
    assert check({"test_part": True}) == [("disputed", [("He", 1)])]


@pytest.mark.usefixtures("_no_disputes")
def test_a_twin_does_not_give_away_an_item_that_the_reader_has_yet_to_rate(study, lead, check):
    assert check(a="Well. No [fever|absent].", b="Ill. No [fever].", c="Calm. No [fever|absent].")
    give_task(item_of(study, "c"), lead)
    assert check() == []


def test_gold_that_its_rater_corrects_after_the_check_is_counted(access, study, ann, check):
    load(access, note("a", "She denies [chest pain]."), note("b", "He denies [fever]."), rater="ann")
    study.documents.update(split="development")
    study.items.update(unaided=False)
    assert len(check()) == 2
    rate(study, ann, "a", "She denies [chest pain|absent].")
    assert coaching_counts(study) == {"checks": 1, "findings": 2, "corrections": 1, "disputed_corrections": 1}
