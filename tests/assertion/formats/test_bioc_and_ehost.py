import json

import bioc
import pytest
from bioc import biocjson, biocxml

from assertion import Document, Mention
from assertion.formats import read, write


def collection(body, prologue=""):
    return f'<?xml version="1.0"?>{prologue}<collection><document><id>007</id>{body}</document></collection>'


def annotation(start, words, **infons):
    listed = "".join(f'<infon key="{name}">{value}</infon>' for name, value in infons.items())
    return f'<annotation>{listed}<location offset="{start}" length="{len(words)}"/><text>{words}</text></annotation>'


def test_passages_and_sentences_are_joined_at_their_offsets(save):
    body = f"""<infon key="MRN">12</infon><passage><offset>100</offset><text>Title</text></passage>
        <passage><offset>106</offset><sentence><offset>106</offset><text>Seen.</text></sentence>
        <sentence><offset>112</offset><text>No fever.</text>
        {annotation(115, "Fever", negation="True", CUI="C1", term="Pyrexia")}</sentence></passage>"""
    expected = Document("007", "Title\nSeen. No fever.", {"patient": "12"}, [Mention(15, 20, "absent", code="C1")])
    assert list(read(save("a.xml", collection(body, '<!DOCTYPE collection SYSTEM "BioC.dtd">')))) == [expected]


def test_offsets_in_bytes_are_converted(save):
    body = f"""<passage><offset>0</offset><text>38°±1</text></passage>
        <passage><offset>8</offset><text>é rash</text>{annotation(11, "rash")}</passage>"""
    assert list(read(save("a.xml", collection(body)))) == [Document("007", "38°±1\né rash", {}, [Mention(8, 12)])]


def test_annotators_come_in_as_raters(save, found):
    marks = annotation(0, "Flu", annotator="ann", status="present") + annotation(0, "Flu", annotator="bo", neg="1")
    path = save("a.xml", collection(f"<passage><offset>0</offset><text>Flu</text>{marks}</passage>"))
    assert found(path) == [("007", "ann", "Flu", "present"), ("007", "bo", "Flu", "absent")]


@pytest.mark.parametrize("wrap", [lambda d: {"documents": [d]}, lambda d: [{"documents": [d]}], lambda d: d])
def test_json_may_be_a_collection_a_list_of_them_or_documents(save, wrap):
    document = {"id": 1, "passages": [{"offset": 0, "text": "Well"}]}
    assert list(read(save("a.json", json.dumps(wrap(document))), "bioc")) == [Document("1", "Well")]


@pytest.mark.parametrize(("format", "library"), [("bioc", biocxml), ("bioc-json", biocjson)])
def test_the_bioc_package_reads_and_validates_an_export(tmp_path, format, library):
    write([Document("n", "😀\r\nNo fever", {"patient": "p"}, [Mention(6, 11, "absent")])], tmp_path / "out", format)
    with (tmp_path / "out").open("rb") as stream:
        loaded = library.load(stream)
    bioc.validate(loaded)
    [found] = loaded.documents[0].passages[0].annotations
    assert (found.text, found.infons["status"], loaded.documents[0].infons["patient"]) == ("fever", "absent", "p")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (collection("&a;", '<!DOCTYPE collection [<!ENTITY a "aaaa">]>'), "declares entities"),
        (collection("&a;", '<!DOCTYPE collection [<!ENTITY a SYSTEM "other.txt">]>'), "declares entities"),
        (collection("<passage>" * 500 + "</passage>" * 500), "depth"),
        (collection("\n<passage>"), "line 2: broken XML"),
        (collection("".join(f"<passage><offset>{n}</offset><text>x</text></passage>" for n in (0, 10**12))), "limit"),
        (collection(f"<passage><offset>0</offset><text>Flu</text>\n{annotation(0, 'TB')}</passage>"), "line 2: doc"),
        ("<html/>", "not with <collection>"),
    ],
    ids=range(7),
)
def test_unsafe_or_faulty_xml_is_refused(save, refusal, content, message):
    assert message in refusal(save("a.xml", content))


def knowtator(annotator, spans, quote, value):
    listed = "".join(f'<span start="{start}" end="{end}"/>' for start, end in spans)
    return f"""<annotations textSource="n.txt">
        <annotation><mention id="i1"/><annotator>{annotator}</annotator>{listed}<spannedText>{quote}</spannedText>
        </annotation><stringSlotMention id="i2"><mentionSlot id="Assertion"/>
        <stringSlotMentionValue value="{value}"/></stringSlotMention>
        <classMention id="i1"><hasSlotMention id="i2"/><mentionClass id="Finding"/></classMention></annotations>"""


def test_an_ehost_project_is_read_with_javas_offsets(save, found):
    saved = knowtator("ann", [(20, 24), (6, 11)], "chest ... pain", "negated")
    path = save("p", {"corpus/n.txt": "😀 No chest or back pain", "saved/n.txt.knowtator.xml": saved})
    assert found(path) == [("n", "ann", "chest or back pain", "absent")]


def test_copies_of_an_ehost_project_are_its_raters(save, found):
    files = {}
    for rater, value in ("ann", "present"), ("bo", "possible"):
        files[f"{rater}/corpus/n.txt"] = "Flu?"
        files[f"{rater}/saved/n.txt.knowtator.xml"] = knowtator("default", [(0, 3)], "Flu", value)
    assert found(save("p.zip", files)) == [("n", "ann", "Flu", "present"), ("n", "bo", "Flu", "ambiguous")]


def test_an_ehost_note_that_was_saved_with_nothing_marked_is_unrated(save):
    path = save("p", {"corpus/n.txt": "Flu", "saved/n.txt.knowtator.xml": '<annotations textSource="n.txt"/>'})
    assert list(read(path)) == [Document("n", "Flu")]
