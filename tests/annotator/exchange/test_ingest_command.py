import io
import os

import pytest
from django.core.management import CommandError, call_command

from annotator.accounts.models import User
from annotator.assignment.models import Task
from annotator.audit.models import Event
from annotator.corpus.models import Document
from annotator.studies.models import Study

pytestmark = pytest.mark.usefixtures("transfers")

LINE = (
    '{"id": "n1", "text": "No edema.", "meta": {"report": 4}, '
    '"mentions": [{"start": 3, "end": 8, "status": "absent"}]}\n'
)


@pytest.fixture
def ingest(tmp_path):
    def run(content, *flags, name="notes.jsonl"):
        (tmp_path / name).write_text(content)
        call_command("ingest", "New study", str(tmp_path / name), *flags, stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


def test_it_makes_the_study_and_the_raters_account(ingest):
    assert ingest(LINE, "--rater", "Dr Lee", "--group-by", "report").splitlines() == [
        "Imported 1 new document. Added 1 finished task.",
        "The study now asks only for status, as the file does. The Design page can change that.",
    ]
    task = Task.objects.get()
    assert (task.study.slug, task.rater.username, task.item.document.group) == ("new-study", "Dr-Lee", "report:4")


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (LINE + "{broken\n", [], "notes.jsonl, line 2: broken JSON"),
        (LINE + LINE.replace("n1", "n2").replace("8", "80"), [], "line 2"),
        (LINE.replace("absent", "gone"), [], "status=gone"),
        (LINE + LINE.replace("No", "An"), [], "different text"),
        ("", [], "notes.jsonl"),
        (LINE, ["--group-by", "reprot"], "Their fields: report"),
    ],
)
def test_a_refused_file_leaves_no_study_or_account(ingest, content, flags, cause):
    with pytest.raises(CommandError, match=cause):
        ingest(content, "--rater", "newcomer", *flags)
    assert [model.objects.count() for model in (Study, User, Event)] == [0, 0, 0]


def test_a_new_study_takes_no_schema_that_design_would_refuse(ingest, tmp_path):
    (tmp_path / "schema.toml").write_text('[attributes.source]\nvalues = ["lab", "scan"]')
    with pytest.raises(CommandError, match="another use in exported files"):
        ingest(LINE, "--schema", tmp_path / "schema.toml")
    assert not Study.objects.exists()


def test_labels_that_nobody_claims_are_said_to_be_left_out(ingest):
    assert "labels were left out" in ingest(LINE)


def test_the_flags_correct_the_reading_and_raters_come_from_the_file(ingest):
    table = "key,body,judge,start,end,status\nn1,No edema.,ann,3,8,gone\nn1,No edema.,ben,3,8,present\n"
    flags = ["--id-column=key", "--text-column=body", "--rater-column=judge", "--map=status=gone:absent", "--raters"]
    ingest(table, *flags, name="old.csv")
    assert {task.rater.username: task.mentions[0].status for task in Task.objects.all()} == {
        "ann": "absent",
        "ben": "present",
    }


def test_a_study_that_is_split_keeps_its_groups(ingest):
    ingest(LINE)
    with pytest.raises(CommandError, match="grouped by 'patient'"):
        ingest(LINE, "--group-by", "report")


def test_a_known_document_keeps_its_group_and_that_is_said(ingest):
    ingest(LINE, "--group-by", "report")
    assert "keep the study's" not in ingest(LINE)
    assert "keep the study's report, not the file's: 1." in ingest(LINE.replace(": 4", ": 5"))
    assert Document.objects.get().group == "report:4"


def test_other_metadata_for_a_known_document_is_not_ignored_silently(ingest):
    line = '{"id": "a", "text": "Well.", "meta": {%s}}'
    ingest(line % '"age": 4, "ward": "A"')
    assert "keep the study's" not in ingest(line % '"age": "4"')
    assert "keep the study's mrn, ward, not the file's: 1." in ingest(line % '"age": 4, "ward": "B", "mrn": "p1"')
    assert Document.objects.get().meta == {"age": 4, "ward": "A"}


def test_it_reads_a_pipe(monkeypatch):
    reader, writer = os.pipe()
    os.write(writer, LINE.encode())
    os.close(writer)
    with os.fdopen(reader) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        call_command("ingest", "piped", "-", stdout=io.StringIO())
    assert Document.objects.get().text == "No edema."
