"""Mapping a file's labels, and the preview that shows the guesses."""

import argparse
import json
import pickle

import pytest

from assertion import InputError
from assertion.formats import ReadOptions, UnmappedLabelsError, add_read_arguments, options_from, preview, read


@pytest.fixture
def project(save):
    return save(
        "project",
        {
            "a.txt": "No fever on aspirin. Rash.",
            "a.ann": "T1\tProblem 3 8\tfever\nA1\tPolarity T1 NEG\nT2\tDrug 12 19\taspirin\nA2\tOdd T2\n"
            "T3\tLesion 21 25\tRash\n",
            "b.txt": "Cough.",
            "b.ann": "T1\tProblem 0 5\tCough\nA1\tStatus T1 Other\n",
        },
    )


def test_the_preview_shows_the_guesses_and_asks_about_the_rest(project):
    shown = preview(project)
    assert (shown.format, shown.complete, shown.ready, shown.error) == ("brat", True, False, None)
    assert shown.unmapped == ["Status=Other", "type=Lesion"]
    assert shown.label_map == {
        "Polarity=NEG": "absent",
        "Polarity=": "present",
        "type=Drug": "skip",
        "type=Problem": "ignore",
    }
    assert (shown.label_counts["type=Problem"], shown.label_counts["Polarity="]) == (2, 2)


def test_unknown_labels_stop_the_import_and_are_asked_about_together(project):
    with pytest.raises(UnmappedLabelsError) as raised:
        next(read(project))
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line, error.labels) == ("project/a.ann", 5, ("type=Lesion", "Status=Other"))


def test_the_users_map_answers_questions_and_overrules_guesses(project, found):
    answers = {"status=other": "ambiguous+other", "type=*": "skip", "type=Drug": "historical", "Odd=*": "ignore"}
    assert found(project, label_map=answers) == [
        ("a", None, "fever", "absent"),
        ("a", None, "aspirin", "present", "historical"),
        ("b", None, "Cough", "ambiguous", "other"),
    ]


def test_a_missing_label_is_filled_only_on_request_where_the_file_also_marks_the_default(project, found, notes_on):
    (project / "b.ann").write_text("T1\tProblem 0 5\tCough\nA1\tPolarity T1 POS\n")
    assert [row[3:] for row in found(project, label_map={"*=*": "ignore"})] == [("absent",), (), ("present",)]
    assert "no Polarity, which is left unlabelled" in notes_on(project, label_map={"*=*": "ignore"})
    filled = found(project, label_map={"*=*": "ignore", "Polarity=": "present"})
    assert [row[3:] for row in filled] == [("absent",), ("present",), ("present",)]


def test_labels_that_contradict_each_other_are_refused(save, refusal):
    path = save("n.csv", "id,text,mention,historical,hypothetical\n1,Flu,flu,1,1\n")
    assert "line 2: a mention is both historical and hypothetical" in refusal(path)


@pytest.mark.parametrize("label", ["negation,present", "negated,-1", "status,other", "status,1"])
def test_a_label_with_two_readings_is_never_guessed(save, label):
    name, value = label.split(",")
    assert preview(save("n.csv", f"id,text,mention,{name}\n1,Flu,flu,{value}\n")).unmapped == [f"{name}={value}"]


def test_a_preview_that_fails_still_offers_the_columns(save):
    shown = preview(save("n.csv", "key,words\n1,Well\n"))
    assert (shown.format, shown.header, shown.ready) == ("csv", ["key", "words"], False)
    assert "text" in shown.error.cause


def test_a_preview_reads_only_the_start(save):
    shown = preview(save("n.csv", "id,text\n" + "".join(f"{n},Well\n" for n in range(50))), limit=10)
    assert (shown.summary.documents, len(shown.documents), shown.complete) == (10, 5, False)


def test_flags_become_options_that_survive_storage():
    parser = argparse.ArgumentParser()
    add_read_arguments(parser)
    args = parser.parse_args(["--text-column", "Body", "--id-column", "", "--map", "time=12:30:recent"])
    options = options_from(vars(args))
    assert options == ReadOptions({"text": "Body", "id": ""}, {"time=12:30": "recent"})
    assert ReadOptions.from_json(json.loads(json.dumps(options.to_json()))) == options


@pytest.mark.parametrize(
    "data",
    [
        {"version": 99},
        {"columns": {"colour": "x"}},
        {"columns": ["x"]},
        {"label_map": {"a=b": "maybe"}},
        {"label_map": {"a=b": "absent+present"}},
        {"label_map": {"a=b": 1}},
    ],
)
def test_bad_options_are_refused(data):
    with pytest.raises(InputError):
        ReadOptions.from_json(data)
