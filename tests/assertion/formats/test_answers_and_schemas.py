import pytest

from assertion import STANDARD, Attribute, InputError, Question, Schema
from assertion.formats import ReadOptions, load_schema, read

EMBOLISM = Question("embolism", "Any embolism?", ("yes", "no"))
OPTIONS = {"schema": Schema(STANDARD.attributes, (EMBOLISM,)), "text_of": {"a": "A clot.", "b": "Well."}.get}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.csv", "id,question,answer\na,embolism,Yes\nb,Any embolism?,no\n"),
        ("run.csv", "Results\nNote ID;Embolism\na;YES\nb;no\n"),
        ("run.jsonl", '{"id": "a", "answers": {"embolism": "yes"}}\n{"id": "b", "answers": {"embolism": "No"}}'),
    ],
)
def test_answers_alone_are_joined_by_id_and_mark_no_mentions(save, name, content):
    notes = read(save(name, content), options=ReadOptions(**OPTIONS))
    assert [(note.text, note.answers, note.mentions, note.meta) for note in notes] == [
        ("A clot.", {"embolism": "yes"}, None, {}),
        ("Well.", {"embolism": "no"}, None, {}),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,embolism,maybe", "“maybe” is not an answer"), ("a,embolism,yes\na,embolism,no", "both yes and no")],
)
def test_an_answer_that_the_question_lacks_is_refused(save, refusal, rows, message):
    assert message in refusal(save("run.csv", f"id,question,answer\n{rows}\n"), **OPTIONS)


def test_a_schema_file_adds_to_the_standard_three(save):
    toml = """types = ["finding", "drug"]
        attributes.severity.values = ["mild", "severe"]
        questions.embolism = {text = "Any embolism?", values = ["yes", "no"]}"""
    own = Attribute("type", ("finding", "drug"), "finding"), Attribute("severity", ("mild", "severe"))
    assert load_schema(save("schema.toml", toml, "utf-8-sig")) == Schema((*STANDARD.attributes, *own), (EMBOLISM,))


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[attribute.side]", "has “attribute”, but can have only"),
        ('[attributes.side]\nvalues = "left"', "must be a list"),
        ('[attributes.status]\nvalues = ["a", "b"]', "“status” twice"),
        ("[attributes", "broken TOML"),
    ],
)
def test_a_faulty_schema_file_is_refused(save, toml, message):
    with pytest.raises(InputError, match=f"schema.toml: .*{message}"):
        load_schema(save("schema.toml", toml))
