"""Correcting patients and other fields in mid-study."""

import csv
import io
from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError

from annotator.adjudication.freezing import freeze
from annotator.adjudication.origins import Origin, origin_of
from annotator.assignment.starting import draw_sample
from annotator.assignment.stratifying import SamplePlan
from annotator.assignment.weighting import describe_strata
from annotator.audit.models import Event
from annotator.corpus.storing import split_of
from annotator.exchange import correcting
from annotator.exchange.corrected_fields import CorrectedFields
from annotator.exchange.exporting import export_layer
from annotator.exchange.layers import Layer
from annotator.exchange.undoing import undo_import
from annotator.studies.deleting import delete_document
from annotator.workbench.versioning import save_rules
from assertion import InputError
from assertion.rules import RuleSet
from tests.helpers import correct, load, note, run_jobs

pytestmark = pytest.mark.usefixtures("transfers")

API, NOTES = "/api/studies/trial/", "/studies/trial/notes/"


def visits(patient=None, size=24, **fields):
    """Notes with a mention each, which the engine gets wrong in the first eight."""
    texts = (f"Day {n}. No [gout|{'present' if n < 8 else 'absent'}]." for n in range(size))
    return [
        note(f"n{n}", text, **fields, **({"patient": patient(n)} if patient else {})) for n, text in enumerate(texts)
    ]


def in_pairs(n):
    return f"zq{n // 2}"


def notes_in(study, part):
    return set(study.documents.filter(split=part).values_list("name", flat=True))


def parts_of_groups(study):
    parts = defaultdict(set)
    for group, part in study.documents.values_list("group", "split"):
        parts[group].add(part)
    return parts


def test_a_forgotten_patient_is_added_and_all_work_stays(access, study, lead, api):
    def report():
        return client.get(f"{API}report/?wait=true").json()["evaluation"]["pertinent"]["status"]["present"]

    load(access, *visits(), rater="ann")
    work, client = list(study.outcomes.values()), api(lead)
    before, development = report(), notes_in(study, "development")
    result = correct(access, *visits(in_pairs))
    assert (result["groups_before"], result["groups_after"]) == (24, 12)
    assert list(study.outcomes.values()) == work
    assert development < notes_in(study, "development")
    assert {len(parts) for parts in parts_of_groups(study).values()} == {1}
    assert report()["fn"] == before["fn"] == 8
    assert report()["sensitivity"]["high"] > before["sensitivity"]["high"] + 0.1  # 8 mentions, of only 4 patients
    methods = client.get(f"{API}reports/methods/?wait=true").text
    assert "After rating had begun, we corrected the metadata of 24 documents, regrouped 24 documents" in methods
    assert "zq" not in methods + str(list(Event.objects.values()))
    assert "nothing has changed" in correct(access, *visits(in_pairs))["message"]
    assert len(study.corrections) == 1


def test_before_any_work_the_split_is_that_of_the_right_file(access, study):
    load(access, *visits())
    correct(access, *visits(in_pairs))
    assert all(parts == {split_of(study, group)} for group, parts in parts_of_groups(study).items())


def test_a_fresh_split_refills_the_test_part_with_nothing_that_was_tuned_on(access, study):
    load(access, *visits())
    load(access, *visits()[::3], gold=True)
    tuned_on = notes_in(study, "development") & {f"n{n}" for n in range(0, 24, 3)}
    rules = save_rules(access, "ours", RuleSet.builtin("negex").source, "negex")
    kept = correct(access, *(replace(each, meta={"mrn": each.meta["patient"]}) for each in visits(in_pairs)), by="mrn")
    fresh = correcting.correct_fields(access, CorrectedFields(), afresh=True)
    assert "split afresh" in " ".join(kept["notes"])
    assert fresh["test_part_after"] > kept["test_part_after"]
    assert any(split_of(study, each.group) == "test" for each in study.documents.filter(name__in=tuned_on))
    assert tuned_on <= notes_in(study, "development")
    assert {len(parts) for parts in parts_of_groups(study).values()} == {1}
    rules.refresh_from_db()
    assert (study.group_by, origin_of(study, rules)) == ("mrn", Origin.DEVELOPMENT)


def test_notes_stay_in_development_if_the_gold_that_was_tuned_on_is_gone(access, study):
    load(access, *visits())
    gold = load(access, *visits(), gold=True)["import"]
    save_rules(access, "ours", RuleSet.builtin("negex").source, "negex")
    undo_import(access, lambda *_: None, gold)
    development = notes_in(study, "development")
    correct(access, *visits(in_pairs), afresh=True)
    assert development <= notes_in(study, "development")


def drawn_and_rated(access, unit):
    notes = [replace(each, meta=each.meta | {"ward": "AB"[n // 6]}) for n, each in enumerate(visits(in_pairs, 12))]
    load(access, *(replace(each, mentions=None) for each in notes))
    draw_sample(access, [2, 1], SamplePlan(unit, "field", field="ward"))
    load(access, *notes, rater="ann")
    return notes


def test_a_sample_of_patients_loses_its_weights_until_it_is_drawn_again(access, study, lead, api):
    def weighted():
        study.refresh_from_db()
        in_report = "evaluation_unweighted" in client.get(f"{API}report/?wait=true").json()
        return in_report and [each["weight"] for each in describe_strata(study)]

    client, notes = api(lead), drawn_and_rated(access, "patient")
    renamed = [replace(each, meta={"patient": each.meta["patient"].upper()}) for each in notes]
    assert not correct(access, *renamed)["sample_outdated"]
    assert weighted() == [1.5, 3]
    assert correct(access, *visits(lambda n: f"p{n}", 12))["sample_outdated"]
    assert not weighted()
    assert "draw it again on the Assign page" in client.get(f"{API}reports/summary/?wait=true").text
    delete_document(access, study.documents.get(name="n0"), "n0")
    draw_sample(access, [2, 1])
    assert weighted() == [2.5, 6]
    assert study.outcomes.filter(state="gold").count() == 11


def test_a_sample_of_notes_keeps_its_strata_and_weights(access, study):
    drawn_and_rated(access, "note")
    strata = describe_strata(study)
    assert "weights still hold" in " ".join(correct(access, *visits(str, 12, ward="C"))["notes"])
    assert describe_strata(study) == strata
    draw_sample(access, [3, 2])
    assert [(each["name"], each["weight"]) for each in describe_strata(study)] == [("ward: A", 2), ("ward: B", 3)]


@pytest.mark.parametrize("from_0_1", [False, True])
def test_a_release_exports_the_patients_that_it_had(access, study, tmp_path, from_0_1):
    def patients(layer, level):
        export_layer(access, Layer.parse(layer), "csv", tmp_path / "out.csv", level=level)
        return {row["patient"] for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())}

    load(access, *visits(str, 2, ward="A"), gold=True)
    release = freeze(access, "v1")
    if from_0_1:
        release.documents.all().delete()
        study.releases.update(record=None)
    correct(access, *visits(in_pairs, 2))
    assert patients("gold", "mention") == patients("gold", "patient") == {"zq0"}
    correcting.correct_fields(access, CorrectedFields(), "ward")
    assert patients("gold:v1", "mention") == patients("gold:v1", "patient") == {"0", "1"}


def test_a_crash_changes_nothing(access, study):
    load(access, *visits(size=4), gold=True)
    before = list(study.documents.values())
    with patch.object(correcting, "record_design", side_effect=OperationalError), pytest.raises(OperationalError):
        correct(access, *visits(in_pairs, 4))
    study.refresh_from_db()
    assert (list(study.documents.values()), study.corrections) == (before, [])


def test_notes_without_ids_are_found_by_text_and_another_text_is_refused(access, study):
    def without_id(text, patient):
        return replace(note(f"{text}{patient}", text, patient=patient), id_made_up=True)

    load(access, without_id("Well.", "a"), without_id("Well.", "b"), without_id("Ill.", "c"))
    result = correct(access, without_id("Well.", "z"), without_id("Well.", "a"), without_id("New.", "c"))
    assert dict(study.documents.values_list("name", "meta__patient")) == {"Well.a": "a", "Well.b": "z", "Ill.c": "c"}
    assert "Documents of the file that the study lacks, which are not added: 1." in result["notes"]
    with pytest.raises(InputError, match="different text"):
        correct(access, note("Ill.c", "Better.", patient="d"))


def test_the_command_shows_the_change_first_and_needs_only_ids_and_fields(access, study, tmp_path):
    def run(table, *flags):
        (tmp_path / "fix.csv").write_text(table)
        call_command("correct", "trial", tmp_path / "fix.csv", *flags, stdout=out)

    load(access, *visits(str, 3, age=4), gold=True)
    out, table = io.StringIO(), "id,who,age,status\nn0,x,4,in\nn1,,4,in\nn9,y,5,out\n"
    with pytest.raises(CommandError, match="Add --yes"):
        run(table, "--patient-column=who")
    assert "n0: patient from “0” to “x”" in out.getvalue()
    assert "lose their patient, since the file leaves it empty: 1." in out.getvalue()
    with pytest.raises(CommandError, match=r"line 5.*another patient"):
        run(table + "n0,z,4,in\n", "--patient-column=who", "--yes")
    assert study.documents.get(name="n0").group == "patient:0"
    run(table, "--patient-column=who", "--yes")
    assert list(study.documents.order_by("name").values_list("group", "meta")) == [
        ("patient:x", {"patient": "x", "age": 4, "status": "in"}),
        ("document:n1", {"age": 4, "status": "in"}),
        ("patient:2", {"patient": "2", "age": 4}),
    ]


def test_the_page_leads_from_the_upload_to_the_correction(access, study, lead, signed_in, upload, transfers):
    load(access, *visits(size=2), gold=True)
    client = signed_in(lead)
    preview = client.post(NOTES, {"file": upload("fix.csv", "id,who\nn0,<b>x\nn1,<b>x\n")}).url
    assert f"{preview}correction/" in client.get(preview).text
    shown = client.post(f"{preview}correction/", {"column-patient": "who"}).text
    assert "from 2 to 1" in shown
    assert "&lt;b&gt;x" in shown
    assert len(parts_of_groups(study)) == 2
    client.post(f"{preview}correction/", {"action": "correct"})
    run_jobs()
    assert "Corrected 2 documents" in client.get(NOTES).text
    assert (set(parts_of_groups(study)), transfers()) == ({"patient:<b>x"}, [])


def test_a_file_uploaded_on_the_correction_page_is_not_previewed_as_an_import(access, lead, signed_in, upload):
    load(access, *visits(size=2))
    fix = upload("fix.csv", "id,patient\nn0,x\nn1,x\n")
    shown = signed_in(lead).post(NOTES, {"file": fix, "correct": ""}, follow=True).text
    assert "Correct 2 documents" in shown
    assert 'role="alert"' not in shown.partition("<main")[2]


def test_the_api_previews_and_corrects(access, study, lead, api, upload):
    load(access, *visits(size=2, ward="A"), gold=True)
    client = api(lead)
    file = upload("fix.jsonl", *visits(str, 2))
    path = (
        f"{API}uploads/{client.post(f'{API}uploads/', {'file': file}, format='multipart').json()['token']}/correction/"
    )
    assert client.get(path).json()["examples"][0] == {"note": "n0", "field": "patient", "old": "", "new": "0"}
    assert client.post(path).status_code == 202
    run_jobs()
    assert set(parts_of_groups(study)) == {"patient:0", "patient:1"}
    assert "Their fields: patient, ward" in client.get(f"{API}correction/?group_by=bed").text
    client.post(f"{API}correction/", {"group_by": "ward"})
    run_jobs()
    assert set(parts_of_groups(study)) == {"ward:A"}


def test_a_column_corrects_the_studys_own_field_however_it_is_spelt(access, study, tmp_path):
    load(access, *visits(size=1, mrn="1", ward="A"))
    correcting.correct_fields(access, CorrectedFields(), "mrn")
    (tmp_path / "fix.csv").write_text("ID;MRN;Ward\nn0;2;B\n")
    call_command("correct", "trial", tmp_path / "fix.csv", "--yes", stdout=io.StringIO())
    assert list(study.documents.values_list("group", "meta")) == [("mrn:2", {"mrn": "2", "ward": "B"})]
