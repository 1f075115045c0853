import csv
import io
import re

import pytest
from django.core.management import call_command

from annotator.reports.sharing import share_fields
from annotator.reports.tabs import TABS
from annotator.studies.access import Access
from annotator.studies.models import Study
from assertion import Cue
from tests.annotator.reports.figures import exhibits, printed
from tests.helpers import load, note

ROOT = "/studies/trial/reports/"
SECRETS = ["zebritis", "whatsoever", "Quimby", "4417", "a long remark", "Lonely", "note-"]


@pytest.fixture
def telling(access, study, ann, ben):
    """Terms, cues, ids and metadata that no viewer may see."""

    def notes(last):
        for number in range(12):
            meta = {
                "patient": f"Quimby{number}",
                "attendingName": "Quimby",
                "code": 4417,
                "ward": "East",
                "surgeon": "Quimby",
            }
            meta |= {"remark": "a long remark in free text", **({"ward": "Lonely"} if number == 0 else {})}
            yield note(f"note-{number}", f"None whatsoever of [zebritis|{last if number == 11 else 'absent'}].", **meta)

    load(access, *notes("absent"), rater=ann)
    load(access, *notes("present"), rater=ben)
    runs = list(notes("absent"))
    for each in runs:
        each.mentions[0].cues = (Cue("status", "absent", "theirs", 5, 15, 15, 27),)
    load(access, *runs, run="rival")
    study.documents.update(split="development")
    share_fields(access, ["ward"])


def everything(client, root):
    """Every tab, for the rival and for each field."""
    addresses = [f"{root}{name}/?algorithm=rival" for name in TABS]
    addresses += [
        f"{root}breakdowns/?by=meta.{name}"
        for name in ("patient", "attendingName", "code", "ward", "remark", "surgeon")
    ]
    pages = [client.get(address) for address in addresses]
    assert {page.status_code for page in pages} == {200}
    return "\n".join(page.content.decode() for page in pages)


def test_a_viewer_sees_figures_and_nothing_from_the_notes(telling, lead, viewer, signed_in, api):
    for seen in everything(signed_in(viewer), ROOT), everything(api(viewer), f"/api{ROOT}"):
        assert [secret for secret in SECRETS if secret in seen] == []
        assert ("East" in seen, "Term 1" in seen, "Phrase 1" in seen, "/mentions/" in seen) == (True, True, True, False)
    assert "zebritis" not in signed_in(viewer).get(f"{ROOT}negation/table-5.csv").content.decode()
    seen = everything(signed_in(lead), ROOT)
    assert [secret for secret in SECRETS if secret not in seen] == ["note-"]
    assert not re.search('href="[^"]*(zebritis|whatsoever|Quimby)', seen)


def test_seeing_terms_is_logged_and_seeing_figures_is_not(telling, study, lead, viewer, signed_in):
    for user in viewer, lead:
        for name in "summary", "negation":
            signed_in(user).get(f"{ROOT}{name}/")
    logged = study.events.filter(action="viewed report").values_list("actor", "detail")
    assert list(logged) == [("lead", "negation, with terms or metadata")]


def test_who_may_read_what(telling, ann, viewer, adjudicator, outsider, signed_in, api):
    def answers(user):
        client = signed_in(user)
        return [
            client.get(ROOT).status_code,
            client.get(f"{ROOT}mentions/").status_code,
            client.post(f"{ROOT}document/", {"with_text": "on"}).status_code,
            api(user).post(f"/api{ROOT}document/", {"with_text": True}).status_code,
            api(user).post(f"/api{ROOT}mentions/test-part/").status_code,
        ]

    assert answers(adjudicator) == [200] * 5
    assert answers(viewer) == [200, 403, 403, 403, 403]
    assert (answers(ann), answers(outsider)) == ([403] * 5, [404] * 5)


def test_the_html_report_stands_alone_and_quotes_nothing_unless_asked(telling, study, lead, signed_in, tmp_path):
    Study.objects.update(preset="negex-2001")
    client = signed_in(lead)
    plain = client.get(f"{ROOT}document/?with_text=on").content.decode()
    assert [secret for secret in SECRETS if secret in plain] == []
    assert not re.search(r"\b(src|href)=|url\(|<script", plain)
    assert all(words in plain for words in ("<svg", "Table 3.", "2 raters finished 12 items", ".exhibit"))
    assert not lead.exposures.exists()
    assert "zebritis" in client.post(f"{ROOT}document/", {"with_text": "on"}).content.decode()
    assert study.events.latest("pk").detail == "with note text"
    call_command("report", "trial", "--html", str(tmp_path / "report.html"))
    whole = client.get(f"{ROOT}document/").text  # now with `neural`, which the command has run
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<table>") == whole.count("<table>")


def test_a_wide_matrix_is_cut_to_fit_the_printed_page(access, lead, signed_in):
    for number in range(13):
        load(access, note("a", "No [rash|absent]; [gout|present]."), rater=f"rater{number:02}")
    tables = re.findall("pair: status.*?</table>", signed_in(lead).get(f"{ROOT}document/").text, re.DOTALL)
    assert [table.count('scope="col"') for table in tables] == [8, 8]  # six raters, the heading and n
    assert sum(table.count(">1.000</b>") for table in tables) == 13 * 12 / 2


def test_a_table_downloads_with_the_numbers_on_its_page(telling, access, study, lead, signed_in):
    client = signed_in(lead)
    link = re.search(r'href="([^"]*labels-status\.csv[^"]*)"', client.get(f"{ROOT}accuracy/?algorithm=rival").text)[1]
    response = client.get(link)
    assert (
        response["Content-Disposition"] == 'attachment; filename="trial-rival-end-to-end-on-each-label-of-status.csv"'
    )
    rows = {row["Label"]: row for row in csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))}
    assert (rows["absent"]["TP"], rows["absent"]["PPV"], rows["absent"]["PPV n"]) == ("11", "1.0", "11")
    assert study.events.latest("pk").detail == "labels-status.csv"
    statuses = [
        client.get(ROOT + name).status_code for name in ("summary/headline-chart.svg", "summary/f1.svg", "x/f1.csv")
    ]
    assert statuses == [200, 404, 404]


def test_viewers_get_only_the_fields_that_a_lead_has_ticked(telling, lead, viewer, signed_in, api):
    def offered():
        return api(viewer).get(f"/api{ROOT}breakdowns/").json()["choices"].get("by", [])

    assert offered() == ["section", "meta.ward"]
    page = signed_in(lead).post(f"{ROOT}fields/", {"names": ["code"]}, follow=True).text
    assert ('value="code" checked' in page, 'name="names" value="patient"' in page) == (True, False)
    assert offered() == ["section", "meta.code"]
    assert api(lead).put(f"/api{ROOT}fields/", {"names": ["patient"]}).status_code == 400
    assert (api(lead).put(f"/api{ROOT}fields/", {"names": []}).json(), offered()) == ({"names": []}, [])


def test_a_rare_value_is_pooled_for_a_viewer(telling, study, viewer):
    table = exhibits(Access(study, viewer, "viewer"), "breakdowns", by="meta.ward")["scores-by-group-status"]
    assert [row[0] for row in printed(table)] == ["East", "(all other values)"]


@pytest.mark.parametrize("content", [[], [note("a", "Well.")], [note("a", "A [rash|].")]])
def test_a_study_with_no_labels_says_what_to_do_next(access, lead, signed_in, content):
    for each in content:
        each.mentions = each.mentions or []
        load(access, each, rater=lead)
    client = signed_in(lead)
    assert "No gold to score against yet" in client.get(ROOT).text
    assert {client.get(f"{ROOT}{name}/").status_code for name in [*TABS, "document", "mentions"]} == {200}
    assert {client.get(f"{ROOT}mentions/?of={of}&by=term").status_code for of in ("ratings", "spans")} == {200}


@pytest.mark.parametrize("query", ["algorithm=nobody", "release=none", "part=half", "attribute=colour", "other=%00"])
def test_a_bad_option_gets_a_message(access, lead, signed_in, api, query):
    page = signed_in(lead).get(f"{ROOT}comparison/?{query}")
    assert (page.status_code, 'role="alert"' in page.text) == (400, True)
    assert api(lead).get(f"/api{ROOT}comparison/?{query}").status_code == 400
