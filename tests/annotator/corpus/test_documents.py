import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.audit.models import Event
from annotator.corpus import browsing
from annotator.corpus.models import Document, Exposure
from tests.helpers import give_task, item_of, load, note

pytestmark = pytest.mark.usefixtures("transfers")

NOTES, API = "/studies/trial/notes/", "/api/studies/trial/documents/"


@pytest.fixture
def key(access):
    load(access, note("n1", "No [edema|ambiguous]."), gold=True)
    return Document.objects.get().pk


def test_labels_are_shown_only_when_asked_for_and_that_is_recorded(lead, key, signed_in):
    client, page = signed_in(lead), f"{NOTES}{key}/"
    assert 'class="chip' not in client.get(page + "?layer=gold").text
    assert (Event.objects.latest("pk").action, Exposure.objects.count()) == ("viewed document", 0)
    assert "chip absent" in client.post(page, {"layer": "preannotation"}).text
    assert "imported as gold" in client.post(page, {"layer": "gold"}).text
    assert sorted(Exposure.objects.values_list("kind", flat=True)) == ["answers", "runs"]


@pytest.mark.parametrize(
    ("unaided", "layer", "shown"), [(False, "gold", 0), (False, "preannotation", 1), (True, "preannotation", 0)]
)
def test_an_unfinished_task_keeps_its_rater_blind(study, adjudicator, key, api, unaided, layer, shown):
    give_task(item_of(study, "n1"), adjudicator)
    study.items.update(unaided=unaided)
    labels = api(adjudicator).post(f"{API}{key}/labels/", {"layer": layer}).json()
    assert (len(labels["mentions"]), labels["missing_items"], Exposure.objects.count()) == (shown, 1 - shown, shown)


def test_raters_viewers_and_other_studies_cannot_read_a_document(key, ann, viewer, outsider, api):
    assert [api(user).get(f"{API}{key}/").status_code for user in (ann, viewer, outsider)] == [403, 403, 404]
    assert api(outsider).get(f"/api/studies/elsewhere/documents/{key}/").status_code == 404


def test_the_list_is_paged_in_as_many_queries_whatever_its_size(access, lead, signed_in, api):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get(NOTES)
        return len(captured)

    client = signed_in(lead)
    load(access, note("n0", "Well."))
    queries()
    few = queries()
    load(access, *(note(f"n{i}", "Well.") for i in range(120)))
    assert queries() == few
    assert [each.name for each in client.get(NOTES + "?page=3").context["documents"]] == [
        f"n{i}" for i in range(100, 120)
    ]
    assert [each["name"] for each in api(lead).get(API + "?limit=2&offset=5").json()["results"]] == ["n5", "n6"]


@pytest.mark.parametrize(
    ("words", "patient", "names"),
    [
        ("EDEMA", "", ["a"]),
        ("007", "", ["b"]),
        ("c-1", "", ["c-1"]),
        ("% (", "", []),
        ("cough fever", "", ["b", "c-1"]),
        ('"fever and cough"', "", ["b"]),
        ("MÉNIÈRE'S", "", ["a"]),
        ("fever", "1007", ["c-1"]),
        ("", "007", ["b"]),
    ],
)
def test_search_finds_words_phrases_patients_and_ids(access, lead, signed_in, words, patient, names):
    texts = "No edema or Ménière\u2019s.", "Fever and\ncough.", "Cough, then fever."
    load(access, note("a", texts[0]), note("b", texts[1], patient="007"), note("c-1", texts[2], patient="1007"))
    found = signed_in(lead).post(NOTES + "search/", {"words": words, "patient": patient}, follow=True)
    assert [each.name for each in found.context["documents"]] == names


def test_a_search_has_an_address_to_go_back_to_that_tells_nothing(access, lead, signed_in):
    load(access, note("a", "Seen with Quimby."), note("b", "Well."))
    client = signed_in(lead)
    first, _ = (client.post(NOTES + "search/", {"words": words}).url for words in ("Quimby", "well"))
    assert "Quimby" not in first
    assert [each.name for each in client.get(first).context["documents"]] == ["a"]
    client.logout()
    assert signed_in(lead).get(first).url == NOTES


@pytest.mark.parametrize("seconds", [-1, 60])
def test_a_search_that_stops_early_goes_on_without_gap_or_repeat(access, lead, api, monkeypatch, seconds):
    for name, value in {"SEARCH_SECONDS": seconds, "SEARCH_WINDOW": 5, "PAGE_SIZE": 3}.items():
        monkeypatch.setattr(browsing, name, value)
    load(access, *(note(f"n{i}", "Gout." if i % 2 else "Well.") for i in range(20)))
    client, names, after = api(lead), [], 0
    while after is not None:
        found = client.post(API + "search/", {"words": "gout", "after": after}).json()
        names, after = names + [each["name"] for each in found["results"]], found["next"]
    assert names == [f"n{i}" for i in range(1, 20, 2)]
