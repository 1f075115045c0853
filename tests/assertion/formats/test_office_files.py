"""Word and Excel files read as they show."""

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from assertion.formats import read


def run(words, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{words}</w:t></w:r>"


def field(inner):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{inner}</w:ffData></w:fldChar></w:r>'


ENTRIES = '<w:listEntry w:val="Left"/><w:listEntry w:val="Right"/>'


@pytest.mark.parametrize(
    ("runs", "text", "said"),
    [
        (run("5") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5µg", ""),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', "≥☑", ""),
        ('<w:r><w:sym w:font="Webdings" w:char="F021"/></w:r>', "\ufffd", "no known character"),
        (run("10") + run("9", '<w:vertAlign w:val="superscript"/>'), "10⁹", ""),
        (field(f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>'), "Right", ""),
        (field(f"<w:ddList>{ENTRIES}</w:ddList>"), "Left", ""),
        (field("<w:checkBox><w:checked/></w:checkBox>") + field("<w:checkBox/>"), "☒☐", ""),
        (field('<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒", ""),
        (run("a", "<w:vanish/>") + run("b", "<w:dstrike/>") + run("c", '<w:strike w:val="0"/>'), "c", "left out: 2"),
        (run("a", '<w:rStyle w:val="Prompt"/>') + run("b"), "b", "hidden or struck-out"),
    ],
)
def test_word_gives_what_the_page_shows(tmp_path, notes_on, runs, text, said):
    word = docx.Document()
    word.styles.add_style("Prompt", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    word.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    word.save(tmp_path / "a.docx")
    assert [note.text for note in read(tmp_path / "a.docx")] == [text]
    assert said in notes_on(tmp_path / "a.docx")


def test_word_headers_footers_and_list_numbers_are_counted(tmp_path, notes_on):
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "Allergic to penicillin"
    word.sections[0].footer.paragraphs[0].text = "Page 1"
    word.sections[0].first_page_footer.paragraphs[0].text = " "
    word.add_paragraph("Gout", "List Number")
    for text, style, number in ("Rash", None, 1), ("Plan", "List Number", 0):
        word.add_paragraph(text, style).paragraph_format.element.get_or_add_pPr().append(
            parse_xml(f'<w:numPr {nsdecls("w")}><w:numId w:val="{number}"/></w:numPr>')
        )
    word.save(tmp_path / "a.docx")
    assert [note.text for note in read(tmp_path / "a.docx")] == ["Gout\nRash\nPlan"]
    assert "headers and footers in Word files, left out: 2." in notes_on(tmp_path / "a.docx")
    assert "list numbers and bullets in Word files, left out: 2." in notes_on(tmp_path / "a.docx")


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, merged=(), **formats):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for cell, format in formats.items():
            book.active[cell].number_format = format
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return workbook


def test_a_merged_cell_belongs_to_each_of_its_rows(workbook):
    rows = [["text", "seen", "mrn"], [None, "day"], ["One", 1, "p1"], ["Two"], ["Three"]]
    notes = read(workbook(rows, ["A1:A2", "C1:C2", "C3:C4"]))
    assert [(note.text, note.meta.get("patient")) for note in notes] == [("One", "p1"), ("Two", "p1"), ("Three", None)]


@pytest.mark.parametrize(
    ("value", "format", "shown"),
    [
        (1234567, "000\\-00\\-0000", "001-23-4567"),
        (42, '"MRN"0000', "MRN0042"),
        (123456, "000", "123456"),
        (250, "0.00", "250.00"),
        (38.9, "000.0", "038.9"),
        (1.256, "0.0", "1.256"),
        (12000, "#,##0", "12000"),
    ],
)
def test_a_number_keeps_the_form_that_it_shows_in(workbook, value, format, shown):
    [note] = read(workbook([["text", "value"], ["Well", value]], B2=format, XFD9="0"))
    assert note.meta == {"value": shown}


def test_what_excel_has_cut_or_rounded_is_flagged(workbook, notes_on, refusal):
    assert "probably cut short: 1" in notes_on(workbook([["text"], ["x" * 32_767], ["x" * 32_766]]))
    assert "rounded the patient" in refusal(workbook([["text", "mrn"], ["Well", 1.23456789012345e19]]))
