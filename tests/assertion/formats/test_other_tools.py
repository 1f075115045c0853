"""i2b2, INCEpTION, MedTator, doccano, PubTator and Parquet."""

import datetime
import json
import sys
from decimal import Decimal

import cassis
import pandas as pd
import pytest

from assertion import STANDARD, Attribute, Document, Mention, Schema
from assertion.formats import ReadOptions, preview, read, write

I2B2_TEXT = "HISTORY :\r\n\r\n No  Chest Pain on aspirin .\r\nMother had gout ."
CON = 'c="chest pain" 3:1 3:2||t="problem"\nc="aspirin" 3:4 3:4||t="treatment"\n'
AST = (
    'c="gout" 4:2 4:2||t="problem"||a="associated_with_someone_else"\r\nc="chest pain" 3:1 3:2||t="problem"||a="absent"'
)


@pytest.mark.parametrize("folders", [("", "", ""), ("txt/", "concept/", "ast/")])
def test_i2b2_is_read_by_line_and_word(save, found, folders):
    names = [folder + name for folder, name in zip(folders, ("r.txt", "r.con", "r.ast"), strict=True)]
    path = save("p", dict(zip(names, (I2B2_TEXT, CON, AST), strict=True)))
    assert found(path) == [("r", None, "Chest Pain", "absent", "patient"), ("r", None, "gout", "other")]


def test_i2b2_fills_a_studys_own_assertions_and_types(save, found):
    six = "present", "absent", "possible", "conditional", "hypothetical", "associated_with_someone_else"
    schema = Schema((Attribute("type", ("problem", "treatment")), Attribute("assertion", six), STANDARD["status"]))
    assert [row[2:] for row in found(save("p", {"r.txt": I2B2_TEXT, "r.con": CON, "r.ast": AST}), schema=schema)] == [
        ("Chest Pain", "absent", "problem", "absent"),
        ("aspirin", "treatment"),
        ("gout", "problem", "associated_with_someone_else"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [('c="gout" 9:0 9:0||t="problem"', "no word at 9:0"), ('c="gout" 4:0 4:0||t="problem"', "quoted"), ("?", "not an")],
)
def test_faulty_i2b2_is_refused_with_its_line(save, refusal, line, message):
    said = refusal(save("p", {"r.txt": I2B2_TEXT, "r.con": CON + line}))
    assert said.startswith("p/r.con, line 3: ")
    assert message in said


def xmi(*annotations, text="😀\r\nNo gout or rash"):
    """Written by DKPro Cassis, so that its offsets in UTF-16 are not our own work."""
    types = cassis.TypeSystem()
    finding = types.create_type("webanno.custom.Finding")
    token = types.create_type("de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token")
    for name, kind in ("assertion", "String"), ("identifier", "String"), ("family", "Boolean"):
        types.create_feature(finding, name, f"uima.cas.{kind}")
    cas = cassis.Cas(types, sofa_string=text)
    cas.add_all([token(begin=3, end=5), *(finding(begin=6, end=10, **features) for features in annotations)])
    return cas.to_xmi(pretty_print=True)


def test_xmi_is_read_with_its_utf_16_offsets(save):
    [note] = read(save("n1.xmi", xmi({"assertion": "negated", "identifier": "M10", "family": False})))
    assert note == Document("n1", "😀\r\nNo gout or rash", {}, [Mention(6, 10, "absent", None, "patient", "M10")])


def test_an_inception_project_gives_its_raters_finished_work_or_its_curation(save, notes_on):
    def packed(user, *annotations):
        return save("inner.zip", {f"{user}.xmi": xmi(*annotations), "TypeSystem.xml": ""}).read_bytes()

    states = {"ann": "FINISHED", "bo": "FINISHED", "cy": "IN_PROGRESS"}
    works = [{"name": "n1.txt", "user": user, "state": state} for user, state in states.items()]
    files = {
        "exportedproject.json": json.dumps({"annotation_documents": works}),
        "annotation/n1.txt/INITIAL_CAS.zip": packed("INITIAL_CAS"),
        "annotation/n1.txt/ann.zip": packed("ann", {"assertion": "present"}),
        "annotation/n1.txt/bo.xmi": xmi(),
        "annotation/n1.txt/cy.zip": packed("cy", {"assertion": "present"}),
        "annotation/n2.txt/INITIAL_CAS.zip": packed("INITIAL_CAS"),
        "curation/n1.txt/CURATION_USER.zip": packed("CURATION_USER", {"assertion": "absent"}),
    }
    path = save("project.zip", files)
    assert [(note.id, note.rater, note.mentions) for note in read(path)] == [
        ("n1", "ann", [Mention(6, 10, "present")]),
        ("n1", "bo", []),
        ("n1", "cy", None),
        ("n2", None, None),
    ]
    assert "Files under “curation”, left out" in notes_on(path)
    [curated] = read(path, options=ReadOptions(sheet="curation"))
    assert (curated.rater, curated.mentions) == (None, [Mention(6, 10, "absent")])


def test_an_inception_project_with_no_xmi_says_how_to_export_it(save, refusal):
    assert "UIMA CAS XMI" in refusal(save("p.zip", {"exportedproject.json": "{}", "annotation_ser/a/ann.ser": "?"}))


def medtator(certainty):
    tags = f'<AE spans="6~10,14~18" text="gout...rash" id="A0" certainty="{certainty}" comment="NA"/><LK id="L0"/>'
    return f'<?xml version="1.0"?>\n<TASK>\n<TEXT><![CDATA[😀 No gout or rash]]></TEXT><TAGS>{tags}</TAGS></TASK>'


@pytest.mark.parametrize("names", [("A/n.txt.xml", "B/n.txt.xml"), ("A_n.txt.xml", "B_n.txt.xml")])
def test_medtators_raters_are_told_by_folder_or_prefix(save, found, names):
    path = save("p", {names[0]: medtator("negated"), names[1]: medtator("possible"), "task.dtd": ""})
    assert found(path) == [("n", "A", "gout or rash", "absent"), ("n", "B", "gout or rash", "ambiguous")]
    assert found(path, columns={"rater": ""})[0][1] is None
    assert preview(path).summary.notes[0] == "Relations and labels of a whole note, left out: 2."


def test_xml_that_is_read_whole_may_not_declare_entities(save, refusal):
    assert "declares entities" in refusal(save("a.xmi", '<!DOCTYPE a [<!ENTITY e "e">]><a>&e;</a>'))


@pytest.mark.parametrize(
    "spans",
    [
        {"label": [[3, 7, "Absent"]]},
        {"labels": [[3, 7, "Absent"]]},
        {"entities": [{"id": 1, "start_offset": 3, "end_offset": 7, "label": "Absent"}], "relations": []},
    ],
)
def test_doccano_has_a_file_for_each_rater(save, spans):
    note = {"id": 5, "text": "No gout", "mrn": "01"}
    path = save("export.zip", {"ann.jsonl": json.dumps(note | spans), "bo.jsonl": json.dumps(note | {"label": []})})
    assert list(read(path)) == [
        Document("5", "No gout", {"patient": "01"}, [Mention(3, 7, "absent")], "ann"),
        Document("5", "No gout", {"patient": "01"}, None, "bo"),
    ]


def test_pubtator_counts_over_the_title_and_the_abstract(save, notes_on):
    lines = ["7|t|Gout | a case", "7|a|Aspirin and rash.", "7\t0\t4\tGout\tDisease\t-1"]
    lines += ["7\t14\t21\tAspirin\tChemical\tD1", "7\t26\t30\trash\tDisease\tD2|D3", "7\tCID\tD1\tD2", "", "8|t|Well"]
    path = save("corpus.txt", "\r\n".join(lines))
    assert list(read(path)) == [
        Document("7", "Gout | a case\nAspirin and rash.", {}, [Mention(0, 4), Mention(26, 30, code="D2")]),
        Document("8", "Well"),
    ]
    assert "Relations, left out: 1" in notes_on(path)


def test_parquet_from_pandas_keeps_ids_and_dates(tmp_path):
    day = datetime.date(2020, 3, 1)
    table = {"note_id": [2**62 + 1, 2], "mrn": [12.0, None], "text": ["No gout", "Well"], "seen": [day, None]}
    pd.DataFrame(table, index=[5, 9]).to_parquet(tmp_path / "notes.parquet", index=True)
    assert list(read(tmp_path / "notes.parquet")) == [
        Document(str(2**62 + 1), "No gout", {"patient": "12", "seen": "2020-03-01"}),
        Document("2", "Well"),
    ]


def test_parquet_may_hold_the_exchange_format_and_pandas_reads_an_export(tmp_path):
    mentions = [{"start": 3, "end": 7, "status": "absent"}]
    pd.DataFrame([{"id": "n", "text": "No gout", "mentions": mentions}]).to_parquet(tmp_path / "in.parquet")
    write(read(tmp_path / "in.parquet"), tmp_path / "out.parquet", "parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")[["start", "end", "status"]].to_dict("records") == mentions


def test_parquet_that_is_damaged_or_lacks_its_package_is_refused_in_a_line(save, refusal, monkeypatch):
    assert "damaged" in refusal(save("a.parquet", b"PAR1 cut short"))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert refusal(save("a.parquet", b"PAR1")).endswith("pip install pyarrow")


def test_a_whole_decimal_in_parquet_is_an_id_without_its_zeros(tmp_path):
    table = {"id": [Decimal("70.000")], "text": ["Well"], "dose": [Decimal("2.50")]}
    pd.DataFrame(table).to_parquet(tmp_path / "notes.parquet")
    assert list(read(tmp_path / "notes.parquet")) == [Document("70", "Well", {"dose": "2.50"})]
