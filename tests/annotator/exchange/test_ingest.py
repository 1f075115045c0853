from contextlib import nullcontext
from dataclasses import replace

import pytest

from annotator.accounts.models import User
from annotator.adjudication.models import Decision, Outcome
from annotator.assignment.models import Task
from annotator.corpus import crowding
from annotator.corpus.models import Document, Item, Output
from annotator.corpus.preannotating import change_preannotation, use_vocabulary
from annotator.corpus.vocabularies import add_vocabulary
from annotator.exchange import checking, spooling
from annotator.exchange.importing import ImportOptions, import_documents
from annotator.exchange.layers import Layer
from annotator.rating.models import Judgment
from annotator.studies.access import command_access
from annotator.studies.creating import create_study
from annotator.studies.deleting import delete_study
from annotator.studies.designing import change_design
from assertion import InputError, Mention
from tests.helpers import give_task, item_of, load, note, run_jobs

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


def test_every_fault_is_told_at_once_or_the_others_are_taken(access):
    load(access, note("n1", "First."))
    records = [note("n1", "Other."), note("n2", "Well."), note("n3", "No \0")]
    with pytest.raises(InputError, match=r"'n1' is in the study.*\n.*'n3' holds a NUL.*\n.*--skip-faulty"):
        import_documents(access, records, ImportOptions(Layer()))
    assert Document.objects.count() == 1
    result = import_documents(access, records, ImportOptions(Layer(), skip_faulty=True))
    assert result["message"] == "Imported 1 new document. Left out 2 faulty records."
    assert [line[:23] for line in result["notes"]] == ["Left out: document 'n1'", "Left out: document 'n3'"]


@pytest.mark.parametrize(
    ("text", "unit", "refused"),
    [
        ("[a] " * 4, "document", True),
        ("Gout. " * 4, "document", True),
        ("Gout. " * 4, "sentence", False),
        ("gout, " * 4, "sentence", True),
    ],
)
def test_a_note_with_more_mentions_than_can_be_saved_is_refused(access, monkeypatch, text, unit, refused):
    monkeypatch.setattr(crowding, "MAX_MENTIONS", 3)
    change_design(access, unit=unit)
    with pytest.raises(InputError, match="4 mentions to rate at once") if refused else nullcontext():
        load(access, note("n1", text))
    assert Document.objects.exists() != refused


def test_no_later_choice_puts_a_note_over_that_limit(access, monkeypatch, tmp_path):
    monkeypatch.setattr(crowding, "MAX_MENTIONS", 3)
    change_design(access, unit="sentence")
    load(access, note("n1", "Gout. " * 4 + "Zorp, zorp, zorp, zorp."))
    (tmp_path / "terms.txt").write_text("zorp")
    with pytest.raises(InputError, match="'n1' would have 4 mentions"):
        change_design(access, unit="document")
    with pytest.raises(InputError, match="'n1' would have 4 mentions"):
        use_vocabulary(access, add_vocabulary(access, tmp_path / "terms.txt", "terms.txt")[0])
    access.study.refresh_from_db()
    assert (access.study.unit, access.study.runs.get().vocabulary) == ("sentence", None)


def test_a_new_note_that_is_left_out_is_not_counted_as_imported(access):
    records = [replace(note("n1", "Has [gout]."), rater="ann"), note("n2", "No [edema|absent].")]
    result = import_documents(access, records, ImportOptions(Layer.parse("rater"), skip_faulty=True))
    assert result["new_documents"] == Document.objects.count() == 1


def test_imported_mentions_get_a_fixed_spans_code_or_the_vocabularys(access):
    spans = note("n1", "No [edema|].")
    spans.mentions[0].code = "ours"
    load(access, spans)
    load(access, note("n1", "No [edema|absent]."), note("n2", "Has [gout] and [zorp]."), gold=True)
    codes = [m.code for outcome in Outcome.objects.order_by("item") for m in outcome.mentions]
    assert codes == ["ours", "M10.9", None]


@pytest.mark.parametrize("layer", [{"rater": "ann"}, {"gold": True}])
def test_a_note_that_nobody_labelled_never_becomes_gold(access, layer):
    result = load(access, note("n1", "No edema."), **layer)
    assert "Notes that nobody has labelled, taken as unrated: 1." in result["notes"]
    assert not Outcome.objects.exists()


def test_a_long_number_in_meta_keeps_its_digits(access):
    load(access, *(note(f"n{i}", f"Note {i}.", patient=10**19 + i) for i in (1, 2)))
    assert [each.meta["patient"] for each in Document.objects.order_by("name")] == [str(10**19 + i) for i in (1, 2)]
    assert Document.objects.values("group").distinct().count() == 2


def test_a_vocabulary_chosen_during_an_import_reaches_every_note(access, monkeypatch, tmp_path):
    def choose(done, total):
        if done == 1:
            change_preannotation(command_access("trial"), "negex", vocabulary.pk)

    monkeypatch.setattr(checking, "CHUNK", 1)
    change_design(access, mentions="fixed")
    (tmp_path / "terms.txt").write_text("zorp\n")
    vocabulary, _ = add_vocabulary(access, tmp_path / "terms.txt", "terms.txt")
    import_documents(access, [note(f"n{i}", f"No zorp on day {i}.") for i in range(3)], ImportOptions(Layer()), choose)
    run_jobs()
    assert [[m.span for m in item.spans] for item in Item.objects.all()] == [[(3, 7)]] * 3


def test_records_beyond_those_held_in_memory_are_stored_too(access, monkeypatch):
    monkeypatch.setattr(checking, "CHUNK", 2)
    monkeypatch.setattr(spooling, "CHUNKS_IN_MEMORY", 1)
    load(access, *(note(f"n{i}", f"[Gout] on day {i}.") for i in range(7)), gold=True)
    assert list(Outcome.objects.order_by("item").values_list("item__document__name", flat=True)) == [
        f"n{i}" for i in range(7)
    ]


def test_a_deleted_studys_raters_can_be_imported_again(access, lead):
    load(access, note("n1", "No [edema|absent]."), rater="visiting")
    delete_study(access, "Trial")
    run_jobs()
    load(create_study(lead, "Again"), note("n1", "No [edema|absent]."), rater="visiting")
    assert Task.objects.get().rater.username == "visiting"


def test_a_run_cannot_take_an_algorithms_name(access):
    with pytest.raises(InputError, match="name of an algorithm"):
        load(access, note("n1", "No [edema|absent]."), run="negex")
