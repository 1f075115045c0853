import html
import re
from urllib.parse import urlencode

import pytest

from annotator.audit.reading import events
from annotator.reports.exhibits import Count, Table
from annotator.reports.reporting import Options, Report
from annotator.reports.selecting import matches
from annotator.reports.serializers import SelectionSerializer, read
from annotator.reports.tabs import TABS
from annotator.studies.access import Access
from tests.helpers import give_task, item_of, load, note

LIST = "/studies/trial/reports/mentions/"
ERRORS = "?algorithm=negex&label=absent&cell=fp"


@pytest.fixture
def errors(access, study):
    texts = {"tuning": "Well. Gout versus [sepsis|ambiguous]. Home.", "held": "Not <b>just</b> [mumps|present]."}
    load(access, *(note(name, text) for name, text in texts.items()), gold=True)
    study.documents.filter(name="tuning").update(split="development")
    study.documents.filter(name="held").update(split="test")


def test_every_count_opens_as_many_mentions_as_it_counted(demo):
    for name, label in ("a", "absent"), ("b", "absent"), ("c", "present"):
        load(demo, note("three", f"No [rash|{label}] or [gout|absent], but joy."), rater=name)
    load(demo, note("theirs", "No [chest pain|absent], but joy."), gold=True)
    load(demo, note("theirs", "No chest [pain|present], but [joy|present]."), run="rival")
    report, checked = Report(demo, Options()), set()
    tested = report.on(part="test", attribute="temporality", algorithm="negex", by="meta.kind")
    for each in report, tested, report.on(algorithm="rival"):
        tables = [one for tab in TABS.values() for one in tab.exhibits(each) if isinstance(one, Table)]
        for count in (cell for table in tables for row in table.rows for cell in row if isinstance(cell, Count)):
            selection = read(SelectionSerializer, count.query)
            found = matches(report.on(**vars(Options.of(selection))), selection)
            listed = (
                report.evidence.test[found.mentions["item"][found.rows]].sum()
                if "part" in selection
                else len(found.rows)
            )
            assert listed == count.value, count.query
            checked.add((selection.get("of"), selection.get("cell"), selection.get("by")))
    assert len(checked) > 25


def test_a_list_shows_the_development_part_with_cue_and_scope(errors, study, lead, signed_in):
    page = signed_in(lead).get(LIST + ERRORS).content.decode()
    assert re.search(r'Gout <span class="cue">versus</span>.*class="[^"]*scope">sepsis</mark>', page)
    assert ("mumps" in page, "Home." in page, "1 in the test part" in page) == (False, False, True)
    seen = set(lead.exposures.values_list("item__document__name", "kind"))
    assert seen == {("tuning", "answers"), ("tuning", "runs")}
    assert study.events.latest("pk").action == "viewed report sentences"


def test_the_test_part_takes_a_post_and_is_logged(errors, study, lead, signed_in):
    client = signed_in(lead)
    assert "mumps" not in client.get(f"{LIST}{ERRORS}&part=test").content.decode()
    page = client.post(LIST + ERRORS).content.decode()
    assert ("mumps" in page, "<b>" in page, "sepsis" in page) == (True, False, False)
    event = study.events.latest("pk")
    assert (event.action, event.detail) == ("opened test part", f"item {item_of(study, 'held').pk} of held")
    assert list(events(Access(study), search="held", actor="lead").filter(pk=event.pk)) == [event]


def test_the_api_lists_the_same(errors, study, lead, api):
    client = api(lead)
    (found,) = client.get(f"/api{LIST}{ERRORS}").json()["results"]
    assert (found["sentence"], found["sentence_start"], found["start"]) == ("Gout versus sepsis.", 6, 18)
    assert [(each["who"], each["label"]) for each in found["verdicts"]] == [("Gold", "ambiguous"), ("negex", "absent")]
    assert found["verdicts"][1]["cue"]["start"] == 11
    assert [each["document"] for each in client.post(f"/api{LIST}test-part/{ERRORS}").json()["results"]] == ["held"]
    assert study.events.latest("pk").action == "opened test part"


def test_only_a_lead_is_led_to_the_rule(errors, lead, adjudicator, signed_in):
    rule = urlencode({"algorithm": "negex", "rule": "absent forward: versus"})
    link = f"/studies/trial/workbench/rule/?{rule}"
    pages = [html.unescape(signed_in(user).get(LIST + ERRORS).content.decode()) for user in (lead, adjudicator)]
    assert [link in page for page in pages] == [True, False]


def test_a_list_leaves_out_what_the_reader_has_yet_to_rate(errors, study, lead, signed_in):
    give_task(item_of(study, "tuning"), lead)
    assert "sepsis" not in signed_in(lead).get(LIST + ERRORS).content.decode()
    assert not lead.exposures.exists()


def test_every_built_in_algorithm_has_the_same_found_spans(errors, lead, api):
    found = [api(lead).get(f"/api{LIST}?of=spans&cell=fp&algorithm={name}").json() for name in ("negex", "pertinent")]
    assert found[0] == found[1]
    assert (len("Well. "), len("Well. Gout")) in [(each["start"], each["end"]) for each in found[0]["results"]]


def test_a_disagreement_shows_each_raters_label_and_names_them_to_a_lead(
    access, study, ann, ben, lead, adjudicator, api
):
    load(access, note("a", "No [rash|absent] or [gout|absent]."), rater=ann)
    load(access, note("a", "No [rash|absent] or [gout|present]."), rater=ben)
    study.documents.update(split="development")
    (found,) = api(lead).get(f"/api{LIST}?of=ratings&cell=disputed").json()["results"]
    assert [(each["who"], each["label"]) for each in found["verdicts"]] == [("ann", "absent"), ("ben", "present")]
    (found,) = api(adjudicator).get(f"/api{LIST}?of=ratings&cell=disputed").json()["results"]
    assert [each["who"] for each in found["verdicts"]] == ["a rater", "a rater"]

    def queries(user):
        tables = {
            each["key"]: each for each in api(user).get("/api/studies/trial/reports/agreement/").json()["exhibits"]
        }
        return [cell["query"] for row in tables["rater-confusion-status"]["rows"] for cell in row[2:] if cell]

    assert {api(adjudicator).get(f"/api{LIST}", query).status_code for query in queries(adjudicator)} == {200}
    assert {api(adjudicator).get(f"/api{LIST}", query).status_code for query in queries(lead)} == {403}


@pytest.mark.parametrize(
    "query",
    [
        "cell=tp",
        "cell=disputed",
        "of=spans&cell=only",
        "by=x",
        "of=ratings&by=group",
        "gold=other",
        "one=1e99",
        "key=%00",
    ],
)
def test_a_bad_query_gets_a_message(errors, lead, signed_in, api, query):
    assert signed_in(lead).get(f"{LIST}?{query}").status_code == api(lead).get(f"/api{LIST}?{query}").status_code == 400
