"""Faulty documents, stray bytes, and formats that are not read."""

import json

import pytest

from assertion.formats import ReadOptions, Summary, preview, read
from assertion.formats.common import file_reading

LINES = '{"id": "a", "text": 1}\n{"id": "good", "text": "Gout"}\n{"id": \n'
ROWS = "id,text,start,end\na,Gout,0,x\ngood,Gout,0,4\nb,Gout,0,9\na,Gout,0,4\n"
BRAT = {"a.txt": "Gout", "a.ann": "T1\tProblem 0 4\tRash", "good.txt": "Gout", "z.txt": "Gout", "z.ann": "?"}
TASKS = [{"id": id, "data": {"text": text}} for id, text in [(1, "s3://a/b.txt"), ("good", "Gout"), (3, None)]]


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("n.jsonl", LINES, ["n.jsonl, line 1: ", "n.jsonl, line 3: "]),
        ("n.csv", ROWS, ["n.csv, line 2: ", "n.csv, line 4: "]),
        ("p", BRAT, ["p/a.ann, line 1: ", "p/z.ann, line 1: "]),
        ("t.json", json.dumps(TASKS), ["task 1: the task holds a file's address", "task 3: "]),
        ("texts", {"a.docx": "?", "good.txt": "Gout", "z.txt": "\0"}, ["texts/a.docx: ", "texts/z.txt, line 1: "]),
    ],
)
def test_faults_are_listed_together_and_one_option_takes_the_rest(save, refusal, name, content, places):
    path, summary = save(name, content), Summary()
    heading, *listed, advice = refusal(path).split("\n")
    assert (heading, "--skip-faulty" in advice) == ("2 faults were found:", True)
    assert str(preview(path).error) == refusal(path)
    assert [note.id for note in read(path, options=ReadOptions(skip_faulty=True), summary=summary)] == ["good"]
    for lines in listed, summary.notes:
        assert all(place in line for place, line in zip(places, lines, strict=True))


def test_a_file_with_nothing_sound_is_refused_even_when_skipping(save, refusal):
    assert refusal(save("n.jsonl", '{"id": "a"}'), skip_faulty=True).endswith("is not a string")


def test_reading_stops_once_there_are_very_many_faults(save, refusal, monkeypatch):
    monkeypatch.setattr(file_reading, "MOST_FAULTS", 3)
    assert refusal(save("n.jsonl", '{"id": "a"}\n' * 50)).startswith("4 faults")


@pytest.mark.parametrize("gap", [0, 40_000])
@pytest.mark.parametrize("stray_first", [True, False])
@pytest.mark.parametrize("name", ["n.csv", "n.txt"])
def test_a_stray_byte_in_utf_8_is_named_by_its_line(save, refusal, name, stray_first, gap):
    odd = ["1,Can’t swallow".encode(), "2,37°".encode("cp1252")][:: -1 if stray_first else 1]
    content = b"\n".join([b"id,text", odd[0], *[b"3,Quite well"] * gap, odd[1]])
    assert f"line {2 if stray_first else 3 + gap}: the file is in UTF-8" in refusal(save(name, content))


@pytest.mark.parametrize("digits", [19, 20, 30])
@pytest.mark.parametrize("shape", ["{}", "[{}]"])
def test_a_huge_number_keeps_every_digit(save, digits, shape):
    huge = "9" * digits
    record = f'{{"id": {huge}, "text": "Gout", "meta": {{"patient": {huge}, "more": [{huge}, 1.5, 7]}}}}'
    [note] = read(save("n.json", shape.format(record)))
    assert (note.id, note.meta) == (huge, {"patient": huge, "more": [huge, 1.5, 7]})


def test_files_that_a_mixed_upload_leaves_out_are_named(save):
    shown = preview(save("mixed", {"a.txt": "Gout", "b.txt": "Rash", "more.xlsx": "PK"}))
    assert shown.summary.unread_files == ["more.xlsx"]
    assert "Files that were not read: more.xlsx." in shown.summary.notes


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "#FORMAT=WebAnno TSV 3.3\n#Text=No gout\n", "WebAnno TSV"),
        ("a.json", '{"%TYPES": {}}', "UIMA CAS JSON"),
        ("a.txt", "No O\ngout B-Problem\nor O\nrash B-Problem\n. O\n", "CoNLL"),
        ("a.jsonl", '{"text": "Gout", "_task_hash": 1, "spans": []}', "Prodigy"),
        ("a.json", '{"resourceType": "Bundle"}', "FHIR"),
        ("a.txt", "{\\rtf1 Gout}", "RTF"),
        ("a.xml", '<?xml version="1.0"?>\n<ClinicalDocument/>', "CDA"),
        ("a.csv", '"annotation_id","annotator","label","text"\n1,1,[],Gout\n', "Label Studio's CSV"),
        ("a.tsv", "annotation_id\tannotator\tlabel\ttext\n1\t1\t[]\tGout\n", "Label Studio's CSV or TSV"),
        ("a.sav", "?", ".sav files can't be read"),
        ("a.zip", {"a.pdf": "?"}, ".pdf files can't be read"),
        (
            "a.json",
            '[{"id": 1, "data": {"text": "<b>Gout</b>"}, "annotations": '
            '[{"result": [{"value": {"start": "/b[1]", "startOffset": 0}}]}]}]',
            "marks HTML",
        ),
    ],
)
def test_a_format_that_is_recognised_but_not_read_is_named(save, refusal, name, content, message):
    assert message in refusal(save(name, content))
