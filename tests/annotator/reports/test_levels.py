"""Scores by note, patient, concept and answer."""

import csv
import json
from dataclasses import replace

import pytest

from annotator.adjudication.freezing import freeze
from annotator.assignment.sampling import draw_sample
from annotator.common.progress import no_progress
from annotator.corpus.vocabularies import adopt_vocabulary, options_from
from annotator.exchange.archive.evidence import has_sound_evidence
from annotator.rating.saving import save_task
from annotator.reports.exhibits import Count, Table
from annotator.reports.listing import listing
from annotator.reports.reporting import Options, Report
from annotator.reports.serializers import SelectionSerializer, read
from annotator.reports.tabs import TABS
from annotator.reports.tabs.caveats import caveats
from annotator.reports.tabs.menus import menus
from annotator.reports.writing import html_report
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from assertion import STANDARD, Document, Quote, Schema, formats
from assertion.schema import I2B2_ASSERTION, Question
from assertion.scoring import score_documents
from assertion.scoring.units import FIXED_MENTIONS
from tests.annotator.reports.figures import cell, exhibits, printed, report_json, report_of
from tests.annotator.reports.test_scores import command
from tests.helpers import give_task, item_of, load, member, note

TERMS = "term,code,concept\nPE,I26,Embolism\nembolism,I26,Embolism\ngout,M10,Gout\n"
# For each note: its patient, its gold, and the run's labels.
NOTES = {
    "a1": ("a", "An [embolism].", "An [embolism|absent]."),
    "a2": ("a", "Old [PE|historical] and [gout].", "Old [PE|historical] and gout."),
    "b1": ("b", "Mother had a [PE|other].", "Mother had a [PE]."),
    "c1": ("c", "No [embolism|absent] seen.", "No [embolism|absent] seen."),
    "d1": ("d", "New [embolism] today.", "New embolism today."),
    "e1": ("e", "PE: lungs clear.", "[PE]: lungs clear."),
    "f1": ("f", "Feels well.", "Feels well."),
}
QUESTION = Question("clot", "Is there a clot?", ("yes", "no"))


def with_terms(access, tmp_path, terms=TERMS):
    (path := tmp_path / "terms.csv").write_text(terms)
    adopt_vocabulary(access, path, path.name, options_from({}))
    return access


def layer(column):
    notes = [note(name, row[column], patient=row[0], ward=name[1]) for name, row in NOTES.items()]
    return [replace(each, mentions=each.mentions or []) for each in notes]


def counts(access, level, algorithm="rival", code="I26", **options):
    row = report_json(access, level=level, **options)["evaluation"][algorithm][code]
    return row["tp"], row["fp"], row["fn"], row["tn"]


@pytest.fixture
def patients(access, tmp_path):
    with_terms(access, tmp_path)
    load(access, *layer(1), gold=True)
    run = layer(2)
    run[-1].unplaced = [Quote("a saddle embolus", {"status": "present"}, "I26")]
    load(access, *run, run="rival")
    return access


def check_lists(access, **options):
    """Opens every count of every tab, and gives the kinds that there were."""
    report, kinds = Report(access, Options(**options), run_slow=True), set()
    tables = [one for tab in TABS.values() for one in tab.exhibits(report) if isinstance(one, Table)]
    for count in (each for table in tables for row in table.rows for each in row if isinstance(each, Count)):
        selection = read(SelectionSerializer, count.query)
        kind = selection.get("of"), selection.get("cell"), selection.get("choice")
        parts = [listing(report.on(**vars(Options.of(selection))), selection, test=test) for test in (False, True)]
        assert sum(map(len, parts)) == count.value, count.query
        if count.value and kind not in kinds:
            assert sum(len(part[:]) for part in parts) == count.value, count.query
            kinds.add(kind)
    return kinds


def test_each_level_counts_its_own_units_as_the_library_does(patients, tmp_path):
    assert counts(patients, "note") == (1, 3, 2, 1)
    assert counts(patients, "patient") == (1, 3, 1, 1)
    assert counts(patients, "patient", "pertinent") == (2, 1, 0, 3)  # it finds "PE: lungs clear" by itself
    assert counts(patients, "patient", "pertinent", scoring="gold-spans") == (2, 0, 0, 4)
    for name in "gold", "run:rival":
        command("export", "trial", "--layer", name, "--output", str(tmp_path / f"{name[:3]}.jsonl"))
    for level, concept in ("mention", ["I26"]), ("note", None), ("patient", None):
        files = (formats.read(tmp_path / name) for name in ("gol.jsonl", "run.jsonl"))
        report = command("report", "trial", "--json", "--level", level, *(["--concept", "I26"] if concept else []))
        assert json.loads(report)["evaluation"]["rival"] == score_documents(STANDARD, *files, level=level).to_json(
            concept
        )
    assert "rival on each concept, by patient" in command("report", "trial", "--level", "patient", "--show", "summary")


def test_every_count_opens_a_list_as_long(patients):
    kinds = check_lists(patients, level="patient", by="meta.ward")
    assert {cell for of, cell, _ in kinds if of == "units"} == {"tp", "fp", "fn", "tn", "only", "positive"}
    assert ("spans", "unplaced", None) in kinds
    assert ("units", "fp", None) in check_lists(patients, concept="I26", by="meta.ward")
    assert ("units", "fn", None) in check_lists(patients, by="concept", algorithm="rival")


def test_a_patients_evidence_is_shown_on_the_page_and_by_the_api(patients, study, lead, signed_in, api):
    study.documents.update(split="development")
    query = "reports/mentions/?of=units&level=patient&concept=I26&algorithm=rival&cell=fp"
    listed = api(lead).get(f"/api/studies/trial/{query}").json()["results"]
    said = {each["name"]: [verdict["label"] for verdict in each["evidence"][0]["verdicts"]] for each in listed}
    assert said == {"b": ["other", "positive"], "e": ["no mention", "positive"], "f": ["no mention", "positive"]}
    assert "“a saddle embolus” is not in the note" in signed_in(lead).get(f"/studies/trial/{query}").text
    assert set(lead.exposures.values_list("item__document__name", flat=True)) == {"b1", "e1", "f1"}
    assert api(lead).get("/api/studies/trial/report/?concept=nothing").status_code == 400


def test_a_patient_is_scored_on_the_notes_that_the_reader_may_see_and_a_release_stays(patients, study, lead):
    freeze(patients, "v1")
    frozen = report_json(patients, level="patient", release="v1")
    load(patients, note("d2", "Seen again.", patient="d"))
    assert report_json(patients, level="patient")["partial_patients"] == 1
    study.not_positive = {"status": ["absent"]}
    study.save()
    assert counts(patients, "patient") == (2, 2, 1, 1)
    assert report_json(patients, level="patient", release="v1") == frozen
    assert has_sound_evidence(study.releases.get())
    give_task(item_of(study, "a2"), lead)
    assert counts(patients, "patient", release="v1") == (0, 3, 2, 1)
    assert "only on the notes that have gold: 2 patients." in " ".join(caveats(report_of(patients, level="patient")))


def test_a_viewer_sees_only_the_concepts_that_the_study_lists(patients, study, signed_in):
    (extra,) = [replace(each, mentions=[], unplaced=[Quote("x", {}, "secret-word")]) for each in layer(2)[:1]]
    load(patients, extra, run="rival")
    viewer = signed_in(member(study, "vic", "viewer"))
    page = viewer.get("/studies/trial/reports/accuracy/?level=patient").text
    assert ("Embolism" in page, "secret-word" in page) == (True, False)
    assert "secret-word" not in html_report(Report(patients, Options(level="patient"), quoting=False))
    assert "secret-word" in report_json(patients, level="patient")["evaluation"]["rival"]
    assert study.events.latest("pk").action == "viewed report"


def test_a_sample_of_patients_with_fixed_mentions_is_weighted_and_a_rejection_is_a_false_positive(
    lead, ann, ben, tmp_path
):
    access = with_terms(create_study(lead, "Fixed", mentions="fixed"), tmp_path)
    texts = {"true": "An embolism, day {}.", "exam": "PE: clear, day {}.", "no": "No PE, day {}.", "well": "Day {}."}
    kinds = ["true"] * 3 + ["exam"] + ["no"] * 6 + ["well"] * 30
    wards = {"true": "A", "exam": "A", "no": "B", "well": "C"}
    notes = [note(f"{kind}{n}", texts[kind].format(n), patient=n, ward=wards[kind]) for n, kind in enumerate(kinds)]
    load(access, *notes, note("later0", "Seen again.", patient=0))
    draw_sample(access, no_progress, [4, 2, 3], {"unit": "patient", "by": "field", "field": "ward"})
    study = access.study
    study.refresh_from_db()
    for item in study.items.filter(stratum__isnull=False, ratable=True):
        name = item.document.name
        (mention,) = note("", "[x|absent]" if name.startswith("no") else "[x]").mentions
        kept = [replace(mention, start=item.spans[0].start, end=item.spans[0].end, code="I26")]
        given = {"mentions": [], "rejected": [item.spans[0].span]} if name == "exam3" else {"mentions": kept}
        for rater in ann, ben:
            study.memberships.get_or_create(user=rater, role="rater")
            save_task(Access(study, rater, "rater"), give_task(item, rater).pk, version=0, done=True, **given)
    freeze(access, "v1")
    for release in "", "v1":
        report = report_json(access, level="patient", release=release)
        weighted, raw = (report[key]["pertinent"]["I26"] for key in ("evaluation", "evaluation_unweighted"))
        assert [weighted[name] for name in ("tp", "fp", "fn", "tn")] == [3, 1, 0, 5]
        assert (weighted["ppv"]["value"], raw["ppv"]["value"]) == pytest.approx((3 / 4, 3 / 4))
        assert {each["reason"] for each in (weighted["specificity"], raw["specificity"])} == {FIXED_MENTIONS}
        assert (report["prevalence"]["I26"]["reason"], report["agreement"]["code"]["n"]) == (FIXED_MENTIONS, 6)
        drawn = report_of(access, level="patient", release=release).gold.coverage.drawn
        assert (drawn.strata.tolist().count(2), drawn.population) == (3, [4, 6, 30])
    summary = exhibits(access, "summary", level="patient")
    assert [row[:2] for row in printed(summary["concepts"])][:2] == [["Embolism", "weighted"], ["Embolism", "all"]]
    assert printed(exhibits(access, "finding")["rejected"]) == [["Fixed", "5", "1", "0.833"]]
    assert {("spans", "rejected", None), ("ratings", None, "code"), ("units", "tn", None)} <= check_lists(access)
    assert "rejected 1 fixed mention" in exhibits(access, "methods")["methods"].meaning


def test_the_methods_name_the_result_that_a_sample_was_drawn_by(access, tmp_path):
    load(with_terms(access, tmp_path), note("a", "An [embolism]."), gold=True)
    draw_sample(access, no_progress, [1], {"by": "concept", "concept": "I26"})
    access.study.refresh_from_db()
    assert "results of pertinent for Embolism" in exhibits(access, "methods")["methods"].meaning


def test_a_note_that_was_finished_before_a_concept_was_listed_has_no_gold_for_it(access, study, ann, tmp_path):
    def finish(name):
        load(access, note(name, f"A stroke, on day {name}."))
        save_task(
            Access(study, ann, "rater"), give_task(item_of(study, name), ann).pk, version=0, mentions=[], done=True
        )

    with_terms(access, tmp_path)
    finish("1")
    with_terms(access, tmp_path, f"{TERMS}stroke,I63,Stroke\n")
    finish("2")
    freeze(access, "v1")
    for release in "", "v1":
        assert counts(access, "note", "pertinent", release=release) == (0, 0, 0, 2)
        assert counts(access, "note", "pertinent", "I63", release=release) == (0, 1, 0, 0)
    assert counts(access, "mention", "pertinent", "I63", concept="I63") == (0, 1, 0, 0)
    for level in "note", "patient":
        command("export", "trial", "--level", level, "--output", str(path := tmp_path / "table.jsonl"))
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        assert [row["result"] for row in rows if row["code"] == "I63"] == ["not asked", "unmentioned"]


def test_a_chart_review_scores_a_run_that_gives_answers_alone(lead):
    access = create_study(lead, "Charts", schema=Schema(STANDARD.attributes, (QUESTION,)), attributes=[])

    def answered(answers):
        return [
            Document(f"n{n}", f"Note {n}.", {"patient": n // 2}, answers={"clot": a}) for n, a in enumerate(answers)
        ]

    load(access, *answered(["yes", "no", "no", "no", "yes"]), rater="ann")
    load(access, *answered(["yes", "no", "no", "no", "no"]), rater="ben")
    load(access, *answered(["no", "yes", "no"]), run="model")
    assert report_json(access)["agreement"]["clot"]["n"] == 5
    for level, expected in ("mention", [0, 1, 1, 2]), ("patient", [1, 0, 0, 1]):
        row = report_json(access, level=level)["evaluation"]["model"]["clot"]["yes"]
        assert [row[name] for name in ("tp", "fp", "fn", "tn")] == expected
    table = exhibits(access, "summary")["concepts"]
    assert cell(table, "clot: no", "FN").value == 2
    assert "model says nothing of 1 note with gold, which counts as a no." in table.notes
    assert {("ratings", "disputed", "clot"), ("units", "fn", None)} <= check_lists(access)
    assert "raters answered “Is there a clot?” (yes, no)" in html_report(report_of(access))


def test_engines_are_scored_on_an_attribute_that_follows_from_the_standard_three(lead):
    access = create_study(lead, "Six", schema=Schema((*STANDARD.attributes, I2B2_ASSERTION)), attributes=["assertion"])
    gold = note("n", "Possible [pneumonia|].")
    gold.mentions[0].set("assertion", "possible")
    load(access, gold, gold=True)
    assert report_json(access)["evaluation"]["pertinent"]["assertion"]["possible"]["tp"] == 1


def test_a_plain_study_is_offered_no_level(access):
    load(access, note("n", "No [rash|absent].", patient=1), gold=True)
    assert [menu.name for menu in menus(report_of(access), TABS["summary"])] == ["part"]


def test_export_gives_a_table_of_patient_by_concept(patients, lead, api, tmp_path):
    command("export", "trial", "--level", "patient", "--format", "csv", "--output", str(path := tmp_path / "p.csv"))
    rows = {(row["patient"], row["concept"]): row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}
    assert len(rows) == 12
    assert [key for key, row in rows.items() if row["positive"] == "1"] == [
        ("a", "Embolism"),
        ("a", "Gout"),
        ("d", "Embolism"),
    ]
    assert (rows["b", "Embolism"]["result"], rows["b", "Embolism"]["evidence"]) == ("mentioned", "Mother had a PE.")
    answer = api(lead).post("/api/studies/trial/export/", {"layer": "run:rival", "level": "note"}, format="json")
    rows = [*map(json.loads, b"".join(answer.streaming_content).splitlines())]
    assert (len(rows), rows[-2]["positive"], rows[-2]["evidence"]) == (14, 1, "(a quote that the note lacks)")
    assert (
        api(lead).post("/api/studies/trial/export/", {"level": "note", "format": "brat"}, format="json").status_code
        == 400
    )
