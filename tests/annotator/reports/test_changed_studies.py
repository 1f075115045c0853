"""Scores by concept where the design limits the gold, or the study changes after it has begun."""

import json
from dataclasses import replace

import pytest

from annotator.adjudication.cases import case_basis
from annotator.adjudication.deciding import decide
from annotator.adjudication.freezing import freeze
from annotator.adjudication.label_use import reopen_unlabelled, unlabelled
from annotator.assignment.estimating import strata_of
from annotator.assignment.sampling import clear_sample, draw_sample
from annotator.assignment.stratifying import SamplePlan
from annotator.common.progress import no_progress
from annotator.corpus.concept_list import MOST_LISTED
from annotator.rating.saving import save_task
from annotator.studies.access import Access
from annotator.studies.designing import change_design
from assertion import Mention
from tests.annotator.reports.figures import exhibits, report_json
from tests.annotator.reports.test_levels import TERMS, counts, with_terms
from tests.annotator.reports.test_scores import command
from tests.helpers import give_task, item_of, load, note

STROKE = f"{TERMS}stroke,I63,Stroke\n"
PRESENT = {"status": "present", "temporality": "recent", "experiencer": "patient"}


def finish(access, rater, item, *spans):
    """Labels these spans, or else the item's fixed mentions, as present."""
    access.study.refresh_from_db()
    access.study.memberships.get_or_create(user=rater, role="rater")
    task = item.tasks.filter(rater=rater).first() or give_task(item, rater)
    mentions = [Mention.labelled(*span, PRESENT) for span in spans or [each.span for each in item.spans or ()]]
    save_task(Access(access.study, rater, "rater"), task.pk, version=task.version, mentions=mentions, done=True)


def table(tmp_path, code, level="note", layer="gold"):
    """The exported results for one concept, by note or patient."""
    command("export", "trial", "--layer", layer, "--level", level, "--output", str(path := tmp_path / "table.jsonl"))
    rows = map(json.loads, path.read_text().splitlines())
    return {row["patient" if level == "patient" else "id"]: row["result"] for row in rows if row["code"] == code}


@pytest.fixture
def fixed(access, tmp_path):
    """Three drawn notes: one with a term of the list, one with a term that it lacks, and one with both."""
    change_design(with_terms(access, tmp_path), mentions="fixed")
    texts = {"clot": "An embolism.", "blank": "A stroke.", "both": "Gout and a stroke."}
    load(access, *(note(name, text, patient=name) for name, text in texts.items()))
    draw_sample(access, no_progress, [3], {"unit": "note"})
    return access


def test_mentions_that_were_fixed_before_a_concept_was_listed_are_no_gold_for_it(fixed, ann, tmp_path):
    with_terms(fixed, tmp_path, STROKE)
    load(fixed, note("later", "Another stroke.", patient="later"))
    with_terms(fixed, tmp_path, f"{STROKE}asthma,J45,Asthma\n")
    for name in "clot", "both", "later":
        finish(fixed, ann, item_of(fixed.study, name))
    load(fixed, replace(note("blank", "A stroke."), mentions=[]), run="rival")
    assert "Asthma, Stroke in 3 items" in str(unlabelled(fixed.study))
    assert not unlabelled(fixed.study).tasks  # reopening would show the same mentions
    freeze(fixed, "v1")
    for release in "", "v1":
        assert counts(fixed, "note", "pertinent", release=release) == (1, 0, 0, 3)
        assert counts(fixed, "patient", "rival", "I63", release=release) == (0, 0, 1, 0)
    expected = {"clot": "not asked", "both": "not asked", "later": "positive"}
    assert table(tmp_path, "I63") == table(tmp_path, "I63", "patient", "rater:ann") == expected
    change_design(with_terms(fixed, tmp_path), not_positive={"status": ["present"]})
    assert table(tmp_path, "I63", layer="gold:v1") == expected


def test_dropping_a_sample_finds_its_mentions_again(fixed, tmp_path):
    with_terms(fixed, tmp_path, STROKE)
    clear_sample(fixed)
    assert [each.code for each in item_of(fixed.study, "blank").spans] == ["I63"]
    assert not unlabelled(fixed.study)


def test_fixed_mentions_give_a_ppv_and_no_figure_that_needs_the_negatives_checked(fixed, ann, lead, signed_in):
    assert "can't measure sensitivity" in command("sample", "trial", "--size", "3", "--dry-run")
    assert "measure sensitivity" in signed_in(lead).get("/studies/trial/assign/").text
    for name in "clot", "both":
        finish(fixed, ann, item_of(fixed.study, name))
    for level in "mention", "note", "patient":
        report = report_json(fixed, level=level, concept="I26")
        scores = report["evaluation"]["pertinent"]["I26"]
        assert scores["ppv"]["value"] == 1
        withheld = [scores[name] for name in ("sensitivity", "specificity", "npv", "f1")]
        for each in *withheld, *report.get("prevalence", {}).values():
            assert (each["value"], "fixed" in each["reason"]) == (None, True)
    assert "of sensitivity, as the mentions were fixed" in exhibits(fixed, "summary", level="note")["headline"].meaning
    assert "could not be measured" in exhibits(fixed, "methods", level="note")["methods"].meaning
    assert "the mentions were fixed" in exhibits(fixed, "comparison", level="note")["verdict-concept"].meaning
    given = report_json(fixed, level="note", scoring="gold-spans")["evaluation"]["pertinent"]["I26"]
    assert given["sensitivity"]["value"] == 1


def test_a_run_that_is_scored_on_fixed_mentions_is_said_to_be(fixed, ann):
    finish(fixed, ann, item_of(fixed.study, "clot"))
    load(fixed, note("clot", "An [embolism]."), run="rival")
    assert report_json(fixed)["items_with_fixed_mentions"] == 1
    assert "among the fixed mentions" in exhibits(fixed, "summary")["headline"].meaning


def test_imported_labels_count_for_a_concept_that_is_listed_after_them(access, tmp_path):
    notes = note("known", "An [embolism]."), note("new", "A [saddle clot]."), note("neither", "A [twinge].")
    load(access, *notes[:2], gold=True)
    load(access, notes[2], rater="ann")
    load(access, *notes, run="rival")
    with_terms(access, tmp_path, "term,code,concept\nembolism,C1,Embolism\nsaddle clot,C1,Embolism\n")
    assert counts(access, "note", code="C1") == (2, 0, 0, 1)
    assert "1 mention of rival had no code" in " ".join(exhibits(access, "summary", level="note")["concepts"].notes)
    expected = {"known": "positive", "new": "positive", "neither": "unmentioned"}
    assert table(tmp_path, "C1") == table(tmp_path, "C1", layer="run:rival") == expected
    assert list(strata_of(access, SamplePlan("note", "concept", "C1", "rival")).values()) == [2, 0, 1]
    with_terms(access, tmp_path, "term,code,concept\ntwinge,C2,Twinge\n")
    assert counts(access, "note", code="C2") == (1, 0, 0, 2)


def test_ratings_take_the_codes_of_a_long_vocabulary(access, study, ann, tmp_path):
    load(access, note("a", "An embolism."))
    finish(access, ann, item_of(study, "a"), (3, 11))
    terms = "".join(f"term{n},C{n},Concept {n}\n" for n in range(MOST_LISTED))
    with_terms(access, tmp_path, TERMS.replace("I26", "CUI") + terms)
    assert counts(access, "note", "pertinent", "CUI") == (1, 0, 0, 0)


def test_spans_that_came_with_the_notes_take_the_concepts_of_their_words(access, tmp_path):
    change_design(with_terms(access, tmp_path), mentions="open")
    load(access, note("a", "An [embolism|]."), note("b", "No [PE|]."), note("c", "A [twinge|]."))
    assert list(strata_of(access, SamplePlan("note", "concept", "I26", "pertinent")).values()) == [1, 1, 1]
    assert table(tmp_path, "I26", layer="run:pertinent") == {"a": "positive", "b": "mentioned", "c": "unmentioned"}


def test_a_concept_has_gold_only_where_it_was_on_the_raters_list(access, study, ann, tmp_path):
    load(with_terms(access, tmp_path, STROKE), note("a", "A stroke."), note("b", "A second stroke."))
    finish(access, ann, item_of(study, "a"), (2, 8))
    finish(with_terms(access, tmp_path), ann, item_of(study, "b"))
    run = [note("a", "A [stroke]."), note("b", "A [second] [stroke].")]
    for mention, code in zip([m for each in run for m in each.mentions], ["I63", "never", "I63"], strict=True):
        mention.code = code
    load(access, *run, run="rival")
    assert counts(access, "note", code="I63") == (1, 0, 0, 0)
    never = report_json(access, level="note")["evaluation"]["rival"]["never"]
    assert (never["fp"], "not asked" in never["ppv"]["reason"]) == (0, True)
    assert counts(with_terms(access, tmp_path, STROKE), "note", code="I63") == (1, 0, 0, 0)
    assert unlabelled(study).keys == {item_of(study, "b").tasks.get().pk}


@pytest.mark.parametrize("first", [None, TERMS.replace("I26", "old")])
def test_reopening_brings_back_the_negative_notes_too(access, study, ann, tmp_path, first):
    load(with_terms(access, tmp_path, first) if first else access, note("a", "An embolism."), note("b", "Well."))
    work = [(item_of(study, "a"), (3, 11)), (item_of(study, "b"),)]
    for each in work:
        finish(access, ann, *each)
    reopen_unlabelled(with_terms(access, tmp_path), no_progress)
    assert study.tasks.filter(state="open").count() == 2


def test_a_partly_rated_note_is_in_no_table(access, ann, tmp_path):
    change_design(with_terms(access, tmp_path), unit="sentence")
    load(access, note("part", "Feels well. An embolism."), note("whole", "Feels fine. Junk."))
    for name in "part", "whole":
        finish(access, ann, item_of(access.study, name))
    leave_out(access, ann, access.study.items.latest("pk"))
    assert table(tmp_path, "I26") == {"whole": "unmentioned"}
    assert counts(access, "note", "pertinent") == (0, 0, 0, 1)


def leave_out(access, rater, item):
    finish(access, rater, item)
    decide(
        access,
        item.pk,
        number=0,
        basis=case_basis(access.study, item.tasks.all()),
        reason="Not a clinical note",
        exclude=True,
    )


@pytest.fixture
def stratified(access, study, ann, tmp_path):
    """Both of 2 positive notes are drawn, and 4 of 8 others. The run and the gold agree."""
    notes = [note(f"n{n}", f"[Embolism], day {n}." if n < 2 else f"Day {n}.", patient=n) for n in range(10)]
    load(with_terms(access, tmp_path), *(replace(each, mentions=each.mentions or []) for each in notes), run="rival")
    draw_sample(access, no_progress, [2, 0, 4], {"by": "concept", "concept": "I26", "run": "rival"})
    for item in study.items.exclude(stratum=None):
        finish(access, ann, item, *[(0, 8)] * item.text.startswith("Embolism"))
    return access


def test_an_excluded_note_stands_for_others_like_it_and_a_skipped_one_for_none(stratified, study, ann):
    def prevalence():
        return report_json(stratified, level="note")["prevalence"]["I26"]["value"]

    assert prevalence() == pytest.approx(2 / 10)
    excluded, skipped = study.items.filter(stratum__name="No mention")[:2]
    leave_out(stratified, ann, excluded)
    assert prevalence() == pytest.approx(2 / (2 + 3 * 8 / 4))
    task = skipped.tasks.get()
    save_task(Access(study, ann, "rater"), task.pk, version=task.version, mentions=[], done=False, skip="Unsure")
    assert prevalence() == pytest.approx(2 / (2 + 2 * 8 / 3))


def test_strata_are_not_taken_for_the_results_of_a_run_that_has_changed(stratified, study):
    def ppv():
        return report_json(stratified, level="note")["evaluation"]["rival"]["I26"]["ppv"]

    before, undrawn = ppv(), study.items.filter(stratum=None).first().document
    load(stratified, note(undrawn.name, undrawn.text.replace("Day", "[Day]")), run="rival")
    assert (ppv()["value"], ppv()["low"] < before["low"]) == (before["value"], True)
    assert "have changed since" in exhibits(stratified, "methods")["methods"].meaning


def test_a_stratified_sample_gives_no_unweighted_prevalence_for_a_new_concept(stratified, study, ann, tmp_path):
    finish(with_terms(stratified, tmp_path, STROKE), ann, item_of(study, "n0"), (0, 8))
    report = report_json(stratified, level="note")
    assert (report["prevalence"]["I63"]["value"], report["not_weighted"]) == (None, ["I63"])


def test_imported_gold_counts_a_note_that_has_no_fixed_mention(access, tmp_path):
    change_design(with_terms(access, tmp_path), mentions="fixed", unit="sentence")
    load(access, note("a", "Seen. An [embolism]."), replace(note("b", "Seen. Well."), mentions=[]), gold=True)
    assert report_json(access, level="note")["prevalence"]["I26"]["value"] == 1 / 2
    assert not unlabelled(with_terms(access, tmp_path, STROKE).study)


def test_drawn_notes_with_nothing_to_rate_give_no_specificity_before_the_others_are_rated(fixed, ann):
    def scores(level):
        return report_json(fixed, level=level, scoring="gold-spans")["evaluation"]["pertinent"]["I26"]

    finish(fixed, ann, item_of(fixed.study, "clot"))
    for early in map(scores, ["note", "patient"]):
        assert (early["sensitivity"]["value"], early["specificity"]["value"], early["npv"]["value"]) == (1, None, None)
    finish(fixed, ann, item_of(fixed.study, "both"))
    assert (scores("note")["tn"], scores("note")["specificity"]["value"]) == (2, 1)


def test_a_half_rated_sample_has_no_weights_if_some_notes_had_nothing_to_rate(access, ann, tmp_path):
    change_design(with_terms(access, tmp_path), mentions="fixed")
    texts = {"a1": "Gout.", "a2": "More gout.", "a3": "Well.", "b1": "Gout again."}
    load(access, *(note(name, text, ward=name[0]) for name, text in texts.items()))
    draw_sample(access, no_progress, [3, 1], {"unit": "note", "by": "field", "field": "ward"})
    for name in "b1", "a1", "a2":
        assert "evaluation_unweighted" not in report_json(access)
        finish(access, ann, item_of(access.study, name))
    assert "evaluation_unweighted" in report_json(access)
