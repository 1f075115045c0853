import pytest

from annotator.assignment import starting
from annotator.assignment.assigning import assign
from annotator.common.errors import Conflict
from annotator.corpus.storing import split_of
from annotator.studies.creating import create_study
from annotator.studies.designing import change_design, why_locked
from annotator.studies.guidelines import current_guidelines, guidelines_html, save_guidelines
from assertion import InputError
from tests.annotator.assignment.support import fill, finish, queue
from tests.helpers import load, note, run_jobs


def test_a_preset_after_upload_cuts_the_notes_again(access, study):
    load(access, note("a", "No [edema]. Seen today. Has a [cough]."))
    change_design(access, preset="negex-2001")
    items = [(item.text, item.ratable) for item in study.items.order_by("start")]
    assert items == [("No edema.", True), ("Seen today.", False), ("Has a cough.", True)]
    study.refresh_from_db()
    assert (study.attributes, study.unaided_share, study.scheme, study.reshaping) == (["status"], 1, "chain", False)


def test_a_new_grouping_or_seed_splits_the_notes_again(access, study):
    load(access, *(note(f"n{n}", f"No [edema] on day {n}.", ward=n % 5) for n in range(30)))
    with pytest.raises(InputError, match=r"No note has a field 'wing'.*: ward"):
        change_design(access, group_by="wing")
    change_design(access, group_by="ward", seed=7)
    groups = [f"ward:{n}" for n in range(5)]
    assert set(study.documents.values_list("group", "split")) == {(each, split_of(study, each)) for each in groups}


def test_a_large_study_is_cut_by_a_job_and_is_not_assigned_meanwhile(access, study, ann, monkeypatch):
    monkeypatch.setattr("annotator.jobs.running.SMALL_STUDY", 0)
    load(access, note("a", "No [edema]. Has a [cough]."))
    job = change_design(access, unit="sentence")
    with pytest.raises(Conflict, match="still being applied"):
        assign(access, [ann])
    with pytest.raises(Conflict, match="A job is at work"):
        change_design(access, seed=1)

    study.jobs.filter(pk=job.pk).update(state="failed")
    change_design(access)
    run_jobs()
    assert assign(access, [ann])["items"] == 2


def test_items_and_splits_lock_and_unlock_with_a_reason(access, study, ann):
    fill(access, 4)
    assign(access, [ann])
    with pytest.raises(Conflict, match="take back the assigned work"):
        change_design(access, unit="sentence", name="Other")
    study.refresh_from_db()
    assert (study.unit, study.name) == ("document", "Trial")
    starting.take_back(access)
    assert why_locked(study) is None
    assign(access, [ann])
    finish(queue(study, ann)[:1])
    with pytest.raises(Conflict, match="have been labelled"):
        change_design(access, seed=5)


def test_a_new_gold_policy_works_the_gold_out_afresh(access, study):
    load(access, note("a", "No [edema|absent]."), rater="one")
    load(access, note("a", "No [edema|present]."), rater="two")
    assert study.outcomes.get().state == "disputed"
    change_design(access, gold_policy="ambiguous")
    assert study.outcomes.get().mentions[0].status == "ambiguous"
    assert study.events.get(action="changed design").detail == "gold_policy from adjudicated to ambiguous"


def test_a_new_unaided_share_spares_items_that_were_rated(access, study, ann):
    fill(access, 20)
    assign(access, [ann])
    done = finish(queue(study, ann).filter(item__unaided=False)[:5])
    change_design(access, unaided_share=1)
    assert set(study.tasks.filter(item__unaided=False).values_list("pk", flat=True)) == set(done)


@pytest.mark.parametrize(
    "setting", [{"attributes": []}, {"attributes": ["mood"]}, {"unaided_share": 2}, {"unit": "word"}, {"slug": "x"}]
)
def test_a_setting_that_makes_no_sense_is_refused(access, setting):
    with pytest.raises(InputError):
        change_design(access, **setting)


def test_the_standard_guidelines_cover_what_the_study_asks_and_no_more(lead, study):
    negex = current_guidelines(create_study(lead, "A", preset="negex-2001").study).text
    temporal = current_guidelines(create_study(lead, "B", preset="temporal-2012").study).text
    topics = ["Absent means absent *at this visit*", "## What to mark", "## Status", "## Temporality"]
    assert [topic in negex for topic in topics] == [True, False, True, False]
    assert [topic in temporal for topic in topics] == [False, True, False, True]
    assert guidelines_html(current_guidelines(study)).count("<table>") == 4


def test_guidelines_follow_the_design_until_someone_edits_them(access, study, ann):
    fill(access, 1)
    assign(access, [ann])
    change_design(access, attributes=["status"])
    assert ["## Temporality" in each.text for each in study.guidelines.order_by("version")] == [True, False]
    save_guidelines(access, "Ours.")
    change_design(access, attributes=["status", "temporality"])
    assert (current_guidelines(study).version, current_guidelines(study).text) == (3, "Ours.")


def test_an_edit_of_old_guidelines_does_not_overwrite_newer_ones(access, study):
    assert save_guidelines(access, "First.", based_on=1).version == 2
    assert save_guidelines(access, "First.\r\n", based_on=1).version == 2
    with pytest.raises(Conflict):
        save_guidelines(access, "Second.", based_on=1)


def test_markup_in_guidelines_stays_text(access):
    text = "<script>a</script> ![x](/y.png) [z](javascript:b)\n\n| a |\n|--:|\n| **b** |"
    html = guidelines_html(save_guidelines(access, text))
    assert "<td><strong>b</strong></td>" in html
    assert not [part for part in ("<script", "<img", 'href="javascript', "style=") if part in html]


def test_a_page_left_open_changes_only_what_was_changed_on_it(access, study, lead, signed_in):
    browser = signed_in(lead)
    form = browser.get("/studies/trial/design/").context["form"]
    page = {field.name: field.value() for field in form if field.value() is not False}
    change_design(access, gold_policy="majority", attributes=["status"])

    browser.post("/studies/trial/design/", page | {"name": "Renamed"})
    refused = browser.post("/studies/trial/design/", page | {"gold_policy": "ambiguous"})
    study.refresh_from_db()
    assert (study.name, study.gold_policy, study.attributes) == ("Renamed", "majority", ["status"])
    assert "“When raters disagree” has been changed since you opened this page" in refused.text
