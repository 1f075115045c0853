"""Samples of whole notes and patients, and the record that weights them."""

from itertools import groupby

import pytest
from django.core.management import CommandError, call_command

from annotator.assignment.assigning import assign
from annotator.assignment.starting import draw_pilot, draw_sample
from annotator.assignment.stratifying import SamplePlan, plan_of
from annotator.assignment.weighting import describe_strata, drawn_units
from annotator.studies.deleting import delete_document
from annotator.studies.designing import change_design
from annotator.studies.models import Study
from assertion import Document, InputError, Mention, Quote
from tests.annotator.assignment.support import fill, queue
from tests.helpers import load, note

API = "/api/studies/trial/assignment/"
BY_GOUT = SamplePlan("patient", "concept", "gout", "llm")


def add_patients(access, numbers, notes=(0, 1)):
    """Of every ten patients the run finds gout in one's second note, and denied gout in two others' first."""
    documents = []
    for number in numbers:
        for place in notes:
            status = {(0, 1): "present", (0, 0): "absent", (1, 0): "absent", (2, 0): "absent"}.get((number % 10, place))
            mention = Mention(0, 4, status, code="gout") if status else Mention(0, 4, "present", code="pseudogout")
            meta = {"patient": f"p{number}", "clinic": "AB"[number % 4 == 0], "visit": place}
            documents.append(Document(f"n{number}-{place}", f"Gout {number} {place}.", meta, [mention]))
    load(access, *(Document(each.id, each.text, each.meta) for each in documents))
    load(access, *documents, run="llm")


def counts(study):
    return [(each["size"], each["population"]) for each in describe_strata(study)]


def drawn_patients(study):
    return set(study.items.exclude(stratum=None).values_list("document__meta__patient", flat=True))


def begin(access, rater):
    assign(access, [rater])
    queue(access.study, rater).update(version=1)


def test_whole_patients_are_drawn_by_a_runs_result_and_come_to_a_rater_together(access, study, ann):
    add_patients(access, range(40))
    draw_sample(access, [3, 4, 7], BY_GOUT)
    assert describe_strata(study) == [
        {"name": "Positive", "population": 4, "size": 3, "weight": 4 / 3},
        {"name": "Mentioned, but not positive", "population": 8, "size": 4, "weight": 2},
        {"name": "No mention", "population": 28, "size": 7, "weight": 4},
    ]
    units = drawn_units(study)
    assert [(len(unit.documents), len(unit.items)) for unit in units] == [(2, 2)] * 14
    positive = study.documents.filter(items__stratum__name="Positive")
    assert {int(each.meta["patient"][1:]) % 10 for each in positive} == {0}
    recorded = study.designs.latest("version").settings
    assert (recorded["sampling"]["run"], recorded["sample"][2]["population"]) == ("llm", 28)
    assert recorded["sampling"]["not_positive"]["status"] == ["absent", "ambiguous"]

    assign(access, [ann])
    order = list(queue(study, ann).values_list("item__document__group", flat=True))
    assert (len(order), len(list(groupby(order)))) == (28, 14)


def test_a_concept_can_be_named_and_an_invented_quote_counts_as_the_systems_result(access, study):
    load(access, note("a", "Has gout."), note("b", "No gout."), note("c", "All is well."), note("d", "Seen today."))
    draw_sample(access, [9], SamplePlan(by="concept", concept="Gout"))
    assert (plan_of(study).concept, counts(study)) == ("M10.9", [(1, 1), (1, 1), (2, 2)])
    load(access, Document("c", "All is well.", mentions=[], unplaced=[Quote("podagra", {}, "M10.9")]), run="llm")
    draw_sample(access, [9], SamplePlan(by="concept", concept="gout", run="llm"))
    assert list(study.strata.order_by("pk").values_list("name", "size")) == [("Positive", 1), ("Not in the run", 3)]


def test_strata_follow_the_studys_rule_and_keep_the_one_that_rating_began_under(access, study, ann):
    add_patients(access, range(10))
    Study.objects.update(not_positive={"experiencer": ["other"]})
    draw_sample(access, [2], BY_GOUT)
    assert counts(study) == [(2, 3), (2, 7)]
    begin(access, ann)
    Study.objects.update(not_positive={"status": ["absent"]})
    draw_sample(access, [3])
    assert (counts(study), study.sampling["not_positive"]) == ([(3, 3), (3, 7)], {"experiencer": ["other"]})


def test_notes_are_stratified_by_a_field_and_one_size_serves_every_stratum(access, study):
    add_patients(access, range(8))
    draw_sample(access, [5], SamplePlan(by="field", field="clinic"))
    assert [each["name"] for each in describe_strata(study)] == ["clinic: A", "clinic: B"]
    assert counts(study) == [(5, 12), (4, 4)]
    draw_sample(access, [2], SamplePlan("patient", "field", field="visit"))
    assert [(each["name"], each["population"]) for each in describe_strata(study)] == [("visit: (several)", 8)]


@pytest.mark.parametrize(
    ("sizes", "plan", "cause"),
    [
        ([1, 1], BY_GOUT, "Strata: 3. Sizes: 2"),
        ([1, 0, 1], BY_GOUT, "Mentioned, but not positive: draw at least one"),
        ([9, 1, 1], BY_GOUT, "Positive: there are only 3"),
        ([1], SamplePlan(by="concept", concept="gou", run="llm"), "no mention of a concept with the code “gou”"),
        ([1], SamplePlan(by="concept", concept="gout", run="gpt"), "The runs here: pertinent, llm"),
        ([1], SamplePlan(by="field", field="ward"), "No note has a value"),
        ([1], SamplePlan(by="field", field="patient"), "has 25 values"),
        ([1], SamplePlan("item", "field", field="clinic"), "whole notes or patients"),
    ],
)
def test_a_sample_that_cannot_be_drawn_says_why(access, study, sizes, plan, cause):
    add_patients(access, range(25))
    with pytest.raises(InputError, match=cause):
        draw_sample(access, sizes, plan)
    assert not study.strata.exists()


@pytest.mark.parametrize("mentions", ["fixed", "auto"])
def test_a_systems_result_makes_no_strata_until_raters_can_mark_what_it_missed(access, study, mentions):
    change_design(access, mentions=mentions)
    load(access, note("a", "Has gout."), note("b", "A hot big toe, and a [rash|]."))
    plan = SamplePlan(by="concept", concept="gout")
    with pytest.raises(InputError, match="could not show what the system missed"):
        draw_sample(access, [9], plan)
    change_design(access, mentions="open")
    draw_sample(access, [9], plan)
    assert counts(study) == [(1, 1), (1, 1)]


def test_later_notes_stay_out_until_the_sample_is_enlarged_to_what_one_draw_would_give(access, study, ann):
    add_patients(access, range(20))
    draw_sample(access, [1, 2, 4], BY_GOUT)
    first, units = drawn_patients(study), drawn_units(study)
    begin(access, ann)
    add_patients(access, range(20, 40))
    add_patients(access, range(40), notes=[2])
    assert (counts(study), drawn_units(study)) == ([(1, 2), (2, 4), (4, 14)], units)

    with pytest.raises(InputError, match="rating has begun"):
        draw_sample(access, [1, 2, 4])
    draw_sample(access, [4, 7, 20])
    enlarged = drawn_patients(study)
    assert first < enlarged
    assert counts(study) == [(4, 4), (7, 8), (20, 28)]
    assert {len(unit.documents) for unit in drawn_units(study)} == {3}
    study.tasks.all().delete()
    study.strata.all().delete()
    draw_sample(access, [4, 7, 20], BY_GOUT)
    assert drawn_patients(study) == enlarged


def test_a_patient_leaves_the_counts_with_their_last_note_and_keeps_their_stratum_until_then(access, study, ann):
    add_patients(access, range(20))
    draw_sample(access, [2, 2, 4], BY_GOUT)
    begin(access, ann)
    undrawn = next(number for number in range(3, 10) if f"p{number}" not in drawn_patients(study))

    def delete(*names):
        for name in names:
            delete_document(access, study.documents.get(name=name), name)
        return counts(study)

    assert delete("n0-1", f"n{undrawn}-0") == [(2, 2), (2, 4), (4, 14)]
    draw_sample(access, [2, 2, 4])
    assert counts(study) == [(2, 2), (2, 4), (4, 14)]
    assert delete("n0-0", f"n{undrawn}-1") == [(1, 1), (2, 4), (4, 13)]
    assert study.designs.latest("version").settings["sample"][2] == {"name": "No mention", "population": 13, "size": 4}


def test_deleting_an_undrawn_item_shrinks_its_stratum_alone(access, study):
    fill(access, 9)
    draw_sample(access, [1, 1])
    document = study.documents.filter(text="No edema.", items__stratum=None).first()
    delete_document(access, document, document.name)
    assert counts(study) == [(1, 2), (1, 6)]


def test_a_patient_with_a_pilot_note_can_be_drawn_whole_and_other_pilot_notes_have_no_weight(access, study, ann):
    add_patients(access, range(10))
    draw_pilot(access, [ann], 12)
    draw_sample(access, [5], SamplePlan("patient"))
    assert counts(study) == [(5, 10)]
    pilot = set(study.items.filter(pilot=True).values_list("pk", flat=True))
    weighted = {item for unit in drawn_units(study) for item in unit.items}
    assert len(weighted) == 10
    assert weighted & pilot not in (set(), pilot)
    assign(access, [ann])
    assert set(study.tasks.values_list("item", flat=True)) == weighted | pilot


def test_the_api_shows_strata_and_intervals_before_drawing(access, study, lead, api):
    add_patients(access, range(40))
    client, plan = api(lead), {"unit": "patient", "concept": "gout", "run": "llm"}
    assert [each["population"] for each in client.get(f"{API}strata/", plan).json()] == [4, 8, 28]
    few, many = (client.get(f"{API}estimate/", plan | {"sizes": [4, 8, size]}).json() for size in (4, 28))
    assert (few["items"], many["items"], few["concept"]["ppv"]["value"]) == (32, 80, pytest.approx(0.8))
    assert few["concept"]["sensitivity"]["low"] < many["concept"]["sensitivity"]["low"]
    assert not study.strata.exists()
    assert client.put(f"{API}sample/", plan | {"field": "clinic", "sizes": [2]}).status_code == 400
    assert client.put(f"{API}sample/", plan | {"sizes": [2]}).status_code == 200
    drawn = client.get(f"{API}sample/").json()
    assert (drawn["by"], drawn["sizes"], drawn["strata"][2]["weight"]) == ("concept", [2, 2, 2], 14)
    assert client.put(f"{API}sample/", drawn | {"sizes": [2, 2, 7]}).status_code == 200
    assert counts(study)[2] == (7, 28)


def test_the_command_previews_draws_enlarges_and_drops(access, study, capsys):
    add_patients(access, range(40))
    plan = ["--unit", "patient", "--concept", "gout", "--run", "llm"]
    call_command("sample", "trial", *plan)
    assert "  No mention: 28\nNothing was drawn." in capsys.readouterr().out
    call_command("sample", "trial", *plan, "--size", "5", "--dry-run")
    assert "ppv, if it is 0.800: " in capsys.readouterr().out
    assert not study.strata.exists()
    call_command("sample", "trial", *plan, "--size", "5")
    call_command("sample", "trial", "--size", "4", "5", "9")
    assert counts(study) == [(4, 4), (5, 8), (9, 28)]
    with pytest.raises(CommandError, match="--run needs --concept"):
        call_command("sample", "trial", "--run", "llm")
    call_command("sample", "trial", "--drop")
    assert not study.strata.exists()
