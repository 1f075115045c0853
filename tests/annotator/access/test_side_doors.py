"""Ways round blindness and removal that take more than one request, and so lie beyond the walk."""

import pytest

from annotator.corpus.exposure import exposed_items
from annotator.exchange.archive import writing
from annotator.rating.saving import save_task
from annotator.studies.staffing import remove_member
from assertion import InputError
from tests.helpers import give_task, item_of, load, note

ABSENT, PRESENT = note("n1", "No [edema|absent]."), note("n1", "No [edema].")


def test_importing_a_removed_members_labels_does_not_let_them_back_in(access, ann, api):
    load(access, ABSENT, rater="ann")
    remove_member(access, ann.pk)
    load(access, ABSENT, note("n2", "Has [gout]."), rater="ann")
    assert ann.tasks.count() == 2
    assert api(ann).get("/api/studies/trial/my-tasks/").status_code == 404


@pytest.mark.parametrize("layer", [{"rater": "ann"}, {"gold": True}])
@pytest.mark.parametrize("guess", [ABSENT, PRESENT])
def test_trying_a_guess_against_the_answers_by_importing_it_ends_blindness(access, lead, layer, guess):
    load(access, note("n1", "No edema."))
    item = give_task(item_of(access.study, "n1"), lead).item
    load(access, ABSENT, **layer)
    assert exposed_items(lead, [item.pk]) == set()
    if guess is ABSENT:
        load(access, guess, **layer)
    else:
        with pytest.raises(InputError, match="differ"):
            load(access, guess, **layer)
    assert exposed_items(lead, [item.pk]) == {item.pk}


def test_asking_which_item_is_disputed_next_marks_a_later_change(access, lead, signed_in):
    load(access, ABSENT, rater="ann")
    task = give_task(item_of(access.study, "n1"), lead)
    save_task(access, task.pk, version=0, mentions=PRESENT.mentions, done=True)
    assert signed_in(lead).get("/studies/trial/adjudicate/next/").url == f"/studies/trial/adjudicate/{task.item_id}/"
    save_task(access, task.pk, version=1, mentions=ABSENT.mentions, done=True)
    task.refresh_from_db()
    assert (task.exposed, [m.status for m in task.blind]) == (True, ["present"])


def test_an_answer_saved_as_an_archive_begins_counts_as_seen(access, lead, ann, tmp_path, monkeypatch):
    load(access, note("n1", "No edema."))
    write = writing._write

    def overtaken(*arguments):
        load(access, ABSENT, rater="ann")
        return write(*arguments)

    monkeypatch.setattr(writing, "_write", overtaken)
    writing.write_archive(access, tmp_path / "trial.zip")
    assert lead.exposures.filter(kind="answers").count() == 1


def test_a_rater_sees_the_pilots_answers_only_once_they_have_rated_and_the_review_is_open(access, ann, ben, api):
    load(access, ABSENT, rater="ann")
    access.study.items.update(pilot=True)
    address = "/api/studies/trial/pilot/review/"
    assert api(ann).get(address).status_code == 403
    api(access.user).patch("/api/studies/trial/assignment/pilot/", {"review_open": True})
    assert [api(each).get(address).json()["count"] for each in (ann, ben)] == [1, 0]


def test_reading_a_pilot_item_that_nobody_has_rated_is_logged(access, lead, api):
    load(access, note("n1", "No edema."))
    access.study.items.update(pilot=True)
    assert "edema" in api(lead).get("/api/studies/trial/pilot/review/").text
    assert access.study.events.latest("pk").action == "viewed pilot answers"
