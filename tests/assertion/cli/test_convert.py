import pandas as pd
import pytest

from assertion import Document, Mention
from assertion.__main__ import main
from assertion.formats import read
from assertion.formats.common.outputs import draft_prefix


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


def test_faults_get_a_line_each_and_can_be_skipped(tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text('{"id": 1}\n{"id": 2, "text": "Gout"}\n{"id": 3}\n')
    for command in "convert", "label":
        arguments = [command, str(tmp_path / "in.jsonl"), "-o", str(tmp_path / "out.jsonl")]
        assert main([*arguments, "--skip-faulty"]) == 0
        assert [note.id for note in read(tmp_path / "out.jsonl")] == ["2"]
        assert "Left out: in.jsonl, line 3" in capsys.readouterr().err
    assert main(["convert", *arguments[1:]]) == 1
    assert capsys.readouterr().err.splitlines()[2].startswith("in.jsonl, line 3: ")


def test_the_suffix_parquet_gives_parquet_with_the_schemas_columns(tmp_path):
    (tmp_path / "schema.toml").write_text('attributes.side.values = ["left", "right"]')
    (tmp_path / "in.csv").write_text("id,text,mention,side\n1,Gout,gout,Left\n")
    arguments = ["convert", str(tmp_path / "in.csv"), "--schema", str(tmp_path / "schema.toml"), "-o"]
    assert main([*arguments, str(tmp_path / "out.parquet")]) == 0
    assert list(pd.read_parquet(tmp_path / "out.parquet")["side"]) == ["left"]
    assert main(["label", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.xls")]) == 1


def test_the_next_run_removes_what_a_killed_one_wrote_of_the_same_output(table, tmp_path):
    killed, running = (tmp_path / f"{draft_prefix(tmp_path / name)}x" for name in ("out.jsonl", "other.jsonl"))
    for folder in killed, running:
        folder.mkdir()
        (folder / "draft").write_text("No flu")
    assert main(["convert", *table, "--map", "N:absent", "--output", str(tmp_path / "out.jsonl")]) == 0
    assert (killed.exists(), running.exists()) == (False, True)
