import json

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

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


@pytest.fixture
def schema(tmp_path):
    (tmp_path / "schema.toml").write_text('[questions.clot]\ntext = "A clot?"\nvalues = ["yes", "no"]\n')
    return ["--schema", str(tmp_path / "schema.toml")]


def test_score_by_patient_takes_a_language_models_quotes_and_answers(command, schema):
    def gold(id, patient, status, answer):
        mentions = [{"start": 0, "end": 4, "status": status}]
        return {
            "id": id,
            "text": "Gout, it seems.",
            "meta": {"patient": patient},
            "mentions": mentions,
            "answers": {"clot": answer},
        }

    files = [gold("a", "p", "present", "yes"), gold("b", "p", "absent", "no"), gold("c", "q", "absent", "no")]
    files.append({"id": "d", "text": "Unrated.", "meta": {"patient": "q"}})
    quotes = {"a": "gout", "c": "asthma", "unknown": "gout"}
    run = [
        {"id": id, "mentions": [{"text": words, "status": "present"}], "answers": {"clot": "yes"}}
        for id, words in quotes.items()
    ]
    _, out, err = command("score", files, run, flags=["--json", "--level", "patient", *schema])
    gout, asthma, clot = json.loads(out).values()
    assert [list(each.values())[:4] for each in (gout, asthma, clot["yes"])] == [
        [1, 0, 0, 1],
        [0, 1, 0, 1],
        [1, 1, 0, 0],
    ]
    assert "1 patients have gold for only some" in err
    assert "not in their note, such as 'asthma' in 'c'" in err
    assert "Documents that the gold lacks, left out: 1" in err
    _, out, _ = command("score", files, run, flags=["--level", "note", "--concept", "Gout", *schema])
    assert "gout [M10" in out
    assert "asthma" not in out
    assert "clot, by note" in out
    assert list(json.loads(command("score", files, run, flags=["--json", *schema])[1])) == ["status", "clot"]
    assert "line 1" in command("score", files, [{"id": "a", "mentions": [{"start": 0, "end": 99}]}, *run[1:]])[2]


def test_score_by_concept_never_mixes_two_kinds_of_code(command, tmp_path):
    gold, run = [note("a", "present", code="mine")], [note("a", "present")]
    assert "give --vocabulary" in command("score", gold, run, flags=["--by-concept"])[2]
    (tmp_path / "v.csv").write_text("term,concept\nab,mine\n")
    _, out, _ = command("score", gold, run, flags=["--json", "--by-concept", "--vocabulary", str(tmp_path / "v.csv")])
    assert json.loads(out)["mine"]["tp"] == 1


def test_agree_on_a_question_matches_scikit_learn(command, schema):
    answers = [["yes", "yes", "no", "no", "no", "yes"], ["yes", "no", "no", "no", "yes", "yes"]]
    files = [[{"id": str(n), "text": f"t{n}", "answers": {"clot": a}} for n, a in enumerate(each)] for each in answers]
    report = json.loads(command("agree", *files, flags=["--json", *schema])[1])
    assert list(report) == ["clot"]
    assert (report["clot"]["n"], report["clot"]["cohen_kappa"]["value"]) == (
        6,
        pytest.approx(cohen_kappa_score(*answers)),
    )
    assert "clot: n = 6, disputed 2" in command("agree", *files, flags=schema)[1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_label_by_patient_writes_a_table_of_concepts(tmp_path, suffix):
    (tmp_path / "notes.csv").write_text("id,patient,text\na,p,No gout.\nb,p,Has gout.\nc,q,Mother had asthma.\n")
    (tmp_path / "terms.txt").write_text("gout\nasthma\n")
    out = tmp_path / f"out.{suffix}"
    flags = ["--vocabulary", str(tmp_path / "terms.txt"), "--level", "patient", "--output", str(out)]
    assert main(["label", str(tmp_path / "notes.csv"), *flags]) == 0
    readers = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}
    table = readers[suffix](out) if suffix in readers else pd.read_json(out, lines=True)
    assert table[["patient", "concept", "positive", "mentions"]].values.tolist() == [
        ["p", "gout", 1, 2],
        ["p", "asthma", 0, 0],
        ["q", "gout", 0, 0],
        ["q", "asthma", 0, 1],
    ]


def test_score_derives_an_own_attribute_that_follows_from_the_predicted_labels(command, tmp_path):
    (tmp_path / "s.toml").write_text('[attributes.negated]\nvalues = ["no", "yes"]\nfollows = {absent = "yes"}\n')
    files = [note("a", "absent", negated="yes")], [note("a", "absent")]
    _, out, _ = command("score", *files, flags=["--json", "--schema", str(tmp_path / "s.toml")])
    assert json.loads(out)["negated"]["yes"]["tp"] == 1
