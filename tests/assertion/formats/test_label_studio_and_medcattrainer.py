import json

import pytest

from assertion import Document, Mention
from assertion.formats import preview, read

SPAN = {"start": 3, "end": 8, "text": "fever"}


def work(choice, **fields):
    label = {"id": "r", "from_name": "ner", "type": "labels", "value": SPAN | {"labels": ["Problem"]}}
    status = {"id": "r", "from_name": "assertion", "type": "choices", "value": SPAN | {"choices": [choice]}}
    return {"result": [label, status, {"from_id": "r", "to_id": "r", "type": "relation"}], **fields}


def test_label_studios_annotators_come_in_as_raters(save):
    annotations = [
        work("Negated", completed_by=1, updated_at="2024-02"),
        work("Present", completed_by=1, updated_at="2024-01"),
        work("Possible", completed_by={"id": 2, "email": "bo@example.org"}),
        work("Present", completed_by=3, was_cancelled=True),
        {"completed_by": 4, "result": []},
    ]
    tasks = [
        {"id": 1, "annotations": annotations, "data": {"note": "No fever", "mrn": "01"}},
        {"id": 2, "annotations": [], "predictions": [work("Present")], "data": {"note": "No fever", "mrn": "02"}},
    ]
    assert list(read(save("export.json", json.dumps(tasks)))) == [
        Document("1", "No fever", {"patient": "01"}, [Mention(3, 8, "absent")], "user-1"),
        Document("1", "No fever", {"patient": "01"}, [Mention(3, 8, "ambiguous")], "bo@example.org"),
        Document("1", "No fever", {"patient": "01"}, [], "user-4"),
        Document("2", "No fever", {"patient": "02"}),
    ]


def test_predictions_are_read_from_a_file_that_has_nothing_else(save, found):
    tasks = [{"meta": {}, "data": {"id": "n", "text": "No fever"}, "predictions": [work("absent", model_version="v1")]}]
    assert found(save("tasks.json", json.dumps(tasks))) == [("n", "v1", "fever", "absent")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([{"text": "No fever", "annotation_id": 1, "label": [SPAN]}]), "not as JSON-MIN"),
        (json.dumps([{"data": {"text": "No cough"}, "annotations": [work("absent")]}]), "task 1: the mention at 3–8"),
        (json.dumps([{"data": {"text": "x"}, "annotations": [1]}]), "task 1: expected an object"),
        ('[{"data": {"text": "x"}}, {"data"', "broken JSON after 1 whole items"),
    ],
)
def test_a_faulty_task_is_refused(save, refusal, content, message):
    assert message in refusal(save("export.json", content))


@pytest.mark.parametrize("shape", [list, lambda tasks: {task["name"]: task for task in tasks}])
def test_medcattrainer_gives_what_its_raters_confirmed(save, shape):
    def annotation(user, status, **flags):
        tasks = [{"name": "Status", "value": status}, {"name": "Time", "value": "Past", "validated": False}]
        span = {"start": 3, "end": 8, "value": "fever"}
        return {"user": user, "cui": "C1", "validated": True, "correct": True, "meta_anns": shape(tasks)} | span | flags

    annotations = [
        annotation("ann", "Negated"),
        annotation("bo", "Affirmed", correct=False, killed=True),
        annotation("cy", "Affirmed", validated=False),
        annotation("di", "Other", correct=False, manually_created=True),
    ]
    export = {"projects": [{"documents": [{"id": 1, "name": "n1", "text": "No fever", "annotations": annotations}]}]}
    shown = preview(save("export.json", json.dumps(export)))
    assert (shown.format, shown.unmapped) == ("medcattrainer", ["Status=Other"])
    assert [(d.rater, d.mentions) for d in shown.documents] == [
        ("ann", [Mention(3, 8, "absent", code="C1")]),
        ("bo", []),
        ("di", [Mention(3, 8, code="C1")]),
    ]


def test_a_check_box_that_was_left_empty_is_the_default(save, found):
    label = {"id": "r", "from_name": "label", "value": SPAN | {"labels": ["Problem"]}}
    ticked = {"id": "r", "from_name": "is_negated", "value": SPAN | {"choices": ["Negated"]}}
    annotations = [{"completed_by": 1, "result": [label]}, {"completed_by": 2, "result": [label, ticked]}]
    path = save("export.json", json.dumps([{"id": 1, "data": {"text": "No fever"}, "annotations": annotations}]))
    assert [row[3] for row in found(path)] == ["present", "absent"]
