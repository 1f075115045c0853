import pickle
import shutil

import pytest
import xlsxwriter

from assertion import InputError
from assertion.concepts import Term, UmlsFilter, Vocabulary, VocabularyOptions
from assertion.concepts.__main__ import main
from assertion.concepts.previewing import preview_vocabulary
from assertion.concepts.searching import ConceptIndex

CODED = {Term("fever", "R50"), Term("Ménière, left", "H81")}
UNCODED = {Term(term.text) for term in CODED}


def load(tmp_path, name, content, encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    return set(Vocabulary.load(tmp_path / name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content", "terms"),
    [
        ("v.csv", 'term,code\nfever,R50\n"Ménière, left",H81\n', CODED),
        ("v.csv", "Our terms\r\n\r\nCUI;Notes;Name\r\nR50;x;fever\r\n;;\r\nH81;;Ménière, left\r\n", CODED),
        ("v.csv", 'Finding,Code\nfever,R50\n"Ménière, left",H81\n', CODED),
        ("v.txt", "R50\tfever\nH81\tMénière, left\n", CODED),
        ("v.csv", 'fever,R50\n"Ménière, left",H81\n', CODED),
        ("v.txt", "# ours\nMénière, left\n\nfever\n", UNCODED),
        ("v.txt", "term\nMénière, left\nfever\n", UNCODED),
        ("v.csv", 'fever\n"Ménière, left"\n', UNCODED),
    ],
)
def test_reads_tables_and_lists_as_people_save_them(tmp_path, name, content, terms, encoding):
    assert load(tmp_path, name, content, encoding) == terms


def test_a_term_that_looks_like_a_header_loses_nothing(tmp_path):
    assert load(tmp_path, "v.txt", "fever\ndisease\n#NOF\n") == {Term("fever"), Term("disease"), Term("#NOF")}


def test_reads_synonyms_and_case(tmp_path):
    terms = load(tmp_path, "v.csv", "term,synonyms,code,match case\nfever,pyrexia|febrile,R50,\nAS,,I35,TRUE\n")
    assert terms == {Term("fever", "R50"), Term("pyrexia", "R50"), Term("febrile", "R50"), Term("AS", "I35", True)}


def test_reads_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "v.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("term", "code"), ("fever", 386661006)]):
            sheet.write_row(number, 0, row)
    assert list(Vocabulary.load(tmp_path / "v.xlsx")) == [Term("fever", "386661006")]


def test_what_is_saved_loads_the_same_and_runs_no_formula(tmp_path):
    vocabulary = Vocabulary([*CODED, Term("=cmd", "+1", True), Term("term"), Term('a "b"; c|d')])
    vocabulary.save(tmp_path / "v.csv")
    assert Vocabulary.load(tmp_path / "v.csv").fingerprint == vocabulary.fingerprint
    assert "'=cmd,'+1" in (tmp_path / "v.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.csv", "", "v.csv: there is no term"),
        ("v.csv", "term,code\n,R50\n", "line 2: the term is empty"),
        ("v.csv", "term,code\nrash,R21\npain, chest,R07\n", "line 3: the row has more cells"),
        ("v.csv", "term,code\nrash,2.71807E+08\n", "line 2: a spreadsheet has rounded"),
        ("v.csv", "term,match_case\nAS,perhaps\n", "line 2: match_case must be yes or no"),
        ("v.csv", "term,format_version\nrash,2\n", "needs a later release"),
        ("v.csv", "words,code\nrash,R21\n", "no column holds the terms"),
        ("v.csv", "rash,skin\nfever,general\n", "add a header row"),
        ("v.txt", "rash\n---\n", "line 2: the term '---' has no letter"),
        ("v.obo", "[Term]\nid: X:1\nsynonym: rash EXACT\n", "line 3: a synonym must stand in quotation marks"),
        ("v.obo", "[Term]\nname: rash\n", "line 2: this term has no id"),
        ("v.json", '{"rash": "R21"}', "isn't a format for vocabularies"),
    ],
)
def test_says_what_is_wrong_and_where(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, name, content)


def test_reads_obo_names_and_exact_synonyms(tmp_path):
    content = r"""format-version: 1.2

[Term]
id: X:1
name: itch {source="a"} ! a comment
synonym: "the \"itches\"" EXACT []
synonym: "rash" EXACT []
synonym: "IT" EXACT abbreviation []
synonym: "skin trouble" BROAD []

[Term]
id: X:2
name: dropsy
is_obsolete: true

[Typedef]
id: part_of
name: part of

[Term]
id: X:3
name: rash"""
    expected = {Term("itch", "X:1"), Term('the "itches"', "X:1"), Term("IT", "X:1", True), Term("rash", "X:3")}
    assert load(tmp_path, "upload", content) == expected


@pytest.fixture
def umls(tmp_path):
    folder = tmp_path / "umls" / "META"
    folder.mkdir(parents=True)
    strings = [
        ("C1", "ENG", "ICD10", "Fever", "N"),
        ("C1", "ENG", "MSH", "Pyrexia", "N"),
        ("C1", "FRE", "ICD10", "Fièvre", "N"),
        ("C1", "ENG", "ICD10", "Ague", "O"),
        ("C2", "ENG", "ICD10", "Aspirin", "N"),
    ]
    rows = [f"{cui}|{lat}|P|L|PF|S|Y|A||||{sab}|PT|X|{text}|0|{flag}||\n" for cui, lat, sab, text, flag in strings]
    (folder / "MRCONSO.RRF").write_text("".join(rows), encoding="utf-8")
    (folder / "MRSTY.RRF").write_text("C1|T033|A|Finding|AT1||\nC2|T121|A|Pharmacologic Substance|AT2||\n")
    return folder


def test_umls_gets_the_papers_filter_from_a_folder_a_file_or_a_zip(umls, tmp_path):
    for path in (umls.parent, umls / "MRCONSO.RRF", shutil.make_archive(tmp_path / "release", "zip", umls.parent)):
        assert list(Vocabulary.load(path)) == [Term("Fever", "C1")]


def test_the_command_applies_another_umls_filter(umls, tmp_path):
    main([str(umls), "--output", str(tmp_path / "v.csv"), "--sources", "--semantic-types", "finding", "T121"])
    assert [term.text for term in Vocabulary.load(tmp_path / "v.csv")] == ["Aspirin", "Fever", "Pyrexia"]


def test_umls_faults_are_named(umls):
    with pytest.raises(InputError, match="have terms from ICD10, MSH"):
        Vocabulary.load(umls, umls=UmlsFilter(sources=["HPO"]))
    (umls / "MRCONSO.RRF").write_text("C1|ENG|P|L\n")
    with pytest.raises(InputError, match="line 1: expected 18 fields"):
        Vocabulary.load(umls)
    (umls / "MRSTY.RRF").unlink()
    with pytest.raises(InputError, match=r"MRSTY\.RRF is missing"):
        Vocabulary.load(umls)


@pytest.mark.parametrize(
    "heading",
    [
        *["SNOMED CT code", "ICD-10-CM code", "ICD10 Code", "SNOMED", "SNOMED CT ID", "UMLS CUI", "Read code"],
        *["dx_code", "HPO id", "conceptId", "Diagnosis Code", "MeSH", "Code (ICD-9)", "LOINC", "Identifier"],
    ],
)
def test_the_code_column_is_told_by_its_words_and_a_row_number_is_no_code(tmp_path, heading):
    content = f'ID,Clinical term,{heading},Code system\n1,fever,R50,x\n2,"Ménière, left",H81,x\n'
    assert load(tmp_path, "v.csv", content) == CODED
    assert load(tmp_path, "v.csv", f"Our list\n\n{content}") == CODED


@pytest.mark.parametrize(
    ("content", "terms"),
    [
        ('id,term\n1,fever\n3,"Ménière, left"\n', UNCODED),
        ('id,term\nR50,fever\nH81,"Ménière, left"\n', CODED),
        ('Symptom,Description,Code\nfever,Too hot,R50\n"Ménière, left",Giddy,H81\n', CODED),
        ('ICD-10 code,ICD-10 description\nR50,fever\nH81,"Ménière, left"\n', CODED),
        ('cui,name\nR50,fever (finding)\nH81,"Ménière, left (Disorder)"\n', CODED),
        ("term,code\nrash,271807003.0\nsugar,250.0\n", {Term("rash", "271807003"), Term("sugar", "250.0")}),
        ("full term,Z37\nfever (high),R50\n", {Term("full term", "Z37"), Term("fever (high)", "R50")}),
        (
            'Term,Synonym 1,Synonym 2,Abbreviations\ndyspnea,air hunger,,"SOB, dysp."\n',
            {Term("dyspnea"), Term("air hunger"), Term("SOB", None, True), Term("dysp.")},
        ),
    ],
)
def test_each_column_is_read_for_what_it_holds(tmp_path, content, terms):
    assert load(tmp_path, "v.csv", content) == terms


def test_prose_is_never_taken_for_terms_and_the_columns_can_be_chosen(tmp_path, capsys):
    path = tmp_path / "v.csv"
    path.write_text("Ours,Description,Ref\nfever,A temperature of 38 or more.,R50\n")
    found = preview_vocabulary(path, VocabularyOptions())
    assert "choose one of “Ours”, “Description”, “Ref”" in str(found.error)
    assert found.reading.header == ["Ours", "Description", "Ref"]
    main([str(path), "--preview", "--term-column", "ours", "--code-column", "Ref"])
    assert capsys.readouterr().out.endswith("  fever [R50]: fever\nColumns that were not read: Description.\n")
    with pytest.raises(InputError, match="there is no column “Mine”"):
        Vocabulary.load(path, VocabularyOptions({"term": "Mine"}))


def test_every_sheet_of_terms_is_read_and_the_others_are_named(tmp_path):
    sheets = {
        "About": [["Made by the ward"]],
        "Signs": [["Term", "CUI"], ["fever", "C1"]],
        "Ills": [["Disease"], ["gout"]],
    }
    with xlsxwriter.Workbook(tmp_path / "v.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    vocabulary = Vocabulary.load(tmp_path / "v.xlsx")
    assert (list(vocabulary), vocabulary.notes) == (
        [Term("fever", "C1"), Term("gout")],
        ["Sheets that were not read: About."],
    )
    assert list(Vocabulary.load(tmp_path / "v.xlsx", VocabularyOptions(sheet="ills"))) == [Term("gout")]


def test_a_concept_column_groups_terms_under_one_code(tmp_path):
    rows = [
        "Embolism,,PE; lung clot",
        "embolism,I26,embolus",
        "Diabetes,E10,T1DM",
        "Diabetes,E11,T2DM",
        "Gout,,podagra",
    ]
    (tmp_path / "v.csv").write_text("\n".join(["Concept,Code,Terms", *rows, ",,rash", "Exam,,PE"]))
    vocabulary = Vocabulary.load(tmp_path / "v.csv")
    assert vocabulary.concepts == {"I26": "Embolism", "Diabetes": "Diabetes", "Gout": "Gout"}
    codes = [mention.code for mention in vocabulary.find("PE, lung clot, T1DM, T2DM, podagra, rash")]
    assert codes == ["I26", "I26", "Diabetes", "Diabetes", "Gout", None]
    assert [note.split()[0] for note in vocabulary.notes] == ["Rows", "Concepts", "Concepts", "Terms,"]
    assert any(note.startswith("Concepts whose name is not among their terms") for note in vocabulary.notes)
    assert Vocabulary.load(tmp_path / "v.csv", VocabularyOptions(code_all=True)).concepts["rash"] == "rash"

    vocabulary.save(tmp_path / "saved.csv")
    with (tmp_path / "saved.csv").open("a") as saved:
        saved.write("infarct of lung,,embolism,,\n")
    edited = Vocabulary.load(tmp_path / "saved.csv")
    assert (edited.concepts, edited.code_of("old infarct of lung")) == (vocabulary.concepts, "I26")
    assert pickle.loads(pickle.dumps(edited.edited([Term("boil", "L02")]))).concepts == {
        **edited.concepts,
        "L02": "boil",
    }


def test_a_vocabulary_that_release_0_1_stored_keeps_its_fingerprint(tmp_path):
    content = "term,code,match_case,format_version\r\nAS,I35,yes,1\r\nAsthma (disorder),1,no,1\r\nrash,,no,1\r\n"
    (tmp_path / "v.csv").write_text(content, encoding="utf-8-sig", newline="")
    assert Vocabulary.load(tmp_path / "v.csv").fingerprint == "5a09842ad3934334"


def test_concepts_are_found_by_the_start_of_any_word_and_the_exact_one_comes_first():
    terms = [
        Term("angina pain", "I20"),
        Term("chest pain", "R07.9"),
        Term("pain", "R52"),
        Term("Ménière"),
        Term("spain"),
    ]
    index = ConceptIndex(Vocabulary(terms, {"I20": "Heart trouble"}))
    assert [each.name for each in index.search("PAIN")] == ["pain", "chest pain", "Heart trouble"]
    assert [[each.name for each in index.search(words)] for words in ("meni", "r07.9", "pai hea", "x")] == [
        ["Ménière"],
        ["chest pain"],
        ["Heart trouble"],
        [],
    ]
