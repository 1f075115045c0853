import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.corpus.labelling import MAX_CHARACTERS
from tests.helpers import run_jobs


def test_the_page_sets_the_algorithms_side_by_side_and_stores_nothing(ann, ben, signed_in, transfers):
    client, text = signed_in(ann), "<i>Zyx</i>\r\nNo fever but has a cough."
    with CaptureQueriesContext(connection) as queries:
        assert (len(client.post("/try/", {"text": text}).context["columns"]), transfers()) == (4, [])
        waiting = {"text": text, "job": client.post("/try/", {"text": text, "slow": "on"}).context["job"].pk}
        assert "Waiting for neural" in client.post("/try/", waiting).text
        run_jobs()
        response = client.post("/try/", waiting)
    assert len(signed_in(ben).post("/try/", waiting).context["columns"]) == 4
    assert transfers() == []
    assert [name for name, *_ in response.context["columns"]] == ["pertinent", "neural", "context", "negex", "baseline"]
    fever, cough = response.context["rows"]
    assert [(mention.status, cues) for mention, cues in fever["verdicts"]] == [("absent", "“No”")] * 5
    assert [mention.status for mention, _ in cough["verdicts"]] == ["present"] * 3 + ["absent"] * 2
    assert (fever["differ"], cough["differ"], "<i>" in response.text) == (False, True, False)
    assert not [query for query in queries if "Zyx" in query["sql"]]


def test_the_page_states_its_limit(ann, signed_in):
    assert "the limit here is 50,000" in signed_in(ann).post("/try/", {"text": "a" * (MAX_CHARACTERS + 1)}).text


def test_the_api_labels_found_or_given_spans_at_the_posted_offsets(ann, api):
    def label(**given):
        mentions = api(ann).post("/api/label/", given).json()["mentions"]
        return [(each["start"], each["end"], each["status"]) for each in mentions]

    assert label(text="  🫁 No edema.") == [(7, 12, "absent")]
    assert label(text="No zorp.", spans=[[3, 7]], algorithm="negex") == [(3, 7, "absent")]


@pytest.mark.parametrize(
    "given",
    [{"text": "a" * (MAX_CHARACTERS + 1)}, {"text": "a", "spans": [[0, 2]]}, {"text": "a", "algorithm": "x"}, {}, []],
)
def test_the_api_refuses_bad_input(ann, api, given):
    assert api(ann).post("/api/label/", given).status_code == 400
