import json

import pytest

from assertion.__main__ import main


def note(id, *statuses, text="ab cd ef", meta=None, **labels):
    mentions = [{"start": 3 * i, "end": 3 * i + 2, "status": s, **labels} for i, s in enumerate(statuses)]
    return {"id": id, "text": text, "meta": meta or {}, "mentions": mentions}


@pytest.fixture
def command(tmp_path, capsys):
    def run(name, *files, flags=("--json",)):
        paths = [tmp_path / f"{i}.jsonl" for i in range(len(files))]
        for path, notes in zip(paths, files, strict=True):
            path.write_text("".join(json.dumps(each) + "\n" for each in notes))
        return main([name, *map(str, paths), *flags]), *capsys.readouterr()

    return run


def test_score_counts_a_missing_mention_as_a_miss(command):
    gold = [note("a", "absent", "present", temporality="recent"), note("b", "absent")]
    _, out, err = command("score", gold, [note("a", "absent", "absent"), note("extra", "absent")])
    report = json.loads(out)
    assert list(report) == ["status", "temporality"]
    assert list(report["status"]["absent"].values())[:4] == [1, 1, 1, 0]
    assert report["status"]["absent"]["f1"]["value"] == 0.5
    assert report["temporality"]["recent"]["tp"] is None
    assert "does not predict" in report["temporality"]["recent"]["f1"]["reason"]
    assert "1 of 3 gold mentions" in err


def test_score_counts_invented_mentions_unless_asked_for_the_golds_spans(command):
    files = [note("a", "present"), {"id": "b", "text": "ab cd ef"}], [note(id, "present", "present") for id in "abc"]
    _, out, err = command("score", *files)
    assert json.loads(out)["status"]["present"]["ppv"]["value"] == 0.5
    assert "1 of 6 predicted mentions are not in the gold" in err
    assert "4 of 6 predicted mentions have no gold, and are not judged" in err
    _, out, _ = command("score", *files, flags=["--json", "--gold-spans"])
    assert json.loads(out)["status"]["present"]["ppv"]["value"] == 1


def test_agree_uses_the_spans_that_match(command):
    files = [note("a", "absent", "present", "absent")], [note("a", "absent", "present")]
    status = json.loads(command("agree", *files)[1])["status"]
    assert list(status) == ["n", "cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1"]
    assert (status["n"], status["cohen_kappa"]["value"]) == (2, 1)


@pytest.mark.parametrize(("name", "words"), [("score", "finding the spans"), ("agree", "cohen_kappa")])
def test_tables_explain_what_is_undefined(command, name, words):
    _, out, _ = command(name, [note("a", "absent", "present")], [note("a", "absent")], flags=())
    assert words in out
    assert "undefined because" in out


def test_grouping_widens_the_interval(command):
    notes = [note(str(i), "absent", meta={"report": i // 10}) for i in range(30)]
    alone, grouped = (
        json.loads(command("score", notes, notes, flags=["--json", *flags])[1])["status"]["absent"]["ppv"]["low"]
        for flags in ([], ["--group-by", "report"])
    )
    assert grouped < 0.5 < 0.85 < alone
    assert "nothing to group by" in command("score", notes, notes, flags=["--group-by", "ward"])[2]


@pytest.mark.parametrize("name", ["score", "agree"])
@pytest.mark.parametrize(
    ("other", "words"),
    [
        ([note("a", "absent", text="xy zz")], "1.jsonl, line 1: document “a” has a different text"),
        ([note("a", "absent"), note("a", "present")], "line 2"),
        ([note("b", "absent")], "id in common"),
    ],
)
def test_mismatched_files_are_refused(command, name, other, words):
    code, out, err = command(name, [note("a", "absent")], other)
    assert (code, out) == (1, "")
    assert words in err
