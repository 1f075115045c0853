"""Any system's output, and answers to a study's own questions."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotator.adjudication.models import Outcome
from annotator.common.errors import Conflict
from annotator.corpus.models import Output, Run
from annotator.corpus.preannotating import change_preannotation
from annotator.exchange.runs import delete_run
from annotator.rating.serving import prelabel, serve_task
from annotator.studies.designing import change_design
from assertion import InputError
from tests.helpers import give_task, item_of, load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")

SCHEMA = """
[attributes.severity]
values = ["mild", "severe"]

[questions.embolism]
text = "Is there an embolism?"
values = ["yes", "no"]
"""
NOTES = [{"id": "n1", "text": "Cough, then no cough."}, {"id": "n2", "text": "Well."}]


@pytest.fixture
def command(tmp_path, access):
    """`command("ingest", content, flags...)` gives what it said, and `command("export", layer)` the records."""
    (tmp_path / "schema.toml").write_text(SCHEMA)

    def run(name, content, *flags):
        if name == "export":
            call_command(name, "trial", layer=content, output=str(tmp_path / "out.jsonl"), stdout=io.StringIO())
            return list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
        path = tmp_path / ("in.csv" if isinstance(content, str) else "in.jsonl")
        path.write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
        flags = [f"--schema={tmp_path / 'schema.toml'}" if flag == "--schema" else flag for flag in flags]
        call_command(name, "trial", str(path), *flags, stdout=(out := io.StringIO()))
        access.study.refresh_from_db()
        return out.getvalue()

    run("ingest", NOTES, "--schema")
    return run


def test_a_schema_file_adds_to_the_study_once(access, command):
    version = access.study.design_version
    command("ingest", NOTES, "--schema")
    assert access.study.attributes == ["status", "temporality", "experiencer", "severity"]
    assert ([each.name for each in access.study.schema.questions], access.study.design_version) == (
        ["embolism"],
        version,
    )


def test_quotes_are_aligned_and_invented_ones_are_kept_counted_and_listed(command, lead, signed_in, api):
    quotes = [{"text": "cough", "severity": "mild"}, {"text": "cough", "status": "absent"}, {"text": "<b>gout"}]
    said = command("ingest", [{"id": "n1", "mentions": quotes}], "--run=llm")
    output = Output.objects.get(run__name="llm")
    assert [(m.span, m.labels()) for m in output.mentions] == [
        ((0, 5), {"severity": "mild"}),
        ((15, 20), {"status": "absent"}),
    ]
    assert output.unplaced == [{"text": "<b>gout", "labels": {}, "code": "M10.9"}]
    assert "not in the" in said
    assert "&lt;b&gt;gout" in signed_in(lead).get(f"/studies/trial/notes/runs/{output.run_id}/unplaced/").text
    assert api(lead).get("/api/studies/trial/runs/").json()["results"][0]["with_unplaced"] == 1
    command("ingest", command("export", "run:llm"), "--run=copy")
    copy = Output.objects.get(run__name="copy")
    assert (copy.mentions, copy.unplaced) == (output.mentions, output.unplaced)


def test_only_a_run_may_quote_what_is_not_there_and_only_of_known_notes(command):
    with pytest.raises(CommandError, match="line 1"):
        command("ingest", [{"id": "n1", "mentions": [{"text": "gout"}]}], "--gold")
    with pytest.raises(CommandError, match="n9"):
        command("ingest", [{"id": "n9", "mentions": []}], "--run=llm")


def test_a_runs_answers_and_mentions_may_come_apart(command):
    command("ingest", "id,question,answer\nn1,embolism,no\nn2,embolism,yes\n", "--run=llm")
    command("ingest", [{"id": "n2", "mentions": []}], "--run=llm")
    exported = [(each["answers"], each.get("mentions")) for each in command("export", "run:llm")]
    assert exported == [({"embolism": "no"}, None), ({"embolism": "yes"}, [])]


def test_raters_answers_are_compared_and_become_gold(access, command):
    assert "asks only for its questions" in command(
        "ingest", "id,question,answer\nn1,embolism,no\nn2,embolism,yes\n", "--rater=ann"
    )
    command("ingest", "id,question,answer\nn1,embolism,no\nn2,embolism,no\n", "--rater=ben")
    assert list(Outcome.objects.order_by("item").values_list("state", flat=True)) == ["gold", "disputed"]
    with pytest.raises(CommandError, match="differ"):
        command("ingest", "id,question,answer\nn1,embolism,yes\n", "--gold")
    command("ingest", "id,question,answer\nn2,embolism,yes\n", "--gold")
    assert [each["answers"]["embolism"] for each in command("export", "gold")] == ["no", "yes"]
    assert [each["answers"]["embolism"] for each in command("export", "rater:ben")] == ["no", "no"]


def test_answers_alone_never_say_that_a_note_has_no_mentions(access, command):
    load(access, note("n2", "[Well]."), rater="ann")
    with pytest.raises(CommandError, match="will not guess"):
        command("ingest", "id,question,answer\nn1,embolism,no\n", "--gold")


def test_a_run_can_be_the_preannotator_and_then_stays_as_raters_saw_it(access, lead):
    change_design(access, mentions="fixed")
    load(access, note("n1", "No [zorp|ambiguous] or edema."), run="llm")
    change_preannotation(access, "llm", None)
    run_jobs()
    load(access, note("n2", "Has gout."), note("n3", "Has asthma."))
    load(access, note("n2", "[Has] gout."), run="llm")
    spans = [[m.span for m in item_of(access.study, name).spans] for name in ("n1", "n2", "n3")]
    assert spans == [[(3, 7)], [(0, 3)], []]
    task = serve_task(access, give_task(item_of(access.study, "n1"), lead).pk)
    assert (task.suggested[3, 7].status, prelabel(access, task, (11, 16))) == ("ambiguous", None)
    with pytest.raises(InputError, match="other labels than raters were shown"):
        load(access, note("n1", "No [zorp|absent] or edema."), run="llm")
    with pytest.raises(Conflict, match="pre-annotator"):
        delete_run(access, "llm")
    change_preannotation(access, "negex", None)
    run_jobs()
    with pytest.raises(Conflict, match="Raters were shown"):
        delete_run(access, "llm")


def test_a_run_can_be_deleted(access):
    load(access, note("n1", "No [edema|absent]."), run="llm")
    call_command("delete", "trial", "--run=llm", "--yes", stdout=io.StringIO())
    assert (Run.objects.filter(imported=True).count(), access.documents().count()) == (0, 1)
