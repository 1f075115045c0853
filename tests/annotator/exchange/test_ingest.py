import pytest

from annotator.accounts.models import User
from annotator.adjudication.models import Decision, Outcome
from annotator.assignment.models import Task
from annotator.corpus.models import Document, Item, Output
from annotator.exchange import checking
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer
from annotator.rating.models import Judgment
from annotator.studies.access import command_access
from annotator.studies.designing import change_design
from assertion import InputError, Mention
from tests.helpers import give_task, item_of, load, note

pytestmark = pytest.mark.usefixtures("transfers")


def rows():
    return [model.objects.count() for model in (Document, Item, Output, Task, Judgment, Decision, Outcome, User)]


def test_notes_are_preannotated_and_open(access):
    load(access, note("n1", "No edema."))
    [mention] = Output.objects.get().mentions
    assert (mention.span, mention.status, mention.cues[0].start) == ((3, 8), "absent", 0)
    assert Item.objects.get().spans is None


def test_spans_become_fixed_mentions_without_their_labels(access):
    load(access, note("n1", "No [zorp|ambiguous] or edema."))
    assert Item.objects.get().spans == [Mention(3, 7)]
    assert [m.status for m in Output.objects.get().mentions] == ["absent"]


@pytest.mark.parametrize("layer", [{}, {"rater": "ann"}, {"gold": True}, {"run": "theirs"}])
def test_importing_twice_makes_no_duplicates(access, layer):
    notes = [note("n1", "No [edema|absent]."), note("n2", "Has [gout].")]
    load(access, *notes, **layer)
    before = rows()
    counts = load(access, *notes, **layer)
    assert rows() == before
    assert (counts["new_documents"], counts["known_documents"]) == (0, 2)


def test_a_fault_at_the_end_of_a_file_imports_nothing(access, monkeypatch):
    monkeypatch.setattr(checking, "CHUNK", 1)
    load(access, note("n2", "First text."))
    before, changed = rows(), note("n2", "[Other] text.")
    changed.file, changed.line = "notes.jsonl", 2
    with pytest.raises(InputError, match=r"notes.jsonl, line 2: document 'n2' is in the study with a different text"):
        load(access, note("n1", "No [edema|absent]."), changed, rater="newcomer")
    assert rows() == before


@pytest.mark.parametrize(
    ("second", "cause"),
    [("No gout.", "different texts"), ("No [edema].", "different mentions"), ("No \0", "NUL")],
)
def test_a_file_at_odds_with_itself_is_refused(access, second, cause):
    with pytest.raises(InputError, match=cause):
        load(access, note("n1", "No [edema|absent]."), note("n1", second), gold=True)


@pytest.mark.parametrize("layer", [{"rater": "ann"}, {"gold": True}])
def test_a_persons_differing_work_is_not_overwritten(access, layer):
    load(access, note("n1", "No [edema|absent]."), rater="ann")
    with pytest.raises(InputError, match="differ"):
        load(access, note("n1", "No [edema|present]."), **layer)
    assert Outcome.objects.get().mentions[0].status == "absent"


def test_an_import_finishes_an_unstarted_task(access, ann):
    load(access, note("n1", "No edema."))
    give_task(item_of(access.study, "n1"), ann)
    load(access, note("n1", "No [edema|absent]."), rater="Ann")
    task = Task.objects.get()
    assert (task.rater, task.state, task.blind[0].status) == (ann, "done", "absent")


def test_a_name_in_a_file_does_not_let_a_stranger_in(access, outsider):
    with pytest.raises(InputError, match="outside this study"):
        load(access, note("n1", "No [edema|absent]."), rater="outsider")


def test_spans_can_be_given_later_until_the_document_is_assigned(access, ann):
    load(access, note("n1", "No edema or zorp."))
    load(access, note("n1", "No edema or [zorp]."))
    assert Item.objects.get().spans == [Mention(12, 16)]
    give_task(Item.objects.get(), ann)
    with pytest.raises(InputError, match="new spans"):
        load(access, note("n1", "No [edema] or zorp."))


def test_sentence_items_keep_their_heading_and_share_out_the_gold(access):
    change_design(access, unit="sentence")
    load(access, note("n1", "FAMILY HISTORY:\nFather had [gout|other]. Nobody had [asthma|absent other]."), gold=True)
    outcomes = [each for each in Outcome.objects.order_by("item__start") if each.mentions]
    assert [each.mentions[0].status for each in outcomes] == ["present", "absent"]
    assert outcomes[1].item.text == "Nobody had asthma."
    assert outcomes[1].item.heading.startswith("FAMILY HISTORY")


def test_a_patients_documents_share_a_split(access):
    load(access, *(note(f"n{i}", f"Well on day {i}.", patient=i % 100) for i in range(300)))
    pairs = set(Document.objects.values_list("group", "split"))
    assert len(pairs) == 100
    assert 55 < sum(split == "development" for _, split in pairs) < 85


def test_an_import_takes_the_design_as_it_stands_when_its_turn_comes(access):
    change_design(command_access("trial"), unit="sentence")
    import_documents(access, [note("n1", "No edema. Has gout.")], ImportOptions(Layer()))
    assert [item.text for item in Item.objects.order_by("start")] == ["No edema.", "Has gout."]


def test_a_run_cannot_take_an_algorithms_name(access):
    with pytest.raises(InputError, match="name of an algorithm"):
        load(access, note("n1", "No [edema|absent]."), run="negex")
