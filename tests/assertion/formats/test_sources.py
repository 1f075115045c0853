"""Folders, zips, text files and their limits."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from assertion import Document, InputError, Mention
from assertion.formats import FORMATS, ReadOptions, Summary, decode, read, write
from assertion.formats.common import limits


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_utf_8_is_never_taken_for_something_else(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["38°", "“No” – café\r\n", "5 µg ± 1"])
def test_windows_encodings_are_read(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_binary_is_not_text():
    with pytest.raises(InputError, match="not text"):
        decode(b"\x89PNG\0\0\0")


def test_a_macs_zip_reads_like_its_folder(save):
    files = {"n10.txt": "Ten\r\n", "n2.TXT": "Two", "ward/é.txt": "Three", "blank.txt": " ", "scan.pdf": "%PDF"}
    clutter = {"__MACOSX/notes/._n2.txt": "\0", "notes/.DS_Store": "\0", "notes/": "", "notes/~$n.docx": "\0"}
    packed = save("notes.zip", {f"notes/{name}".replace("é", "XYZ"): text for name, text in files.items()} | clutter)
    packed.write_bytes(packed.read_bytes().replace(b"XYZ", "e\u0301".encode()))  # UTF-8, with no flag to say so
    for path in packed, save("notes", files):
        summary = Summary()
        expected = [Document("n2", "Two"), Document("n10", "Ten\r\n"), Document("ward/é", "Three")]
        assert list(read(path, summary=summary)) == expected
        assert (summary.format, summary.documents, summary.progress) == ("text", 3, 1)
        assert "(.pdf): 1" in summary.notes[0]


def test_folders_can_name_the_patients(save):
    path = save("notes", {"p1/a.txt": "One", "p2/a.txt": "Two"})
    notes = read(path, options=ReadOptions(columns={"patient": "folder"}))
    assert [(note.id, note.meta) for note in notes] == [("p1/a", {"patient": "p1"}), ("p2/a", {"patient": "p2"})]


def test_a_word_file_reads_as_it_shows_with_changes_accepted(tmp_path):
    word = docx.Document()
    paragraph = word.add_paragraph("Has ")._p
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>no fever</w:t></w:r></w:ins>"))
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>cough</w:delText></w:r></w:del>"))
    cells = word.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Rash:", "no"
    word.add_paragraph("Plan\trest")
    word.save(tmp_path / "visit.docx")
    assert list(read(tmp_path / "visit.docx")) == [Document("visit", "Has no fever\nRash:\tno\nPlan\trest")]


def test_an_upload_goes_by_its_own_name(save):
    assert [note.id for note in read(save("upload-1", "Well"), options=ReadOptions(name="visit.txt"))] == ["visit"]


@pytest.mark.parametrize("format", ["jsonl", "csv", "brat", "bioc", "label-studio"])
def test_progress_rises_through_a_file(tmp_path, format):
    path, summary = tmp_path / f"out{FORMATS[format].suffix}", Summary()
    write([Document(str(number), "x" * 9_000, {}, [Mention(0, 1)]) for number in range(100)], path, format)
    shares = [summary.progress for _ in read(path, summary=summary)]
    assert shares == sorted(shares)
    assert 0.4 < shares[50] < 0.6


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", {"../up.txt": "x"}, "points outside"),
        ("a.zip", {"/etc/x.txt": "x"}, "points outside"),
        ("a.zip", {"a/" * 30 + "x.txt": "x"}, "nested over 20"),
        ("a.zip", {"inner.zip": "PK"}, "unpack the zips"),
        ("a.zip", b"PK\x03\x04 cut short", "damaged"),
        ("a.docx", b"not a zip", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0", "old Office file"),
        ("a.pdf", b"%PDF", "can't be read"),
    ],
)
def test_an_unsafe_or_damaged_file_is_refused(save, refusal, name, content, message):
    assert message in refusal(save(name, content))


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({"FILES": 1}, "holds 2 files"),
        ({"ZIP_LISTING_BYTES": 10}, "too many files"),
        ({"RECORD_BYTES": 1000, "PACKING_RATIO": 10}, "unpacks to"),
        ({"RECORD_BYTES": 1000}, "the limit for one"),
        ({"NOTE_CHARACTERS": 1000}, "the note has 50,000 characters"),
    ],
)
def test_a_zip_past_a_limit_is_refused(save, refusal, monkeypatch, limit, message):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    assert message in refusal(save("a.zip", {"a.txt": "x" * 50_000, "b.txt": "y"}), "text")


def test_a_zip_that_would_unpack_without_bound_is_refused(save, refusal):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.txt", "x")
    assert "compression method" in refusal(save("a.zip", packed.getvalue()))


def test_a_missing_file_is_named(tmp_path, refusal):
    assert "nothing.csv: can't be read" in refusal(tmp_path / "nothing.csv")
