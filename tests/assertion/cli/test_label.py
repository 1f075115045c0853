import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import assertion
from assertion.__main__ import main
from assertion.cli import label
from assertion.formats import read
from assertion.rules import RuleSet

ROOT = Path(assertion.__file__).parent.parent


def save(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def labelled(path):
    return [(d.id, d.rater, [(d.text[m.start : m.end], m.status) for m in d.mentions]) for d in read(path)]


@pytest.fixture
def out(tmp_path):
    return str(tmp_path / "out.jsonl")


def test_given_mentions_are_labelled_in_order_and_others_are_found(tmp_path, out):
    given = [{"start": 10, "end": 15, "status": "nonsense", "code": "X1"}, {"start": 3, "end": 8, "status": "present"}]
    notes = save(
        tmp_path / "in.jsonl",
        {"id": "b", "text": "No fever. Cough.", "mentions": given, "meta": {"patient": 1}},
        {"id": "a", "text": "Denies headache."},
        {"id": "c", "text": "Denies headache.", "mentions": []},
    )
    assert main(["label", notes, "--output", out]) == 0
    assert labelled(out) == [
        ("b", None, [("Cough", "present"), ("fever", "absent")]),
        ("a", None, [("headache", "absent")]),
        ("c", None, []),
    ]
    first = next(read(out))
    assert (first.meta, first.mentions[0].code, first.mentions[1].cues[0].start) == ({"patient": 1}, "X1", 0)


def test_the_algorithm_rules_and_vocabulary_can_be_chosen(tmp_path, out):
    notes = save(tmp_path / "in.jsonl", {"id": "1", "text": "Zilch wibbles."})
    (tmp_path / "terms.txt").write_text("wibbles\n")
    (tmp_path / "rules.txt").write_text(
        RuleSet.builtin("context").with_cue("zilch", "status", "absent", "forward").source
    )
    command = ["label", notes, "--output", out, "--vocabulary", str(tmp_path / "terms.txt")]
    assert main([*command, "--algorithm", "negex"]) == 0
    assert next(read(out)).mentions[0].labels() == {"status": "present"}
    assert main([*command, "--rules", str(tmp_path / "rules.txt")]) == 0
    assert labelled(out) == [("1", None, [("wibbles", "absent")])]


def test_an_algorithms_labels_never_carry_a_raters_name(tmp_path, out):
    note = {"id": "1", "text": "No fever or rash."}
    spans = {"ann": {"start": 12, "end": 16}, "bo": {"start": 3, "end": 8}}
    notes = save(tmp_path / "in.jsonl", *(note | {"rater": rater, "mentions": [span]} for rater, span in spans.items()))
    assert main(["label", notes, "--output", out]) == 0
    assert labelled(out) == [("1", None, [("fever", "absent"), ("rash", "absent")])]


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize(("source", "target"), [("jsonl", "jsonl"), ("csv", "jsonl"), ("jsonl", "csv")])
def test_more_jobs_give_identical_output(tmp_path, monkeypatch, source, target):
    monkeypatch.setattr(label, "BATCH_CHARACTERS", 300)
    save(tmp_path / "in.jsonl", *({"id": str(n), "text": "No fever. Cough. " * (n % 7 + 1)} for n in range(60)))
    assert main(["convert", str(tmp_path / "in.jsonl"), "-o", str(tmp_path / "in.csv")]) == 0
    for jobs in "12":
        assert main(["label", str(tmp_path / f"in.{source}"), "-o", f"{tmp_path}/{jobs}.{target}", "--jobs", jobs]) == 0
    assert (tmp_path / f"1.{target}").read_bytes() == (tmp_path / f"2.{target}").read_bytes()
    assert [document.id for document in read(tmp_path / f"2.{target}")] == [str(n) for n in range(60)]


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize("jobs", "12")
def test_a_fault_is_one_line_and_leaves_the_old_output(tmp_path, out, capsys, monkeypatch, jobs):
    monkeypatch.setattr(label, "BATCH_CHARACTERS", 1)
    notes = save(tmp_path / "in.jsonl", {"id": "1", "text": "Well.", "mentions": []}, {"id": "2"})
    Path(out).write_text("old")
    assert main(["label", notes, "--output", out, "--jobs", jobs]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("error: in.jsonl, line 2: ")
    assert Path(out).read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_the_input_is_never_overwritten(tmp_path, capsys):
    notes = save(tmp_path / "in.jsonl", {"id": "1", "text": "Well."})
    before = Path(notes).read_bytes()
    (tmp_path / "link.jsonl").symlink_to(notes)
    for source, target in (notes, notes), (notes, tmp_path / "link.jsonl"), (tmp_path, notes):
        assert main(["label", str(source), "--output", str(target)]) == 1
        assert "would overwrite an input" in capsys.readouterr().err
    assert Path(notes).read_bytes() == before


def test_a_terminal_gets_a_progress_bar(tmp_path, out, capsys, monkeypatch):
    notes = save(tmp_path / "in.jsonl", {"id": "1", "text": "Well.", "mentions": []})
    main(["label", notes, "--output", out])
    assert "%" not in capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["label", notes, "--output", out])
    assert "100% |" in capsys.readouterr().err


def test_it_works_in_a_pipe_and_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "assertion", "label", "-", "--output", "-"]
    done = subprocess.run(command, input='{"id": 1, "text": "No fever."}', capture_output=True, text=True, cwd=ROOT)
    assert json.loads(done.stdout)["mentions"][0]["status"] == "absent"
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "orjson" in imported
    assert not imported & {"numpy", "scipy", "django", "lxml", "openpyxl", "docx", "tqdm"}


def test_repeated_ids_are_checked_in_plain_json_lines(tmp_path, out, capsys):
    well, ill = {"id": "a", "text": "No fever."}, {"id": "b", "text": "Fever."}
    assert main(["label", save(tmp_path / "in.jsonl", well, ill, well), "--output", out]) == 0
    assert len(Path(out).read_text().splitlines()) == 2
    assert "Repeats of a note, left out: 1." in capsys.readouterr().err
    assert main(["label", save(tmp_path / "in.jsonl", well, ill | {"id": "a"}), "--output", out]) == 1
    assert "line 2: the id “a” came before, with a different text" in capsys.readouterr().err
    rated = save(tmp_path / "in.jsonl", well, well | {"rater": "ann", "mentions": [{"start": 3, "end": 8}]})
    assert main(["label", rated, "--output", out]) == 1
    assert "--rater-column rater" in capsys.readouterr().err
    assert main(["label", rated, "--output", out, "--rater-column", "rater"]) == 0
    assert labelled(out) == [("a", None, [("fever", "absent")])]


def test_neither_a_pipe_nor_a_workbook_needs_the_temporary_folder(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    book = tmp_path / "out.xlsx"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"id,text\na,No fever.\n")))
    assert main(["label", "-", "--output", str(book)]) == 0
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(book.read_bytes())))
    assert main(["label", "-", "--output", "-", "--to", "xlsx"]) == 0
    assert list(tmp_path.iterdir()) == [book]
    book.write_bytes(capsysbinary.readouterr().out)
    assert labelled(book) == [("a", None, [("fever", "absent")])]
