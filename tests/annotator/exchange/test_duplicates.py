from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest

from annotator.corpus import twins
from annotator.corpus.models import Document
from annotator.corpus.storing import split_of
from annotator.studies.designing import change_design
from tests.helpers import load, note

pytestmark = pytest.mark.usefixtures("transfers")


def patient_in(study, part):
    return next(str(n) for n in range(100) if split_of(study, f"patient:{n}") == part)


def made_up(id, text, **meta):
    return replace(note(id, text, **meta), id_made_up=True)


def test_no_text_and_no_patient_is_in_both_parts_however_the_notes_come(access):
    def parts_by(field):
        parts = defaultdict(set)
        for value, part in Document.objects.values_list(field, "split"):
            parts[value].add(part)
        return set(map(frozenset, parts.values()))

    random = Random(1)
    notes = [note(f"n{i}", f"Note {random.randrange(300)}.", patient=random.randrange(150)) for i in range(180)]
    for start in range(0, 180, 60):
        load(access, *notes[start : start + 60])
        assert parts_by("text") == parts_by("group") == {frozenset(["development"]), frozenset(["test"])}
    change_design(access, seed=5)
    assert parts_by("text") == parts_by("group") == {frozenset(["development"]), frozenset(["test"])}


def test_a_new_twin_joins_the_old_and_only_a_bridge_moves_anyone(access):
    tuned, tested = (patient_in(access.study, part) for part in ("development", "test"))
    load(access, note("a", "Tested.", patient=tested))
    load(access, note("b", "Tested.", patient=tuned))
    assert set(Document.objects.values_list("split", flat=True)) == {"test"}
    Document.objects.filter(name="b").update(split="development", text="Tuned.", text_hash=None)
    result = load(access, note("c", "Tuned.", patient=tested))
    assert set(Document.objects.values_list("split", flat=True)) == {"development"}
    assert "Known documents moved to the development part, since a new text ties them to it: 1." in result["notes"]


def test_a_stock_phrase_does_not_tie_everyone_together(access):
    patients = range(3 * twins.MOST_SHARERS)
    notes = [note(f"{n}-{text}", text, patient=n) for n in patients for text in ("No distress.", f"Day {n}.")]
    assert any(line.startswith("Stock phrases") for line in load(access, *notes)["notes"])
    assert Document.objects.values("split").distinct().count() == 2


def test_notes_without_ids_are_known_by_their_text(access):
    load(access, made_up("x1", "Has gout."), made_up("x2", "Well.", patient="p1"), made_up("x3", "Well.", patient="p2"))
    again = [
        made_up("y1", "Has [gout].", patient="p0"),
        made_up("y2", "[Well].", patient="v2", mrn="p2"),
        made_up("y3", "Well.", patient="p3"),
    ]
    result = load(access, *again, rater="ann")
    assert (result["new_documents"], result["known_documents"]) == (1, 2)
    assert sorted(access.study.tasks.values_list("item__document__name", flat=True)) == ["x1", "x3"]


def test_the_preview_counts_new_known_repeated_clashing_and_patientless(access, lead, api, signed_in, upload):
    load(access, note("known", "Well.", patient=1), note("clash", "Before.", patient=1))
    notes = [note("known", "Well."), note("clash", "After."), note("twin", "Well.", patient=2), note("new", "Ill.")]
    found = (
        api(lead).post("/api/studies/trial/uploads/", {"file": upload("a.jsonl", *notes)}, format="multipart").json()
    )
    counts = {"new": 2, "known": 1, "repeated": 1, "clashing": 1, "without_group": 1, "in_other_groups": 0}
    assert (found["counts"], found["ready"], len(found["faults"])) == (counts, False, 1)
    client, page = signed_in(lead), f"/studies/trial/notes/uploads/{found['token']}/"
    assert "Mend this fault" in client.post(page, {"action": "import"}).text
    assert client.post(page, {"action": "import", "skip_faulty": "on"}).status_code == 302
