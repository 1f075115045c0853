import json

import pytest

from assertion import Document, Mention
from assertion.formats import ReadOptions, read, write

GOOD = {"id": "n1", "text": "No fever.", "mentions": [{"start": 3, "end": 8, "status": "absent"}]}
NOTE = Document("n1", "No fever.", {}, [Mention(3, 8, "absent")])


def with_mention(**fields):
    return json.dumps({"id": "n2", "text": "No fever.", "mentions": [{"start": 3, "end": 8, **fields}]})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "n2", "text": ', "broken JSON"),
        ('{"id": "n2", "text": "\\ud800"}', "broken JSON"),
        ("[1]", "must be a JSON object"),
        ('{"text": "x"}', "“id” is missing"),
        ('{"id": " ", "text": "x"}', "id is empty"),
        ('{"id": "n2", "text": 1}', "“text” is missing"),
        ('{"id": "n2", "text": "x", "meta": []}', "“meta” must be an object"),
        ('{"id": "n2", "text": "x", "meta": {"a": ' + "[" * 30 + "]" * 30 + "}}", "nested over 20"),
        ('{"id": "n1", "text": "Other."}', "different text"),
        ('{"id": "n1", "text": "No fever.", "mentions": []}', "other mentions"),
        (with_mention(end=80), "outside the text"),
        (with_mention(start=-1), "outside the text"),
        (with_mention(start=8), "does not end after it starts"),
        (with_mention(start=True), "whole number"),
        (with_mention(text="cough"), "quoted as “cough”"),
        (with_mention(status="negated"), "unknown label “status=negated”"),
        (with_mention(status="historical"), "unknown label “status=historical”"),
        (with_mention(status=["absent"]), "unknown label"),
        (with_mention(cues=[{"rule": 1}]), "“cues” must be"),
    ],
)
def test_a_faulty_line_is_refused_with_file_line_and_cause(save, refusal, line, cause):
    message = refusal(save("notes.jsonl", f"{json.dumps(GOOD)}\n\n{line}\n"))
    assert message.startswith("notes.jsonl, line 3: ")
    assert cause in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(GOOD) + "\r\n\r\n",
        json.dumps(GOOD).replace("absent", "Absent"),
        json.dumps(GOOD, indent=2),
        json.dumps([GOOD], indent=2),
        json.dumps(GOOD) + "\n" + json.dumps(GOOD),
    ],
)
def test_the_same_notes_saved_another_way_read_the_same(save, content, encoding):
    assert list(read(save("notes.json", content, encoding))) == [NOTE]


def test_a_warehouses_field_names_are_guessed_and_can_be_corrected(save, refusal):
    path = save("notes.jsonl", '{"note_id": 7, "note_text": "Well", "mrn": "01", "meta": {"visit": "v"}, "ward": "A"}')
    assert list(read(path)) == [Document("7", "Well", {"patient": "01", "visit": "v", "ward": "A"})]
    assert next(read(path, options=ReadOptions(columns={"patient": "visit"}))).meta["patient"] == "v"
    assert "no field “who”" in refusal(path, columns={"patient": "who"})


def test_a_document_stays_on_one_line_for_any_reader(tmp_path):
    write([Document("1", "a\u2028b\x85c\nd")], tmp_path / "out.jsonl")
    [line] = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert json.loads(line) == {"id": "1", "text": "a\u2028b\x85c\nd", "meta": {}}


def test_deeply_nested_json_is_refused_but_brackets_in_text_are_not(save, refusal):
    assert "nested over 100" in refusal(save("deep.json", "[" * 100_000), "label-studio")
    text = '[{\\"\\\\' * 3000 + "\\"
    assert next(read(save("fine.json", json.dumps([{"id": "1", "text": text}])))).text == text
