import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.adjudication.models import Outcome
from annotator.studies.designing import change_design
from annotator.workbench import comparing
from annotator.workbench.editing import add_entry
from assertion.rules import RuleSet
from tests.annotator.reports.figures import report_json
from tests.helpers import give_task, load, note, run_jobs
from tests.workbench_gold import load_gold, site_notes

API, PAGES = "/api/studies/trial/workbench/", "/studies/trial/workbench/"
NEGEX = RuleSet.builtin("negex").source
WITHOUT_VERSUS = NEGEX.replace("\nversus\n", "\n")
VERSUS = ["Atelectasis versus [pneumonia|ambiguous].", "No [fever|absent].", "Denies [cough|absent]."]


def tried(client, source, route="trial/", **more):
    response = client.post(API + route, {"base": "negex", "source": source, **more})
    assert response.status_code == 200, response.json()
    return response.json()


def texts(client, source, name):
    return [each["text"] for each in tried(client, source, "trial/mentions/", mentions=name)["results"]]


def test_an_edit_shows_scores_before_and_after_and_what_it_fixed_and_broke(access, client):
    load_gold(access, *VERSUS)
    source = WITHOUT_VERSUS.replace("\ndenies\n", "\n")
    summary = tried(client, source)
    absent = next(row for row in summary["scores"] if row["label"] == "absent")
    assert [absent["ppv"][side]["value"] for side in ("before", "after")] == [pytest.approx(2 / 3), 1]
    assert absent["sensitivity"]["change"] == -0.5
    assert {row["attribute"] for row in summary["scores"]} == {"status"}
    # The doubted pneumonia goes from one wrong label to another.
    assert summary["counts"] == {"fixed": 0, "broken": 1, "wrong": 2, "found": 0, "lost": 0}
    assert texts(client, source, "broken") == ["Denies cough."]
    assert texts(client, add_entry(source, "cue", "versus", "ambiguous").source, "fixed") == [
        "Atelectasis versus pneumonia."
    ]


def test_the_scores_are_the_reports_even_with_the_rule_for_repeated_terms(access, client):
    change_design(access, merge_repeated_terms=True)
    load_gold(access, "[Fever|present] at first, but no [fever|absent] now.", *VERSUS)
    reported = report_json(access, part="development")["evaluation"]["negex"]["status"]
    rows = tried(client, NEGEX)["scores"]
    assert {row["label"]: row["ppv"]["after"] for row in rows} == {
        row["label"]: reported[row["label"]]["ppv"] for row in rows
    }
    assert reported["absent"]["fp"] == 3


def test_a_listed_mention_shows_the_labels_that_were_scored(access, client):
    load_gold(access, "Scar versus [collapse of the right middle lobe] with [effusion].")
    fixed = tried(client, WITHOUT_VERSUS, "trial/mentions/", mentions="fixed")["results"]
    assert [(each["before"]["status"], each["after"]["status"]) for each in fixed] == [("absent", "present")] * 2


def test_a_first_cue_for_an_attribute_is_credited_only_with_the_mentions_that_it_reaches(access, client):
    load_gold(access, "Once had [gout|historical].", "Has [fever].")
    assert texts(client, add_entry(NEGEX, "cue", "once had", "historical").source, "fixed") == ["Once had gout."]


def test_vocabulary_edits_show_in_concept_finding(access, client):
    load_gold(access, "Has [wobbles] and [fever].")
    added = add_entry(NEGEX, "term", "wobbles").source
    assert tried(client, added)["concepts"]["sensitivity"]["change"] == 0.5
    both = add_entry(added, "unwanted", "fever").source
    found, lost = (tried(client, both, "trial/mentions/", mentions=name)["results"] for name in ("found", "lost"))
    assert [[each["gold"]["start"] for each in listed] for listed in (found, lost)] == [[4], [16]]


def test_neither_the_test_part_nor_an_unfinished_task_is_seen(access, client, lead):
    _, hidden = load_gold(access, "Zilch [fever|absent].", "Zilch [rash|absent].")
    load_gold(access, "Zilch [gout|absent].", part="test")
    assert texts(client, NEGEX, "wrong") == ["Zilch fever.", "Zilch rash."]
    give_task(hidden, lead)
    assert Outcome.objects.get(item=hidden).state == "gold"
    assert texts(client, NEGEX, "wrong") == ["Zilch fever."]
    assert tried(client, NEGEX)["mentions"] == 1


def test_new_gold_is_scored_at_once(access, client):
    load_gold(access, "No [fever|absent].")
    assert tried(client, NEGEX)["mentions"] == 1
    load_gold(access, "No [rash|absent].", prefix="later")
    assert tried(client, NEGEX)["mentions"] == 2


def test_only_the_sentences_shown_are_recorded_as_seen(access, page, lead):
    shown, _ = load_gold(access, "Denies [cough|absent] <b>.", "Zilch [rash|absent].")
    page.post(PAGES + "trial/", {"base": "negex", "source": NEGEX})
    assert not lead.exposures.exists()
    html = page.post(PAGES + "trial/", {"base": "negex", "source": NEGEX.replace("\ndenies\n", "\n")}).text
    assert "&lt;b" in html
    assert "Zilch" not in html
    assert set(lead.exposures.values_list("item", "kind")) == {(shown.pk, "answers"), (shown.pk, "runs")}
    assert (
        access.study.events.get(action="viewed sentences in the workbench").detail
        == f"item {shown.pk} of {shown.document}"
    )


def test_a_large_development_part_is_sampled_and_says_so(access, client, monkeypatch):
    monkeypatch.setattr(comparing, "SAMPLE", 10)
    load_gold(access, *site_notes(4))
    summary = tried(client, NEGEX)
    assert (summary["mentions"], summary["sampled"]) == (10, True)


def test_with_no_gold_the_page_says_so(access, page):
    load(access, note("n", "No fever."))
    assert "No gold to try rules on" in page.post(PAGES + "trial/", {"base": "negex", "source": NEGEX}).text


@pytest.mark.parametrize("pattern", ["(a+)+$", "(no", "{digit}" * 9])
def test_a_bad_or_runaway_pattern_gets_a_message_with_its_line(client, page, pattern):
    fields, line = {"base": "negex", "source": NEGEX + pattern}, NEGEX.count("\n") + 1
    assert client.post(API + "trial/", fields).json()["detail"].startswith(f"line {line}: ")
    assert f'data-line="{line}"' in page.post(PAGES + "trial/", fields).text


def test_a_proposed_cue_gains_what_it_promised(access, client):
    load_gold(access, *site_notes(4))
    job = client.post(API + "proposals/", {"source": NEGEX}).json()["id"]
    run_jobs()
    best = client.get(f"/api/jobs/{job}/").json()["result"]["proposals"][0]
    assert (best["value"], best["gain"]) == ("absent", 4)
    added = client.post(API + "entry/", {"source": NEGEX, "kind": "cue", **best}).json()
    assert tried(client, added["source"])["counts"]["fixed"] == 4


def test_queries_do_not_grow_with_the_gold(access, page):
    counts, fields = [], {"base": "negex", "source": NEGEX, "mentions": "wrong"}
    page.get(PAGES)
    for added, listed in (3, 3), (17, 20):
        load_gold(access, *site_notes(added), prefix=f"batch{added}-")
        with CaptureQueriesContext(connection) as queries:
            assert page.post(PAGES + "trial/", fields).text.count('class="example"') == listed
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_gold_that_is_withheld_is_not_called_missing(access, client, page, lead):
    for item in load_gold(access, *site_notes(8)):
        give_task(item, lead)
    withheld = "The gold of 8 items is withheld from you"
    assert withheld in page.post(PAGES + "trial/", {"base": "negex", "source": NEGEX}).text
    assert [withheld in client.post(API + route, {}).json()["detail"] for route in ("training/", "experiments/")] == [
        True
    ] * 2
