import csv
import datetime

import openpyxl
import pytest
import xlsxwriter

from assertion import Document, Mention
from assertion.formats import ReadOptions, preview, read, write
from assertion.formats.common.tables import csv_bytes, read_rows

CLEAN = 'Note ID,MRN,Kind,Note Text\n007,0012,ED,"Temp 38°, no rash;\nsaid ""fine"""\n008,0013,GP,Café – well\n'
NOTES = [
    Document("007", 'Temp 38°, no rash;\nsaid "fine"', {"Kind": "ED", "patient": "0012"}),
    Document("008", "Café – well", {"Kind": "GP", "patient": "0013"}),
]


def separated(separator):
    return csv_bytes(csv.reader(CLEAN.splitlines(keepends=True)), separator, bom=False).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *map(separated, ";\t|"),
        CLEAN.replace("ID,MRN,Kind,", "ID, MRN, Kind, ").replace(",0012,ED,", ", 0012, ED, ").replace("GP,", "GP, "),
        CLEAN.replace("007,", "007.0,").replace("008,", "008.0,"),
        "sep=;\n" + separated(";"),
        "Notes\nPulled in March, by the warehouse\n\n" + CLEAN,
        "Notes;;;\n;;;\n" + separated(";") + ";;;\n\n",
        CLEAN.replace("Note ID,MRN", " NOTE_ID ,mrn"),
        CLEAN.replace("008,", "Note ID,MRN,Kind,Note Text\n008,"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(save, content, encoding):
    assert list(read(save("notes.csv", content, encoding))) == NOTES


def test_excels_unicode_text_is_a_table_not_a_note(save):
    assert list(read(save("notes.txt", separated("\t"), "utf-16"))) == NOTES


def test_a_long_cell_and_a_late_accent_are_read(save):
    text = "pain " * 100_000
    path = save("notes.csv", f"id,text\n1,{text}\n2,38° fever\n", "cp1252")
    assert [document.text for document in read(path)] == [text, "38° fever"]


def test_a_database_dump_keeps_its_quotation_marks(save):
    assert [d.text for d in read(save("n.tsv", 'id\ttext\n1\t"Sharp" pain\n2\tWell\n'))] == ['"Sharp" pain', "Well"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,fever, cough\n", "line 2: the row has 3 cells"),
        ("id,text\n1,fever\nand cough\n", "line 3: the row has 1 cells"),
        ('id,text\n1,ok\n2,"fever\n3,cough\n', "line 3: a quotation mark"),
        ("id,text\n1,fever\n1,cough\n", "line 3: the id “1” came before"),
        ("id,text\n,fever\n", "line 2: the row has no id"),
        ("key,words\n1,fever\n", "choose the column for the note's text from “key”, “words”"),
        ("id,text,mention\n1,pain or pain,pain\n", "line 2: the mention “pain” occurs 2 times"),
        ("id,text,mention,start,end\n1,No fever,fever,2,7\n", "line 2: the mention at 2–7 is quoted as “fever”"),
        ("id,text,start,end\n1,No fever,3,8.5\n", "line 2: an offset must be a whole number"),
        ("id,text,start,end\n1,,3,8\n", "no row has the text"),
        ("id,mrn,text\n1,1.23457E+11,Well\n", "line 2: a spreadsheet has rounded the patient"),
        ("id,text\n1,Well\0\n", "line 2: this is not text: it has a NUL"),
        ("Extract\nkey,kind,words\n1,Report,Well\n", "from “key”, “kind”, “words”"),
        ("id,text\n", "no notes"),
        ("", "empty"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(save, refusal, content, message):
    assert message in refusal(save("notes.csv", content))


def test_columns_can_be_corrected(save, refusal):
    path = save("notes.csv", "key,who,words,text\n1,p1,No fever,other\n")
    options = ReadOptions(columns={"id": "KEY", "patient": "who", "text": "words"})
    assert list(read(path, options=options)) == [Document("1", "No fever", {"patient": "p1", "text": "other"})]
    assert "no column “whom”" in refusal(path, columns={"patient": "whom"})


def test_notes_with_no_id_get_the_same_one_in_any_file(save):
    [first, second] = read(save("a.csv", "text\nNo fever\nCough\n"))
    assert first.id != second.id
    assert list(read(save("b.csv", "text\nCough\n"))) == [second]


def test_a_notes_status_and_dates_are_not_labels_and_offsets(save):
    [note] = read(save("n.csv", "id,text,status,start,end\n1,No fever,Signed,2020-01-01,2020-01-03\n"))
    assert (note.mentions, note.meta["status"], note.meta["end"]) == (None, "Signed", "2020-01-03")


def test_a_row_a_mention_gathers_each_raters_rows_wherever_they_lie(save):
    rows = [
        "doc_id,annotator,note,phrase,negated,uncertain,comment",
        "1,ann,No fever or rash,fever,yes,no,sure",
        "2,ann,Query flu,FLU,no,yes,",
        "1,ann,No fever or rash,rash,yes,no,less sure",
        "1,bo,No fever or rash,fever,no,no,",
        "2,Bo,Query flu,,,,",
    ]
    assert list(read(save("rated.csv", "\n".join(rows)))) == [
        Document("1", "No fever or rash", {}, [Mention(3, 8, "absent"), Mention(12, 16, "absent")], "ann"),
        Document("1", "No fever or rash", {}, [Mention(3, 8, "present")], "bo"),
        Document("2", "Query flu", {}, [Mention(6, 9, "ambiguous")], "ann"),
        Document("2", "Query flu", {}, [], "bo"),
    ]


def test_a_workbook_is_read_as_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in ["March extract"], [], ["ID", "Patient", "Seen", "Text"], [7, 12.0, datetime.date(2020, 3, 1), "Well"]:
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "notes.xlsx")
    shown = preview(tmp_path / "notes.xlsx")
    assert shown.documents == [Document("007", "Well", {"patient": "12", "Seen": "2020-03-01"})]
    assert shown.sheets == ["Sheet", "Data"]
    assert "no sheet “Other”" in str(preview(tmp_path / "notes.xlsx", options=ReadOptions(sheet="Other")).error)


def test_shared_strings_keep_their_line_ends_and_their_formatted_runs(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "notes.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", "007", "008"])
        sheet.write_column(0, 1, ["text", "😀\r\n_x000D_ "])
        sheet.write_rich_string(2, 1, "Has ", book.add_format({"bold": True}), "no", " fever")
    assert list(read(tmp_path / "notes.xlsx")) == [Document("007", "😀\r\n_x000D_ "), Document("008", "Has no fever")]


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-ve", "@x", "\t=1", " =1", "'=1"])
def test_a_cell_that_starts_like_a_formula_stays_text(save, tmp_path, text):
    written = csv_bytes([[text, -1, "plain"]], bom=False)
    assert next(csv.reader([written.decode()])) == ["'" + text, "-1", "plain"]
    assert next(read_rows(save("cells.csv", written))).cells[0] == text
    write([Document(text, text, {}, [Mention(0, len(text))])], tmp_path / "out.xlsx", "xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert {cell.data_type for cell in cells if cell.value == text} == {"s"}


def test_a_workbooks_columns_fit_their_words_up_to_a_limit(tmp_path):
    text = "Pulmonary embolism. " + "More words. " * 20
    write([Document("1", text, {}, [Mention(0, 18)])], tmp_path / "out.xlsx", "xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    widths = {cell.value: int(sheet.column_dimensions[cell.column_letter].width) for cell in sheet[1]}
    assert (widths["id"], widths["mention"], widths["text"], sheet["A1"].font.bold) == (4, 20, 60, True)


def test_an_export_has_a_row_a_mention_with_its_sentence(tmp_path):
    mentions = [Mention(15, 20, "absent"), Mention(22, 27, "present")]
    write([Document("1", "Seen today. No fever. Cough.", {"patient": "p"}, mentions)], tmp_path / "out.csv", "csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["patient"], row["mention"], row["status"], row["sentence"]) for row in rows] == [
        ("p", "fever", "absent", "No fever."),
        ("p", "Cough", "present", "Cough."),
    ]


def test_omop_notes_come_in_by_their_standard_columns(save):
    path = save("NOTE.csv", "NOTE_ID,PERSON_ID,NOTE_DATE,NOTE_TEXT\n11,5,2020-01-01,No fever\n12,5,2020-01-02,NULL\n")
    shown = preview(path)
    assert shown.format == "omop"
    assert shown.documents == [Document("11", "No fever", {"patient": "5", "NOTE_DATE": "2020-01-01"})]


def test_note_nlp_says_whether_each_term_exists(tmp_path):
    labels = [
        ("present", "historical", "patient"),
        ("absent",),
        ("ambiguous",),
        ("present", "hypothetical"),
        ("present", "recent", "other"),
        (),
    ]
    note = Document("n1", "word " * 200 + "fever" + " word" * 200, {}, [Mention(1000, 1005, *each) for each in labels])
    summary = write([note], tmp_path / "out.csv", "omop")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["term_exists"] for row in rows] == ["Y", "N", "", "N", "N", ""]
    assert [row["note_nlp_id"] for row in rows] == list("123456")
    assert (rows[0]["offset"], rows[0]["lexical_variant"], rows[0]["term_temporal"]) == ("1000", "fever", "past")
    assert "Negation=false;Uncertain=true" in rows[2]["term_modifiers"]
    assert "fever" in rows[0]["snippet"]
    assert len(rows[0]["snippet"]) <= 250
    assert "not the whole number" in " ".join(summary.notes)


def test_the_kits_mention_is_the_one_in_capitals(save, notes_on):
    rows = [
        "line number\tCondition\tsentence\tnegation_status (negated, affirmed)\ttemporality (x)\texperiencer (y)",
        "4\tear  ache\tEar ache advice: call if EAR ACHE.\tAffirmed\tNot particular\tFamily member",
        "5\tKnee stiff. Not swollen\tKnee stiff.\tNegated\tRecent\tPatient",
    ]
    path = save("kit.txt", "\n".join(rows))
    assert [(d.id, d.mentions) for d in read(path)] == [("4", [Mention(25, 33, "present", "hypothetical", "other")])]
    assert "not in their sentence: 1" in notes_on(path)


def test_a_made_up_id_does_not_depend_on_other_columns(save):
    [bare] = read(save("a.csv", "text,mrn\nWell,1\n"))
    first, again, other = read(save("b.csv", "text,mrn,day\nWell,1,Mon\nWell,1,Tue\nWell,1,Mon\nWell,2,Mon\n"))
    assert (first.id, again.id, first.id_made_up) == (bare.id, f"{bare.id}-2", True)
    assert not other.id.startswith(bare.id)


def test_a_name_is_the_id_only_in_medcattrainers_table(save):
    assert next(read(save("a.csv", "name,text\nLetter 1,Well\n"))).id == "Letter 1"
    assert next(read(save("b.csv", "name,age,text\nAnn,7,Well\n"))).meta["name"] == "Ann"


def test_a_column_that_changes_within_a_note_is_counted(save, notes_on):
    path = save("a.csv", "id,text,mention,severity\n1,Gout and rash,gout,mild\n1,,rash,severe\n")
    assert "Notes whose “severity” was left out" in notes_on(path)


@pytest.mark.parametrize(
    ("text", "span", "cells"),
    [
        ("-ve for gout", (8, 12), (" -ve for gout", "8", "gout")),
        ("Seen today.\n-ve for gout", (20, 24), (" -ve for gout", "20", "gout")),
        ("Has +ve troponin", (4, 16), ("Has +ve troponin", "4", " +ve troponin")),
        ("+" * 300, (0, 300), (" " + "+" * 249, "0", " " + "+" * 249)),
    ],
)
def test_note_nlp_keeps_a_sign_and_puts_a_space_before_it(tmp_path, text, span, cells):
    write([Document("=1", text, {}, [Mention(*span, "absent")])], tmp_path / "out.csv", "omop")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text().splitlines(keepends=True))
    assert (row["snippet"], row["offset"], row["lexical_variant"]) == cells
    assert '1," =1",' in (tmp_path / "out.csv").read_text()


def test_a_cell_is_quoted_for_every_separator_that_a_spreadsheet_splits_at():
    assert csv_bytes([["a;=1", "a\t=1", None, "a,=1", 2]], "\t", bom=False) == b'"a;=1"\t"a\t=1"\t\t"a,=1"\t2\r\n'
