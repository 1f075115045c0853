"""A release's report never changes, and the methods' counts add up."""

import re

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Value
from django.db.models.functions import Replace

from annotator.adjudication.cases import open_case
from annotator.adjudication.deciding import decide
from annotator.adjudication.freezing import freeze
from annotator.adjudication.models import ReleaseView
from annotator.corpus.models import Stratum
from annotator.corpus.runs import set_preannotator
from annotator.exchange.archive.evidence import has_sound_evidence
from annotator.reports.tabs import TABS
from annotator.studies.deleting import delete_document
from annotator.studies.designing import change_design
from annotator.workbench.versioning import save_rules, upload
from assertion import Labeler
from assertion.rules import RuleSet
from tests.annotator.reports.figures import exhibits, report_json
from tests.helpers import give_task, item_of, load, note, run_jobs

ROOT = "/studies/trial/reports/"
NEGEX = RuleSet.builtin("negex").source


def said(name, status):
    return note(name, f"Note {name}: no [rash|{status}].", ward="East")


@pytest.fixture
def mixed(access, study, ann, ben):
    """An item for each way of becoming gold, or of being left out."""
    names = ["single", "overruled", "agreed", "settled", "disputed", "waiting", "wrong", "odd"]
    load(access, *(said(name, "absent") for name in names), rater=ann)
    load(access, said("agreed", "absent"), said("settled", "present"), said("disputed", "present"), rater=ben)
    load(access, said("imported", "absent"), gold=True)
    load(access, said("agreed", "present"), run="rival")
    give_task(item_of(study, "waiting"), ben)
    reasons = {"overruled": "Misread", "settled": "", "wrong": "Wrong patient", "odd": "Says Quimby"}
    for name, reason in reasons.items():
        key, exclude = item_of(study, name).pk, name in ("wrong", "odd")
        case, mentions = open_case(access, key, named=False), [] if exclude else said(name, "ambiguous").mentions
        decide(access, key, number=0, basis=case["basis"], mentions=mentions, reason=reason, exclude=exclude)
    study.items.filter(document__name="agreed").update(pilot=True)
    study.documents.update(split="development")
    study.documents.filter(name__in=["single", "disputed"]).update(split="test")


def methods(access, **options):
    return exhibits(access, "methods", **options)["methods"].meaning


def whole_report(client):
    cache.clear()
    ReleaseView.objects.all().delete()  # so that it is all worked out from the release's evidence
    addresses = [f"/api{ROOT}{name}/?release=v1&part={part}" for name in TABS for part in ("all", "test")]
    addresses += ["/api/studies/trial/report/?release=v1", f"/api{ROOT}mentions/?release=v1&cell=wrong"]
    addresses += [f"/api{ROOT}mentions/?release=v1&of=ratings", f"/api{ROOT}breakdowns/?release=v1&by=meta.ward"]
    answers = [client.get(address) for address in addresses]
    assert {answer.status_code for answer in answers} == {200}
    return [answer.json() for answer in answers]


def change_everything(access, monkeypatch):
    study = access.study
    load(access, said("disputed", "absent"), said("single", "present"), said("later", "absent"), rater="cat")
    load(access, said("agreed", "absent"), run="rival")
    save_rules(access, "site", NEGEX, "negex")
    set_preannotator(access, "negex", None)
    change_design(access, gold_policy="majority", attributes=["status"], merge_repeated_terms=True)
    run_jobs()
    Stratum.objects.create(study=study, name="All items", population=40, size=9)
    study.items.update(pilot=False)
    study.documents.update(split="test", group="patient:1")
    # An upgrade, after which neither the engines nor the sections are what they were.
    monkeypatch.setattr("annotator.adjudication.evidence.__version__", "99")
    monkeypatch.setattr(Labeler, "label_many", None)
    monkeypatch.setattr("annotator.adjudication.gathering.sections", None)


def test_a_releases_whole_report_never_changes(mixed, access, lead, api, monkeypatch):
    freeze(access, "v1")
    before, live = whole_report(api(lead)), report_json(access)
    assert report_json(access, release="v1")["agreement"] == live["agreement"]
    assert report_json(access, release="v1")["evaluation"].items() >= live["evaluation"].items()
    change_everything(access, monkeypatch)
    assert whole_report(api(lead)) == before


def test_a_release_of_0_1_says_what_it_did_not_record_and_then_changes_no_more(mixed, access, lead, api, monkeypatch):
    release = freeze(access, "v1")
    scores = report_json(access, release="v1")["evaluation"]["negex"]
    release.documents.all().delete()
    access.study.releases.update(record=None, evidence_digest="")
    load(access, said("single", "present"), rater="dan")
    before = whole_report(api(lead))
    assert report_json(access, release="v1")["evaluation"]["negex"] == scores
    assert all("recorded only its gold" in tab["caveats"][0] for tab in before[: 2 * len(TABS)])
    assert "adjudicator" not in methods(access, release="v1")
    change_everything(access, monkeypatch)
    assert (whole_report(api(lead)), access.study.releases.get().digest) == (before, release.digest)


@pytest.mark.parametrize("name", ["agreed", "disputed"])
def test_a_release_that_lost_a_note_gives_no_report(mixed, access, study, lead, api, name):
    freeze(access, "v1")
    delete_document(access, study.documents.get(name=name), name)
    answer = api(lead).get("/api/studies/trial/report/?release=v1")
    assert (answer.status_code, "is withdrawn" in answer.json()["detail"]) == (400, True)
    assert "release" not in api(lead).get(f"/api{ROOT}summary/").json()["choices"]


@pytest.mark.parametrize(("old", "new"), [('"absent"', '"purple"'), ('"tasks"', '"jobs"'), ('"gold"', '"stale"')])
def test_altered_evidence_is_found_unsound(mixed, access, old, new):
    release = freeze(access, "v1")
    assert has_sound_evidence(release)
    release.documents.update(evidence=Replace("evidence", Value(old), Value(new)))
    assert not has_sound_evidence(release)


def test_the_agreement_tab_hands_on_what_was_chosen(mixed, access, lead, signed_in):
    freeze(access, "v1")
    page = signed_in(lead).get(f"{ROOT}agreement/?release=v1&part=test").text
    assert ('<option value="v1" selected>' in page, 'type="hidden" name="part" value="test"' in page) == (True, True)


def test_the_methods_count_every_item_once(mixed, access):
    text = methods(access)
    for words in [
        "2 raters finished 8 items, 3 of them rated by two or more.",
        "held 5 mentions in 5 items, 1 of them from the pilot.",
        "Of these items, 1 took the labels of a single rater, 1 had raters who all agreed, 1 had a disagreement "
        "settled by an adjudicator, 1 had undisputed labels overruled by an adjudicator and 1 had "
        "imported gold.",
        "We left out 4 items: 1 waiting for a rater, 1 with a disagreement that was not settled and 2 excluded by",
        "were wrong patient (1) and another reason (1).",
    ]:
        assert words in text
    assert "Quimby" not in text
    assert re.search(
        r"(?s)test part, which held 2 documents.\s+In all, 2 raters finished 2 items, 1 of them"
        ".* in 1 item. .*left out 1 item:",
        methods(access, part="test"),
    )


def test_the_methods_claim_no_origin_for_an_upload(mixed, access):
    save_rules(access, "ours", NEGEX, "negex")
    upload(access, "", "rules", SimpleUploadedFile("theirs.txt", NEGEX.encode()))
    save_rules(access, "copy", NEGEX, "theirs v1")
    text = methods(access)
    assert "We made ours v1 from the development part" in text
    assert "We scored copy v1 and theirs v1 on the test part, but could not confirm" in text
