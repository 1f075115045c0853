import pytest

from assertion import Document, Mention
from assertion.__main__ import main
from assertion.formats import read


@pytest.fixture
def table(tmp_path):
    (tmp_path / "in.csv").write_text(
        "Title\nid,words,rater,mention,status\n1,No flu,ann,flu,N\n1,No flu,bo,flu,absent\n"
    )
    return [str(tmp_path / "in.csv"), "--text-column", "words"]


def test_an_unknown_label_is_asked_about_and_nothing_is_written(table, tmp_path, capsys):
    assert main(["convert", *table, "--output", str(tmp_path / "out.jsonl")]) == 1
    assert "in.csv, line 3: unknown label “status=N”" in capsys.readouterr().err
    assert not (tmp_path / "out.jsonl").exists()


def test_convert_takes_corrections_and_says_what_it_did(table, tmp_path, capsys):
    out = tmp_path / "out.zip"
    assert main(["convert", *table, "--map", "N:absent", "--only-rater", "ann", "--to", "brat", "-o", str(out)]) == 0
    assert list(read(out)) == [Document("1", "No flu", {}, [Mention(3, 6, "absent")], "ann")]
    assert capsys.readouterr().err.splitlines() == [
        "Converted 1 document and 1 mention from csv to brat.",
        "  Title rows above the header, left out: 1.",
    ]


def test_a_suffix_that_fits_several_formats_is_asked_about(table, tmp_path, capsys):
    assert main(["convert", *table, "--output", str(tmp_path / "out.json")]) == 1
    assert "--to" in capsys.readouterr().err


def test_preview_prints_the_guesses_and_fails_until_all_is_clear(table, capsys):
    assert main(["preview", *table]) == 1
    printed = " ".join(capsys.readouterr().out.split())
    for fact in "Format: csv", "text: words", "Raters: ann, bo", "status=N 1 -> ?", "status=absent 1 -> absent":
        assert fact in printed
    assert main(["preview", *table, "--map", "status=N:absent"]) == 0
