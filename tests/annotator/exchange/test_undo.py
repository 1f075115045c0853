import errno
import io

import pytest
from django.core.management import call_command

from annotator.adjudication.freezing import freeze
from annotator.adjudication.models import Decision, Outcome
from annotator.assignment.models import Task
from annotator.common.errors import Conflict
from annotator.common.progress import no_progress
from annotator.corpus.models import Document, Import, Item, Output, Run
from annotator.exchange import checking
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer
from annotator.exchange.undoing import undo_import
from annotator.rating.saving import save_task
from annotator.studies.access import Access
from assertion import InputError
from tests.helpers import give_task, item_of, load, note

pytestmark = pytest.mark.usefixtures("transfers")

EDEMA, GOUT = note("n1", "No [edema|absent]."), note("n2", "Has [gout].")


def state():
    return {
        "items": list(Item.objects.values_list("document__name", "document__spans", "start", "end", "spans")),
        "tasks": list(Task.objects.order_by("rater").values_list("rater", "item", "state", "position", "mentions")),
        "gold": list(Outcome.objects.values_list("item", "state", "mentions", "sources")),
        "rows": [model.objects.count() for model in (Document, Decision, Import, Output, Run)],
    }


def undo(access, result):
    return undo_import(access, no_progress, result["import"])


@pytest.mark.parametrize("layer", [{"rater": "ann"}, {"rater": "cy"}, {"gold": True}, {"run": "theirs"}])
def test_an_undo_leaves_the_study_as_it_was(access, ann, layer):
    load(access, note("n1", "No [edema]."), rater="ben")
    give_task(item_of(access.study, "n1"), ann)
    Task.objects.filter(rater=ann).update(position=7)
    before = state()
    result = load(access, EDEMA, GOUT, **layer)
    assert state() != before
    undo(access, result)
    assert state() == before
    assert access.study.events.latest("pk").action == "undid import"


def test_an_undo_gives_back_the_earlier_spans(access):
    load(access, note("n1", "No edema."))
    before = state()
    first, second = load(access, EDEMA), load(access, note("n1", "[No] edema."))
    with pytest.raises(Conflict, match="later import"):
        undo(access, first)
    undo(access, second)
    undo(access, first)
    assert state() == before


@pytest.mark.parametrize(
    ("layer", "work", "cause"),
    [
        ({}, lambda access: load(access, EDEMA, rater="ben"), "another import"),
        ({}, lambda access: load(access, EDEMA, gold=True), "another import"),
        ({"gold": True}, lambda access: freeze(access, "first"), "release"),
        ({"rater": "lead"}, lambda a: save_task(a, a.tasks().first().pk, version=1, mentions=[], done=False), "rater"),
    ],
)
def test_an_import_that_work_rests_on_stays(access, layer, work, cause):
    result = load(access, EDEMA, GOUT, **layer)
    work(access)
    before = state()
    with pytest.raises(Conflict, match=cause):
        undo(access, result)
    assert state() == before


def test_a_release_keeps_the_ratings_that_it_holds_though_they_made_no_gold(access, ben):
    load(access, GOUT, gold=True)
    result = load(access, EDEMA, rater="ann")
    give_task(item_of(access.study, "n1"), ben)
    freeze(access, "first")
    with pytest.raises(Conflict, match="release"):
        undo(access, result)


def test_a_half_done_import_says_how_much_is_in_and_is_finished_under_one_entry(access, lead, signed_in, monkeypatch):
    def fill_the_disk(done, total):
        if done:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(checking, "CHUNK", 1)
    options = ImportOptions(Layer(), "notes.jsonl")
    with pytest.raises(InputError, match=r"disk is full.* 1 of the file's 2 records are in"):
        import_documents(access, [EDEMA, GOUT], options, fill_the_disk)
    assert access.study.events.latest("pk").action == "began import"
    assert "1 of its 2 records are in" in signed_in(lead).get("/studies/trial/notes/").text
    result = import_documents(access, [EDEMA, GOUT], options)
    assert list(Import.objects.values_list("done", "new_documents")) == [(2, 2)]
    assert "2 documents" in undo(access, result)["message"]


def test_the_page_the_api_and_the_command_all_undo(access, lead, signed_in, api):
    first, second, third = (load(Access(access.study), note(name, name))["import"] for name in "abc")
    call_command("undo_import", "trial", stdout=(listed := io.StringIO()))
    assert listed.getvalue().count("1 of 1 records are in") == 3
    call_command("undo_import", "trial", str(first), stdout=io.StringIO())
    assert api(lead).delete(f"/api/studies/trial/imports/{second}/").status_code == 200
    client, page = signed_in(lead), "/studies/trial/notes/imports/"
    assert "The import is undone" in client.post(page, {"undo": third}, follow=True).text
    assert "undone already" in client.post(page, {"undo": third}, follow=True).text
    assert not Document.objects.exists()
