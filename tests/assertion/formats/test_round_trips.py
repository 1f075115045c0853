"""Export then import gives back the same text, spans, labels, raters and meta."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from assertion import ATTRIBUTES, STANDARD, Attribute, Cue, Document, Mention, Question, Quote, Schema
from assertion.formats import ReadOptions, Summary, read, write

NAMES = {
    "jsonl": "out.jsonl",
    "csv": "out.csv",
    "tsv": "out.tsv",
    "xlsx": "out.xlsx",
    "parquet": "out.parquet",
    "brat": "out.zip",
    "bioc": "out.xml",
    "bioc-json": "out.json",
    "label-studio": "out.json",
    "inline": "out",
}
PIECES = [
    *["fever", "no", " ", "  ", "\r\n", "\n", "\r", "\t", "\f", "😀", "é", "e\u0301", "测", "\ufeff", "\u2028", "\x85"],
    *['"', "'", ",", ";", "\\", "=1", "-", "<", "&", "&lt;", "&amp;", "<CONDITION>", "</condition", "]]>", "_x000D_"],
    *["NA", "<r>", "</r>", "{", "["],
]
IDS = ["007", "7", "n1", "N1", "a/b", "../up", "=1+1", "é 😀", "con", "x" * 300, ".hidden", "a.txt", "NA"]
META = [{}, {"patient": "0012"}, {"patient": 5, "kind": "ED\r\nnote", "more": {"a": [1, None]}, "text": "x"}]


def is_trim(words):
    return words and words == words.strip()


@st.composite
def corpora(draw):
    raters = draw(st.sampled_from([[None], ["ann"], ["ann", "Dr. Bo/é"]]))
    documents = []
    for id in draw(st.lists(st.sampled_from(IDS), min_size=1, max_size=3, unique=True)):
        text = "".join(draw(st.permutations(["pain", *draw(st.lists(st.sampled_from(PIECES), max_size=10))])))
        meta = draw(st.sampled_from(META))
        if draw(st.integers(0, 5)) == 5:
            documents.append(Document(id, text, meta))
            continue
        for rater in raters:
            pairs = draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2), max_size=4))
            spans = sorted({(min(pair), max(pair)) for pair in pairs if is_trim(text[min(pair) : max(pair)])})
            choices = [*([None, *values] for values in ATTRIBUTES.values()), [None, "R50.9", "HP:1 a%20"]]
            mentions = [Mention(*span, *(draw(st.sampled_from(each)) for each in choices)) for span in spans]
            documents.append(Document(id, text, meta, mentions, rater))
    return documents


TEXT = "😀 No chest\r\npain or fever."
CROSSING = [Mention(5, 16, "absent", "recent", "patient"), Mention(12, 25, "ambiguous", "hypothetical", "other")]


@pytest.mark.parametrize("format", NAMES)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(documents=corpora())
@example(documents=[Document("1", TEXT, {}, [*CROSSING, Mention(20, 25, temporality="historical")])])
def test_export_then_import_gives_the_same(format, documents):
    documents = [*documents, Document("last", "Cough.", {}, [Mention(0, 5, "present")])]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, NAMES[format])
        write(documents, path, format)
        back = list(read(path))
    for document in back:
        if document.mentions:
            document.mentions.sort(key=lambda mention: mention.span)
    assert back == documents


def test_only_the_exchange_format_holds_cues_and_the_others_say_so(tmp_path):
    mention = Mention(3, 8, "absent", cues=(Cue("status", "absent", "no", 0, 2, 2, 9),), confidence={"status": 0.9})
    documents = [Document("1", "No fever.", {}, [mention])]
    assert write(documents, tmp_path / "out.jsonl").notes == []
    assert list(read(tmp_path / "out.jsonl")) == documents
    assert "without their cues" in write(documents, tmp_path / "out.xml", "bioc").notes[0]


@pytest.mark.parametrize(
    ("format", "document", "said"),
    [
        ("brat", Document("1", "pain\nmore", {}, [Mention(0, 5)]), "line break"),
        ("brat", Document("a/b", "pain"), "can't be a file's name"),
        ("inline", Document("1", TEXT, {}, CROSSING), "cross another"),
        ("bioc", Document("1", "page\fpage"), "control characters"),
        ("label-studio", Document("1", "pain", {}, [], "ann"), "whoever imports"),
    ],
)
def test_an_export_says_what_it_cannot_hold(tmp_path, format, document, said):
    assert said in " ".join(write([document], tmp_path / NAMES[format], format).notes)


@pytest.mark.parametrize("format", [*NAMES, "omop"])
def test_a_failed_export_leaves_nothing(tmp_path, format):
    def failing():
        yield Document("1", "pain", {}, [Mention(0, 4)])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(failing(), tmp_path / NAMES.get(format, "out.csv"), format)
    assert list(tmp_path.iterdir()) == []


def test_an_export_does_not_replace_a_folder_that_holds_something(save):
    folder = save("mine", {"keep.txt": "kept"})
    with pytest.raises(ValueError, match="exists already"):
        write([Document("1", "pain")], folder, "brat")
    assert [path.name for path in folder.iterdir()] == ["keep.txt"]


@pytest.mark.parametrize("format", NAMES)
def test_a_studys_own_attributes_come_back_even_where_they_share_a_value(tmp_path, format):
    own = Attribute("severity", ("very mild", "absent", "3+"), default="absent"), Attribute("side", ("left", "other"))
    schema = Schema((STANDARD["status"], *own))
    labels = [
        {"status": "absent", "severity": "3+"},
        {"severity": "absent", "side": "other"},
        {"severity": "very mild"},
    ]
    documents = [
        Document("1", "a b c", {}, [Mention.labelled(2 * n, 2 * n + 1, each) for n, each in enumerate(labels)])
    ]
    write(documents, tmp_path / NAMES[format], format, schema)
    assert list(read(tmp_path / NAMES[format], options=ReadOptions(schema=schema))) == documents


@pytest.mark.parametrize("format", NAMES)
def test_types_and_answers_come_back_with_or_without_mentions(tmp_path, format):
    types = Attribute("type", ("finding", "drug", "lab test"), "finding")
    schema = Schema((*STANDARD.attributes, types), (Question("embolism", "Any embolism?", ("yes", "no", "not sure")),))
    mentions = [Mention.labelled(0, 7, {"type": "drug"}), Mention.labelled(9, 12, {"type": "lab test"})]
    documents = [
        Document("1", "Heparin, INR", {}, mentions, "ann", answers={"embolism": "yes"}),
        Document("1", "Heparin, INR", {}, None, "bo", answers={"embolism": "not sure"}),
        Document("2", "Well", {}, [], "ann", answers={"embolism": "no"}),
    ]
    write(documents, tmp_path / NAMES[format], format, schema)
    assert list(read(tmp_path / NAMES[format], options=ReadOptions(schema=schema))) == documents
    summary = Summary()
    plain = list(read(tmp_path / NAMES[format], options=ReadOptions(label_map={"*=*": "ignore"}), summary=summary))
    assert not any(document.answers for document in plain)
    assert "Answers to “embolism”, left out" in " ".join(summary.notes) or plain[-1].meta == {"embolism": "no"}


def test_unplaced_quotes_come_back_or_are_counted(tmp_path):
    documents = [Document("1", "Cough.", {}, [Mention(0, 5)], unplaced=[Quote("cough", {"status": "absent"}, "R05")])]
    write(documents, tmp_path / "out.jsonl")
    assert list(read(tmp_path / "out.jsonl")) == documents
    assert "not in their note, left out" in write(documents, tmp_path / "out.csv", "csv").notes[0]


def test_a_note_too_long_for_excel_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(ValueError, match="“n1” is too long for Excel"):
        write([Document("n1", "pain " * 7000, {}, [Mention(0, 4)])], tmp_path / "out.xlsx", "xlsx")
    assert list(tmp_path.iterdir()) == []
