import pytest

from annotator.assignment.reopening import reopen
from annotator.coaching import measuring
from annotator.coaching.counting import coaching_counts
from annotator.coaching.feedback import set_feedback
from annotator.coaching.models import Reply
from annotator.coaching.replying import reply_to
from annotator.studies.reshaping import start_applying
from tests.annotator.adjudication.support import rate
from tests.annotator.adjudication.test_concepts import TERMS, use_terms
from tests.annotator.coaching.support import API, rule
from tests.helpers import give_task, item_of, load, note

ANN = {"n1": "No [fever].", "n2": "Had [gout] and a [rash].", "n3": "No [cough|absent].", "n4": "No [edema]."}
BEN = {"n1": "No [fever|absent].", "n2": "Had [gout|historical] and a [rash].", "n3": "No [cough|absent]."}


@pytest.fixture(autouse=True)
def _rated(access, ann, ben):
    """Ann is overruled on n1, they differ on n2, they agree on n3, and n4 is hers alone."""
    for rater, marked in (ann, ANN), (ben, BEN):
        load(access, *(note(*each) for each in marked.items()), rater=rater.username)
    rule(access, "n1", BEN["n1"], "Ben is right: it is denied.")


def entries(api, rater):
    return api(rater).get(API + "my-feedback/").json()["results"]


def test_each_rater_is_scored_on_blind_work_that_someone_else_checked(access, study, lead, ann, api, monkeypatch):
    ann.tasks.update(seconds=900)
    rule(access, "n2", BEN["n2"])
    give_task(item_of(study, "n2"), lead)
    mine, his, _ = api(lead).get(API + "raters/").json()
    figures = mine["comparison"]
    assert (mine["rater"], mine["finished"], mine["hours"]) == ("ann", 4, 1)
    assert (figures["items"], figures["accuracy"]["status"]["value"]) == (2, 0.5)
    assert figures["confusions"] == [{"name": "status", "given": "present", "gold": "absent", "times": 1}]
    assert (his["comparison"]["matched"], his["comparison"]["points"]) == (2, 2)
    monkeypatch.setattr(measuring, "LATEST_ITEMS", 1)
    latest = api(lead).get(API + "raters/").json()[0]["comparison"]
    assert (latest["items"], latest["matched"]) == (1, 1)


def test_feedback_is_closed_until_it_is_opened_and_keeps_earlier_reasons_back(access, study, lead, ann, ben, api):
    assert api(ann).get(API + "my-feedback/").status_code == 403
    api(lead).put(API + "feedback/", {"open": True}, format="json")
    assert coaching_counts(study) == {}
    rule(access, "n2", BEN["n2"], "“Had” makes it past.")
    assert [(each["document"], each["reason"], each["new"]) for each in entries(api, ann)] == [
        ("n2", "“Had” makes it past.", True),
        ("n1", "", True),
    ]
    assert entries(api, ben) == []
    assert coaching_counts(study) == {"feedback_raters": 1, "feedback_tasks": 2}

    set_feedback(access, open=True, earlier_reasons=True)
    oldest = entries(api, ann)[1]
    assert (oldest["reason"], oldest["new"]) == ("another rater is right: it is denied.", False)
    assert oldest["differences"][0]["labels"] == [{"name": "status", "given": "present", "gold": "absent"}]
    set_feedback(access, open=False)
    assert api(ann).get(API + "my-feedback/").status_code == 403
    set_feedback(access, open=True)
    assert [each["reason"] for each in entries(api, ann)] == ["“Had” makes it past.", ""]


@pytest.mark.parametrize("account", ["ben.long", "blong@hospital.example"])
def test_a_colleague_is_not_named_by_a_part_of_their_account(access, ann, ben, api, account):
    ben.username = account
    ben.save()
    set_feedback(access, open=True)
    rule(access, "n1", BEN["n1"], "It was long denied, as Long says.")
    assert entries(api, ann)[0]["reason"] == "It was long denied, as another rater says."


def test_a_mention_that_the_rater_was_not_given_is_not_counted_as_missed(access, study, lead, cat, api):
    load(access, note("n5", "Has [gout|] and asthma."))
    give_task(item_of(study, "n5"), cat)
    load(access, note("n5", "Has [gout] and [asthma]."), gold=True)
    rate(study, cat, "n5", "Has [gout] and asthma.")
    figures = api(lead).get(API + "raters/").json()[-1]["comparison"]
    assert (figures["matched"], figures["points"]) == (1, 1)


def test_every_reply_typed_on_the_page_is_saved_and_a_colleagues_is_left_alone(access, study, lead, ann, signed_in):
    for name in "n2", "n3", "n4":
        rate(study, ann, name, ANN[name], comment="Is this right?")
    pressed, typed, untouched = ann.tasks.exclude(comment="").values_list("pk", flat=True)
    reply_to(access, untouched, "Meanwhile")
    texts = {pressed: "Yes", typed: "No", untouched: ""}
    form = {f"reply-{key}": text for key, text in texts.items()} | {f"was-{key}": "" for key in texts}
    signed_in(lead).post("/studies/trial/coaching/comments/", form | {"id": pressed})
    assert dict(Reply.objects.values_list("task", "text")) == texts | {untouched: "Meanwhile"}


def test_a_change_after_feedback_is_not_blind(access, study, lead, ann, api):
    set_feedback(access, open=True)
    entries(api, ann)
    rate(study, ann, "n1", BEN["n1"])
    rule(access, "n1", BEN["n1"])
    assert ann.tasks.get(item=item_of(study, "n1")).exposed
    assert api(lead).get(API + "raters/").json()[0]["comparison"]["matched"] == 1


def test_nothing_is_shown_of_an_item_that_anyone_has_yet_to_finish(access, study, ann, cat, api):
    set_feedback(access, open=True)
    task = give_task(item_of(study, "n1"), cat)
    assert entries(api, ann) == entries(api, cat) == []
    task.delete()
    reopen(access, ann, "Look again", "n1")
    assert entries(api, ann) == []
    assert not ann.exposures.exists()


def test_a_reply_reaches_only_the_rater_who_commented(access, study, ann, ben, adjudicator, api, signed_in):
    rate(study, ann, "n3", ANN["n3"], comment="Does a cough count?")
    [comment] = api(adjudicator).get(API + "comments/").json()["results"]
    assert (comment["answered"], "ann" in comment.values()) == (False, False)
    signed_in(adjudicator).post(
        "/studies/trial/coaching/comments/", {"id": comment["id"], f"reply-{comment['id']}": "<b>Yes</b>"}
    )
    assert api(adjudicator).get(API + "comments/").json()["results"][0]["answered"]
    assert "Yes" not in signed_in(ann).get("/studies/trial/coaching/", follow=True).text

    set_feedback(access, open=True)
    assert "&lt;b&gt;Yes&lt;/b&gt;" in signed_in(ann).get("/studies/trial/coaching/", follow=True).text
    assert entries(api, ben) == []
    rate(study, ann, "n3", ANN["n3"], comment="And a dry one?")
    assert not api(adjudicator).get(API + "comments/").json()["results"][0]["answered"]


def test_a_concept_that_was_not_on_the_raters_list_is_not_counted_as_missed(access, study, lead, cat, api, tmp_path):
    use_terms(access, tmp_path)
    load(access, note("n5", "A PE and a clot."))
    give_task(item_of(study, "n5"), cat)
    rate(study, cat, "n5", "A [PE] and a clot.")
    use_terms(access, tmp_path, TERMS + "clot,I82,Thrombosis\n")
    start_applying(access)
    rule(access, "n5", "A [PE] and a [clot].", "New concept")
    figures = next(each for each in api(lead).get(API + "raters/").json() if each["rater"] == "cat")["comparison"]
    assert (figures["matched"], figures["points"]) == (1, 1)
