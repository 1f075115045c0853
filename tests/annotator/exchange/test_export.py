import io
import json
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command

from annotator.adjudication.freezing import freeze
from annotator.assignment.starting import draw_sample
from annotator.audit.models import Event
from annotator.corpus.models import Exposure
from annotator.corpus.runs import set_preannotator
from annotator.exchange.exporting import WRITABLE, export_layer
from annotator.exchange.forms import ExportForm
from annotator.exchange.layers import Layer
from annotator.jobs.models import Job
from assertion import InputError, formats
from assertion.formats.common.tables import read_rows
from assertion.rules import RuleSet
from tests.helpers import give_task, item_of, load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")

EDEMA, GOUT = note("n1", "No [edema|absent].", patient="007"), note("n2", "Had [gout|historical].")
EDEMA.mentions[0].code, GOUT.mentions[0].code = "R60.9", "M10.9"


@pytest.fixture
def export(tmp_path):
    """`export(access, layer)` gives the documents by id, and the notes on what was left out."""

    def run(access, layer):
        result = export_layer(access, Layer.parse(layer), "jsonl", tmp_path / "out.jsonl")
        lines = (tmp_path / "out.jsonl").read_text().splitlines()
        return {record["id"]: record for record in map(json.loads, lines)}, result["notes"]

    return run


def test_only_settled_gold_goes_out_and_says_how_it_came(access, ben, export):
    waiting, empty = note("n3", "Has [asthma]."), replace(note("n4", "Well."), mentions=[])
    load(access, EDEMA, GOUT, waiting, empty, note("n5", "Unrated cough."), rater="ann")
    load(access, EDEMA, note("n2", "Had [gout]."), rater="ben")
    give_task(item_of(access.study, "n3"), ben)
    documents, notes = export(access, "gold")
    labels = {"status": "absent", "temporality": "recent", "experiencer": "patient", "source": "agreed"}
    assert documents == {
        "n1": {
            "id": "n1",
            "text": "No edema.",
            "meta": {"patient": "007"},
            "mentions": [{"start": 3, "end": 8, "code": "R60.9", **labels}],
        },
        "n4": {"id": "n4", "text": "Well.", "meta": {}, "mentions": []},
    }
    assert notes == [
        "Items left out as unsettled: 1.",
        "Items left out as waiting for a rater: 1.",
        "Documents left out, since none of their items is finished: 3.",
    ]
    assert Event.objects.latest("pk").detail == "gold as jsonl: 2 documents"


def test_notes_outside_the_sample_are_not_called_unfinished(access, export):
    load(access, *(note(f"n{number}", f"Cough for {number} days.") for number in range(5)))
    draw_sample(access, [2])
    assert export(access, "gold")[1] == [
        "Documents left out, since they are not in the sample: 3.",
        "Documents left out, since none of their items is finished: 2.",
    ]


def test_the_pages_menus_keep_what_was_exported(access, signed_in, lead):
    load(access, EDEMA, gold=True)
    chosen = {"layer": "gold", "level": "patient", "format": "xlsx"}
    page = signed_in(lead).post("/studies/trial/export/", {"action": "export", **chosen}, follow=True)
    assert {field.name: field.value() for field in page.context["form"]} == chosen


def test_a_partly_rated_document_goes_out_as_its_finished_sentences(access, ben, export, tmp_path):
    access.study.unit = "sentence"
    access.study.save()
    load(access, note("17", "Has a [cough]. No [edema|absent]."), note("18", "Has [gout]. Is well."), rater="ann")
    give_task(item_of(access.study, "17"), ben)
    documents, notes = export(access, "gold")
    assert [(name, each["text"], each["mentions"][0]["start"]) for name, each in documents.items()] == [
        ("17@13-22", "No edema.", 3),
        ("18", "Has gout. Is well.", 4),
    ]
    assert "Partly rated documents, whose finished sentences each became a document: 1." in notes
    export_layer(access, Layer.parse("gold"), "omop", tmp_path / "nlp.csv")
    assert "1,17,,No edema.,16,edema" in (tmp_path / "nlp.csv").read_text()


@pytest.mark.parametrize("layer", ["gold", "gold:first", "rater:ann", "rater"])
def test_answers_are_withheld_from_a_lead_who_has_yet_to_rate(access, lead, export, layer):
    load(access, EDEMA, GOUT, rater="ann")
    freeze(access, "first")
    give_task(item_of(access.study, "n1"), lead)
    documents, notes = export(access, layer)
    assert list(documents) == ["n2"]
    assert "Items withheld until you have rated them: 1." in notes
    assert list(Exposure.objects.values_list("item__document__name", "kind")) == [("n2", "answers")]


def test_ones_own_judgments_unblind_nobody(access, export):
    load(access, EDEMA, rater="lead")
    assert list(export(access, "rater:LEAD")[0]) == ["n1"]
    assert not Exposure.objects.exists()


@pytest.mark.parametrize("layer", ["run:pertinent", "run:negex", "run:theirs"])
def test_runs_are_withheld_on_unaided_items_alone(access, lead, export, layer):
    load(access, EDEMA, GOUT, run="theirs")
    for name in "n1", "n2":
        give_task(item_of(access.study, name), lead)
    access.study.items.filter(document__name="n1").update(unaided=True)
    assert list(export(access, layer)[0]) == ["n2"]
    assert list(Exposure.objects.values_list("item__document__name", "kind")) == [("n2", "runs")]


def test_any_algorithm_runs_on_the_spot_and_old_runs_stay(access, export):
    load(access, note("n1", "Free of [zorp|]; unzorped [gout|]."))
    old = access.study.runs.get()
    rules = RuleSet.builtin("context").with_cue("unzorped", "status", "ambiguous", "forward")
    access.study.algorithms.create(name="ours", version=1, kind="rules", fingerprint="a", content=rules.source.encode())
    set_preannotator(access, "baseline", None)

    def statuses(name):
        return [mention["status"] for mention in export(access, f"run:{name}")[0]["n1"]["mentions"]]

    assert statuses("baseline") == ["present", "present"]
    assert statuses(f"pertinent #{old.pk}") == ["absent", "present"]
    title = f"pertinent with the default vocabulary, from {old.created_at:%Y-%m-%d %H:%M} UTC"
    assert f">{title}</option>" in str(ExportForm(access)["layer"])
    with pytest.raises(InputError, match=title):
        statuses("unknown")
    assert statuses("ours")[1] == statuses("ours v1")[1] == "ambiguous"


def test_an_imported_run_says_nothing_of_documents_that_it_lacks(access, export):
    load(access, EDEMA, note("n2", "Had gout."), run="theirs")
    documents, notes = export(access, "run:theirs")
    assert (list(documents), notes) == (["n1"], ["Documents left out, since the run doesn't cover them: 1."])


@pytest.mark.parametrize("format", sorted(WRITABLE.keys() - {"omop"}))
def test_the_gold_reads_back_from_every_format(access, tmp_path, format):
    load(access, EDEMA, GOUT, gold=True)
    path = tmp_path / f"gold{WRITABLE[format].suffix}"
    call_command("export", "Trial", layer="gold", format=format, output=str(path), stdout=io.StringIO())
    read = [(each.id, each.text, each.mentions) for each in formats.read(path, format)]
    assert read == [(each.id, each.text, each.mentions) for each in (EDEMA, GOUT)]


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        ("golden", "not a layer"),
        ("run", "not a layer"),
        ("rater:cy", "raters: ann"),
        ("run:x", "negex"),
        ("gold:x", "no release"),
    ],
)
def test_an_unknown_layer_is_refused_with_the_choices(access, tmp_path, layer, cause):
    load(access, EDEMA, rater="ann")
    with pytest.raises(CommandError, match=cause):
        call_command("export", "trial", layer=layer, output=str(tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_a_release_stays_as_it_was_until_it_is_withdrawn(access, export):
    load(access, EDEMA, gold=True)
    release = freeze(access, "first")
    load(access, GOUT, gold=True)
    assert list(export(access, "gold:first")[0]) == ["n1"]
    access.study.releases.update(withdrawn_at=release.created_at)
    with pytest.raises(InputError, match="withdrawn"):
        export(access, "gold:first")


def test_the_api_sends_the_file_and_keeps_no_copy(access, lead, api, transfers):
    load(access, EDEMA, note("n2", "Unrated."), gold=True)
    response = api(lead).post("/api/studies/trial/export/", {"format": "csv"})
    assert b"3,8,edema,absent" in response.getvalue()
    assert response["Content-Disposition"] == 'attachment; filename="trial-gold.csv"'
    assert json.loads(response["Pertinent-Summary"])["documents"] == 1
    assert api(lead).post("/api/studies/trial/export/", {"format": "ehost"}).status_code == 400
    assert transfers() == []


def test_a_download_is_for_its_maker_while_they_stay_blind_to_nothing_new(access, lead, ann, signed_in, api):
    load(access, EDEMA, gold=True)
    access.study.memberships.update(role="lead")
    client = signed_in(lead)
    client.post("/studies/trial/export/", {"action": "export", "layer": "gold", "format": "jsonl"})
    run_jobs()
    result = Job.objects.get().result
    assert result["url"] in client.get("/studies/trial/export/").text
    assert b"No edema." in client.get(result["url"]).getvalue()
    assert api(ann).get(result["api_url"]).status_code == 404
    give_task(item_of(access.study, "n1"), lead)
    assert api(lead).get(result["api_url"]).status_code == 409


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx"])
def test_a_table_says_which_way_each_gold_mention_came(access, tmp_path, format):
    load(access, note("n1", "No [edema|absent].", source="ward"), gold=True)
    load(access, note("n2", "Has [gout]."), rater="ann")
    path = tmp_path / f"gold.{format}"
    assert export_layer(access, Layer.parse("gold"), format, path)["notes"] == []
    header, *rows = (row.cells for row in read_rows(path))
    assert [row[header.index("source")] for row in rows] == ["imported", "single"]
    assert [document.meta for document in formats.read(path)] == [{"source": "ward"}, {}]
