import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.coaching.qualifying import give_qualification, show_results
from annotator.corpus.exposure import exposed_items
from annotator.corpus.labelling import MAX_CHARACTERS
from annotator.studies.access import Access
from tests.helpers import give_task, item_of, load, note, run_jobs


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


@pytest.fixture
def unaided(access, ann):
    """Ann's task."""
    load(access, note("n1", "🫁 PHYSICAL EXAM\nShe denies fever or\nchills. Has a cough. Seen with her son."))
    access.study.items.update(unaided=True)
    return give_task(item_of(access.study, "n1"), ann)


def test_an_unaided_item_is_not_labelled_for_its_rater(unaided, ann, ben, api, signed_in, transfers):
    def status(user, text, **more):
        return api(user).post("/api/label/", {"text": text, **more}).status_code

    quoting = [unaided.item.text, "she DENIES fever, or chills", "denies fever", "Old MI. Has a cough. No rash."]
    assert [(status(ann, text), status(ben, text)) for text in quoting] == [(400, 200)] * 4
    assert status(ann, "Seen with her son.", spans=[[14, 17]]) == status(ann, quoting[0], algorithm="neural") == 400
    assert [status(ann, text) for text in ("cough", "PHYSICAL EXAM\nNo rash. Seen with her son.", " ")] == [200] * 3
    many = api(ann).post("/api/label/", {"documents": [{"text": "No rash."}, {"text": "Has a cough."}]})
    assert many.json()["detail"].startswith(
        "Text 2 shares a sentence with an item that you are to rate unaided in Trial"
    )
    for button in {}, {"slow": "on"}:
        page = signed_in(ann).post("/try/", {"text": "Has a cough.", **button})
        assert ("rate unaided" in page.text, "rows" in page.context) == (True, False)
    assert (transfers(), ann.exposures.count()) == ([], 0)
    unaided.study.items.update(unaided=False)
    assert status(ann, quoting[0]) == 200


def test_an_item_is_matched_by_its_own_part_of_the_note_even_if_that_is_one_word(unaided, ann, api):
    start = unaided.item.text.index("cough")
    unaided.study.items.update(start=start, end=start + 6)
    answers = [api(ann).post("/api/label/", {"text": text}) for text in ("Cough", "She denies fever or chills.")]
    assert [answer.status_code for answer in answers] == [400, 200]


def test_pasting_a_finished_unaided_item_marks_later_changes(unaided, ann, api):
    ann.tasks.update(state="done")
    api(ann).post("/api/label/", {"text": "No rash."})
    assert not exposed_items(ann, [unaided.item_id])
    assert api(ann).post("/api/label/", {"text": "Has a cough."}).json()["mentions"]
    assert exposed_items(ann, [unaided.item_id]) == {unaided.item_id}


def test_another_long_note_may_share_a_short_sentence_but_not_a_long_one(unaided, ann, api):
    other = " ".join(f"No rash on day {day}." for day in range(9))
    shared = "Has a cough.", "She denies fever or chills, has a cough."
    assert [api(ann).post("/api/label/", {"text": f"{other} {each}"}).status_code for each in shared] == [200, 400]


def test_only_whole_words_are_matched(unaided, ann, api):
    assert api(ann).post("/api/label/", {"text": "Ver or chill", "spans": [[0, 3]]}).status_code == 200


def test_an_item_of_a_qualification_is_not_labelled_until_its_results_are_seen(access, ann, api):
    load(access, note("n1", "She denies [fever|absent]."), gold=True)
    access.study.documents.update(split="development")
    give_qualification(access, ann)
    assert "your qualification in Trial" in api(ann).post("/api/label/", {"text": "She denies fever."}).json()["detail"]
    access.study.qualifying_tasks.update(state="done")
    show_results(Access(access.study, ann, "rater"), ann)
    assert api(ann).post("/api/label/", {"text": "She denies fever."}).status_code == 200
