"""What keeps an import from making false gold: flags, edges, offset units and quotes."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import Mention, Quote
from assertion.formats import ReadOptions, align_quotes, preview, read

TEXT = "No rash. Has gout."
SPANS = "T1\tProblem 3 7\trash\nT2\tProblem 13 17\tgout\n"


def labels(rows):
    return [row[3:] for row in rows]


def test_a_flag_that_only_a_later_note_uses_still_gives_every_mention_its_default(save, found, notes_on):
    path = save("p", {"a.txt": TEXT, "a.ann": SPANS, "b.txt": TEXT, "b.ann": SPANS + "A1\tNegated T1\n"})
    assert labels(found(path)) == [("present",), ("present",), ("absent",), ("present",)]
    assert "Mentions with no Negated, taken as present: 3." in notes_on(path)
    assert preview(path).summary.labelled == {"status": 4}
    assert labels(found(path, label_map={"Negated=": "ignore"})) == [(), (), ("absent",), ()]


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("Family\tArg:<ENTITY>", [("patient",), ("patient",)]),
        ("Negation Arg:<SICK>", [("present",), ()]),
        ("Negation Arg:<EVENT>", [(), ()]),
        ("Assertion Arg:Symptom|Disease, Value:Negated|Possible", [("present",), ("present",)]),
        ("Assertion Arg:Symptom|Disease, Value:Negated|Present", [(), ()]),
    ],
)
def test_brats_configuration_says_which_spans_could_have_had_a_flag(save, found, attribute, expected):
    conf = f"<SICK>=Symptom\n[entities]\nSymptom\n\tDisease\n[events]\nOnset\n[attributes]\n{attribute}\n"
    spans = "T1\tSymptom 3 7\trash\nT2\tDisease 13 17\tgout\n"
    path = save("p", {"a.txt": TEXT, "a.ann": spans, "annotation.conf": conf})
    assert labels(found(path)) == labels(found(path / "a.ann")) == expected


def test_a_flag_that_the_user_explains_has_a_default_too(save, found):
    path = save("p", {"a.txt": TEXT, "a.ann": SPANS + "A1\tOld T2\n"})
    assert labels(found(path, label_map={"Old=true": "historical"})) == [("recent",), ("historical",)]


def test_an_empty_cell_is_the_default_only_in_a_column_that_never_says_no(save, found):
    rows = f"id,text,mention,negated,family\n1,{TEXT},rash,yes,no\n1,{TEXT},gout,,\n"
    assert labels(found(save("n.csv", rows))) == [("absent", "patient"), ("present",)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_bioc_that_marks_only_exceptions_gets_its_defaults(save, found, encoding):
    def document(id, **infons):
        annotation = {"infons": infons, "locations": [{"offset": 3, "length": 4}], "text": "rash"}
        return {"id": id, "passages": [{"offset": 0, "text": TEXT, "annotations": [annotation]}]}

    documents = [document(1), document(2, negation="True"), document(3, negation="True", uncertainty="True")]
    path = save("a.json", json.dumps({"documents": documents}), encoding)
    assert labels(found(path)) == [("present",), ("absent",), ("ambiguous",)]


def test_an_empty_ann_file_is_unrated(save, notes_on):
    path = save("p", {"a.txt": TEXT, "a.ann": "\n"})
    assert [note.mentions for note in read(path)] == [None]
    assert "taken as unrated" in notes_on(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.jsonl", json.dumps({"id": "n", "text": TEXT, "mentions": [{"start": 12, "end": 17}]})),
        ("n.csv", f"id,text,start,end\nn,{TEXT},12,17\n"),
        ("n", {"n.txt": TEXT, "n.ann": "T1\tProblem 12 17\t gout\n"}),
    ],
)
def test_white_space_at_a_spans_edge_is_trimmed(save, found, notes_on, name, content):
    assert found(save(name, content)) == [("n", None, "gout")]
    assert "trimmed of white space at their start or end: 1" in notes_on(save(name, content))


def test_a_byte_order_mark_is_counted_only_where_there_is_one(save, found, refusal):
    files = {"a.txt": TEXT, "a.ann": "T1\tProblem 4 8\trash\n"}
    assert found(save("marked", files, "utf-8-sig")) == [("a", None, "rash")]
    assert "quoted as “rash”" in refusal(save("plain", files))


def test_a_short_quote_does_not_move_right_offsets(save, found, notes_on):
    path = save("p", {"a.txt": "Seen.\r\nNo nausea.", "a.ann": "T1\tProblem 10 16\tnause\n"}, "utf-8-sig")
    assert found(path) == [("a", None, "nausea")]
    assert notes_on(path) == "Mentions whose quote only nearly matches the text at their offsets: 1."


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(
    st.lists(st.sampled_from(["😀", "é", "\r\n", " ", "x"]), max_size=12).map("".join),
    st.sampled_from([("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)]),
    st.sampled_from(["\r\n", "\n"]),
)
def test_two_conversions_are_made_at_once(tmp_path_factory, before, unit, line_end):
    start = len(before.replace("\r\n", line_end).encode(unit[0])) // unit[1]
    folder = tmp_path_factory.mktemp("p")
    (folder / "a.txt").write_bytes(f"{before}gout".encode())
    (folder / "a.ann").write_text(f"T1\tProblem {start} {start + 4}\tgout\n")
    assert [note.mentions for note in read(folder)] == [[Mention(len(before), len(before) + 4)]]


def test_an_annotation_with_no_quote_does_not_stop_a_conversion(save, found):
    path = save("p", {"a.txt": "Seen.\r\n\r\nGout, rash.", "a.ann": "T1\tProblem 7 11\tGout\nT2\tProblem 13 17\t\n"})
    assert [words for *_, words in found(path)] == ["Gout", "rash"]


def test_offsets_that_cut_a_word_are_counted(save, notes_on):
    table = "id,text,start,end\nn1, No fever,3,8\nn2,No fever,3,8\nn3,gout,0,4\n"
    assert "inside a word, whose offsets may be wrong: 1." in notes_on(save("t.csv", table))


def test_quotes_are_read_as_tools_spell_them(save, found):
    text = "Sore\r\nthroat or ear"
    assert found(save("p", {"a.txt": text, "a.ann": "T1\tProblem 0 5;6 12\tSore\r throat\n"}))[0][2] == text[:12]
    assert found(save("q", {"a.txt": text, "a.ann": "T1\tProblem 0 4;16 19\tSore … ear\n"}))[0][2] == text
    result = [{"value": {"start": 0, "end": 12, "text": "Sore\\n\\nthroat", "labels": ["Problem"]}}]
    tasks = [{"id": 1, "data": {"text": text}, "completions": [{"result": result}]}]
    assert found(save("old.json", json.dumps(tasks)))[0][2] == text[:12]


def test_offsets_that_stop_a_letter_short_are_mended(save, found):
    assert found(save("p", {"a.txt": "Has ulcers.", "a.ann": "T1\tProblem 4 9\tulcers\n"})) == [("a", None, "ulcers")]


def test_labels_and_codes_that_find_no_place_are_counted(save, notes_on):
    more = "A1\tSeverity T1 mild\nN1\tReference T2 ICD:M10\nN2\tReference T2 ICD:M1A\n"
    said = notes_on(save("p", {"a.txt": TEXT, "a.ann": SPANS + more}))
    assert "Labels under “Severity”, left out" in said
    assert "Further codes of a mention, left out since it holds one: 1" in said
    record = {"id": "n", "text": TEXT, "mentions": [{"start": 3, "end": 7, "side": "left"}], "spans": [{"start": 1}]}
    said = notes_on(save("n.jsonl", json.dumps(record)))
    assert "Labels under “side”, left out" in said
    assert "Annotations under “spans”" in said


NOTE = "Chest pain at rest. Pain eased. No family history. Shortness of\nbreath; type 2 diabetes; pain again."


@pytest.mark.parametrize(
    ("quotes", "starts", "unplaced"),
    [
        (["pain", "pain"], [6, 20], []),
        (["pain", "chest pain", "pain"], [0, 20, 89], []),
        (["chest pain", "chest pain"], [0], ["chest pain"]),
        (["shortnes of breath"], [51], []),
        (["Chest-pain."], [0], []),
        (["MI", "type 1 diabetes", "fever", " "], [], ["MI", "type 1 diabetes", "fever", " "]),
    ],
)
def test_quotes_are_aligned_in_order_or_returned(quotes, starts, unplaced):
    mentions, missing = align_quotes(NOTE, [Quote(words, {}) for words in quotes])
    assert ([mention.start for mention in mentions], [quote.text for quote in missing]) == (starts, unplaced)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.csv", "id,mention,status\nn,pain,present\nn,pain,absent\nn,fever,present\n"),
        (
            "run.jsonl",
            '{"id": "n", "mentions": [{"text": "pain", "status": "present"}, '
            '{"text": "pain", "start": 500, "end": 504, "status": "absent"}, {"text": "fever", "status": "present"}]}',
        ),
    ],
)
def test_a_systems_output_needs_no_text_and_no_offsets_but_a_persons_is_not_guessed(save, refusal, name, content):
    [note] = read(save(name, content), options=ReadOptions(text_of={"n": NOTE}.get))
    assert (note.text, note.mentions) == (NOTE, [Mention(6, 10, "present"), Mention(20, 24, "absent")])
    assert note.unplaced == [Quote("fever", {"status": "present"})]
    assert "occurs 3 times" in refusal(save(name, content), text_of={"n": NOTE}.get, by_people=True)
    assert "no known note has that id" in refusal(save(name, content), text_of={}.get)
