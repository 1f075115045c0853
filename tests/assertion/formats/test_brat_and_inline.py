import pytest

from assertion import Document, Mention
from assertion.formats import preview, read, write

TEXT = "😀 Seen.\r\nNo chest or back pain."


def test_attributes_hang_on_spans_or_on_events(save, found, notes_on):
    lines = [
        "T1\tSign_symptom 3 8\tfever",
        "E1\tSign_symptom:T1 ",
        "A1\tPOLARITY E1 NEG",
        "T2\tDisease 14 17\tflu",
        "A2\tUncertain T2",
        "R1\tCAUSE Arg1:T2 Arg2:E1\t",
    ]
    path = save("p", {"a.txt": "No fever; ??? flu", "a.ann": "\r\n".join(lines)})
    assert found(path) == found(path / "a.ann") == [("a", None, "fever", "absent"), ("a", None, "flu", "ambiguous")]
    assert "Relations and comments, left out: 1" in notes_on(path)


def test_a_discontinuous_mention_is_taken_whole_and_counted(save, found, notes_on):
    path = save("p", {"a.txt": TEXT, "a.ann": "T1\tProblem 12 17;26 30\tchest pain\n"})
    assert found(path) == [("a", None, "chest or back pain")]
    assert "Discontinuous mentions, each taken whole from its first character to its last: 1." in notes_on(path)


@pytest.mark.parametrize(("start", "unit"), [(13, "UTF-16"), (11, "CRLF as one"), (15, "UTF-8 bytes")])
def test_offsets_in_another_unit_are_converted_if_the_quotes_bear_it_out(save, found, notes_on, start, unit):
    path = save("p", {"a.txt": TEXT, "a.ann": f"T1\tProblem {start} {start + 5}\tchest\n"})
    assert found(path) == [("a", None, "chest")]
    assert unit in notes_on(path)


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        (
            "T1\tProblem 21 25\tpain",
            "p/a.ann, line 1: the mention at 21–25 is quoted as “pain”, but the text there is “back”",
        ),
        ("T1\tProblem 12 17\tchest\nT2\tProblem 27 31\tpain", "line 2: the mention at 27–31"),
        ("T1\tProblem 12 17\tchest\nT1\tProblem 26 30\tpain", "line 2: T1 is defined twice"),
        ("T1\tProblem 12 17\tchest\nA1\tNegated T9", "line 2: T9 is not defined"),
        ("T1\tProblem twelve", "line 1: this line is not a brat annotation"),
    ],
)
def test_faulty_standoff_is_refused(save, refusal, annotations, message):
    assert message in refusal(save("p", {"a.txt": TEXT, "a.ann": annotations}))


def test_annotations_without_their_text_are_refused(save, refusal):
    assert "p/b.ann: there is no .txt" in refusal(save("p", {"a.txt": "x", "b.ann": ""}))


def test_folders_that_hold_the_same_notes_are_raters(save, found):
    files = {"ann/n.ann": "T1\tAbsent 3 8\tfever", "bo/n.ann": "T1\tPresent 3 8\tfever", "ann/n.txt": "No fever"}
    raters = save("raters.zip", files | {"bo/n.txt": "No fever"})
    assert found(raters) == [("n", "ann", "fever", "absent"), ("n", "bo", "fever", "present")]
    assert preview(raters).raters == ["ann", "bo"]
    assert [row[:2] for row in found(raters, columns={"rater": ""})] == [("ann/n", None), ("bo/n", None)]
    batches = save("batches.zip", files | {"bo/n.txt": "Hi fever"})
    assert [row[:2] for row in found(batches)] == [("ann/n", None), ("bo/n", None)]


def test_copies_of_an_export_come_back_as_raters_with_their_ids_and_patients(tmp_path):
    for rater in "ann", "bo":
        write([Document("a/1", "Flu", {"patient": "p"})], tmp_path / "back" / rater, "brat")
        next((tmp_path / "back" / rater).glob("*.ann")).write_text("T1\tMention 0 3\tFlu\n")
    expected = [Document("a/1", "Flu", {"patient": "p"}, [Mention(0, 3)], rater) for rater in ("ann", "bo")]
    assert list(read(tmp_path / "back")) == expected


def test_brat_export_parts_a_mention_at_a_line_break(tmp_path):
    write([Document("n1", "No chest\r\npain", {}, [Mention(3, 14, "absent")])], tmp_path / "out", "brat")
    assert (tmp_path / "out/n1.ann").read_text() == "T1\tMention 3 8;10 14\tchest pain\nA1\tstatus T1 absent\n"
    assert (tmp_path / "out/n1.txt").read_bytes() == b"No chest\r\npain"


def test_inline_tags_are_read_as_the_paper_prints_them(save):
    tagged = (
        "BP <120 & <CONDITION NUM=“1” HIST=“0”> gout </CONDITION>; aunt <condition num='2'\nEXP=0>flu\n</CONDITION>"
    )
    mentions = [Mention(11, 15, temporality="recent"), Mention(23, 26, experiencer="other")]
    assert list(read(save("n.txt", tagged, "cp1252"))) == [Document("n", "BP <120 &  gout ; aunt flu\n", {}, mentions)]


def test_inline_export_marks_the_patient_with_1(tmp_path):
    mention = Mention(4, 8, None, "historical", "patient")
    assert write([Document("n", "Had gout.", {}, [mention])], tmp_path / "out", "inline").notes == []
    assert (tmp_path / "out/n.txt").read_text() == 'Had <CONDITION NUM="1" HIST="1" EXP="1">gout</CONDITION>.'


@pytest.mark.parametrize(
    ("tagged", "message"),
    [
        ('\n<CONDITION NUM="1">gout', "line 2: this CONDITION is never closed"),
        ("gout</CONDITION>", "line 1: this tag closes"),
        ('<CONDITION NUM="1" gout</CONDITION>', "line 1: this CONDITION tag is broken"),
        ('<CONDITION HIST="2">gout</CONDITION>', "unknown label “HIST=2”"),
    ],
)
def test_faulty_tags_are_refused(save, refusal, tagged, message):
    assert message in refusal(save("n.txt", tagged), "inline")
