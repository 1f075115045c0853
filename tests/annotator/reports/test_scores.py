import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from sklearn.metrics import cohen_kappa_score

from annotator.adjudication.freezing import freeze
from annotator.corpus.models import Stratum
from annotator.corpus.runs import set_preannotator
from annotator.reports.tabs import TABS
from annotator.reports.tabs.caveats import caveats
from annotator.studies.access import Access
from annotator.studies.creating import create_study
from assertion import ALGORITHMS, Labeler, Quote, formats
from assertion.rules import ALGORITHMS as RULE_SETS
from assertion.schema import STANDARD, Attribute, Schema
from assertion.scoring import agree_documents, agreement_json, evaluation_json, score_documents
from tests.annotator.reports.figures import add_rules, cell, exhibits, printed, report_json, report_of, tally
from tests.helpers import give_task, item_of, load, note, run_jobs

TP, FP, FN, TN = "No [rash|absent].", "No [rash|present].", "[Rash|absent] has gone.", "Has a [rash|present]."


def notes(*texts, **meta):
    return [note(f"n{number}", text, **meta) for number, text in enumerate(texts)]


def command(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_the_command_and_the_api_give_what_score_and_agree_give_on_exported_files(demo, api, tmp_path):
    demo.study.items.update(pilot=False)
    theirs = [note("other", "No [rash|absent] or [fever|].")]
    load(demo, note("other", "No [rash|absent] or [fever|absent]."), gold=True)
    load(demo, *theirs, run="rival")

    def exported(layer):
        path = tmp_path / "layer.jsonl"
        command("export", "demo", "--layer", layer, "--output", str(path))
        return list(formats.read(path))

    def scored(predicted, end_to_end=False):
        return evaluation_json(STANDARD, score_documents(STANDARD, gold, predicted, end_to_end=end_to_end).attributes)

    gold, expected = exported("gold"), {}
    for name in ALGORITHMS:
        predicted = exported("gold")
        for document in predicted:
            document.mentions = Labeler(name).label(document.text, [mention.span for mention in document.mentions])
        expected[name] = scored(predicted)
    expected["rival"] = scored(exported("run:rival"), end_to_end=True)
    agreement = agreement_json(agree_documents(STANDARD, {"all": exported("rater")})[0].attributes)

    report = json.loads(command("report", "demo", "--json"))
    assert report == {"agreement": agreement, "evaluation": expected, "scored_end_to_end": ["rival"]}
    assert report["agreement"]["status"]["n"] > 100
    assert api(demo.user).get("/api/studies/demo/report/").json() == report


def test_the_papers_counts_give_its_table_3(lead):
    access = create_study(lead, "Paper", preset="negex-2001")
    first = {TP: 267, FP: 49, "[Rash|absent] is not seen.": 57, "[Rash|present] but no more.": 231}
    texts = [" ".join([text] * count) for text, count in {**first, FN: 19, TN: 612}.items()]
    load(access, *notes(*texts), gold=True)
    tables = exhibits(access, "negation")
    assert printed(tables["table-3"]) == [
        ["Sensitivity", "82.41", "0.00", "77.84"],
        ["Specificity", "82.50", "100.00", "94.51"],
        ["PPV", "84.49", "undefined", "84.49"],
        ["NPV", "80.21", "96.99", "91.73"],
        ["TP", "267", "0", "267"],
        ["FP", "49", "0", "49"],
        ["FN", "57", "19", "76"],
        ["TN", "231", "612", "843"],
    ]
    assert printed(tables["table-1"])[1::2] == [
        ["absent", "324", "19", "343", "27.77"],
        ["Total", "604", "631", "1,235", ""],
    ]
    assert printed(tables["table-4"]) == [["no", "84.49", "316", "49"]]
    assert printed(tables["table-5"]) == [["rash", "1,235", "49", "76"]]
    assert "baseline" in tables["table-2"].title


@pytest.mark.parametrize(("merging", "expected"), [(False, (1, 0, 0, 1)), (True, (0, 2, 0, 0))])
def test_the_rule_for_repeated_terms_follows_the_study(lead, merging, expected):
    access = create_study(lead, "Repeats", merge_repeated_terms=merging)
    load(access, note("a", "[Fever|present] at first, but no [fever|absent] now."), gold=True)
    assert tally(access, "pertinent") == expected


def test_one_person_alone_gets_a_report(access, lead):
    load(access, *notes(TP, TP, FP, FN, TN), rater=lead)
    assert tally(access) == (2, 1, 1, 1)
    assert (
        report_json(access)["agreement"]["status"]["cohen_kappa"]["reason"] == "no mention was labelled by two raters"
    )
    assert "No agreement to measure yet" in command("report", "trial")


def test_an_attribute_that_is_not_predicted_is_not_zero(access):
    load(access, note("a", "Old [stroke|historical]."), gold=True)
    assert cell(exhibits(access, "summary")["f1"], "negex", "historical") == "not predicted"
    assert "not-predicted" in exhibits(access, "accuracy", attribute="temporality", algorithm="negex")
    assert "no-comparison" in exhibits(access, "comparison", attribute="temporality", other="negex")


def test_agreement_leaves_out_pilot_items_and_ratings_that_were_not_blind(access, study, ann, ben):
    ours, theirs = [TP, TP, FP, FP, FP, TP, TP], [TP, FP, FP, FP, TP, FP, FP]
    load(access, *notes(*ours), rater=ann)
    study.items.filter(document__name="n5").update(pilot=True)
    Access(study, ben).saw([item_of(study, "n6").pk], answers=True)
    load(access, *notes(*theirs), rater=ben)
    kappa = cell(exhibits(access, "agreement")["kappa-matrix-status"], "ben", "ann")
    assert (kappa.n, kappa.value) == (5, pytest.approx(cohen_kappa_score(ours[:5], theirs[:5])))
    run_jobs()
    assert caveats(report_of(access)) == [
        "The gold has 3 mentions in 3 items.",
        "Left out of the gold: 4 unsettled disagreements.",
        "Agreement rests on 5 items that two or more raters finished.",
        "Left out of agreement: 1 pilot item and 1 rating made after seeing other answers.",
    ]


def test_alpha_leads_when_pairs_share_few_mentions(access):
    for name in "abcd":
        load(access, *notes(TP, FP), rater=name)
    assert exhibits(access, "summary")["agreement"].columns[1] == "Krippendorff's alpha"


def test_no_figure_holds_an_item_that_the_reader_has_yet_to_rate(access, study, lead, ann, ben):
    for who in ({"rater": ann}, {"rater": ben}):
        load(access, *notes(TP, FP), **who)
    freeze(access, "first")
    give_task(item_of(study, "n1"), lead)
    assert tally(access) == tally(access, release="first") == (1, 0, 0, 0)
    assert report_json(access)["agreement"]["status"]["n"] == 1
    assert caveats(report_of(access))[-1] == "Hidden from you until you have rated them yourself: 1 item."
    assert tally(Access(study), release="first") == (1, 1, 0, 0)


def test_a_release_keeps_its_figures(access):
    load(access, *notes(TP), gold=True)
    freeze(access, "first")
    load(access, *notes(TP, FP), gold=True)
    assert (tally(access, release="first"), tally(access)) == ((1, 0, 0, 0), (1, 1, 0, 0))
    with pytest.raises(CommandError, match=r"no release named 'second'.*first"):
        command("report", "trial", "--release", "second")


def test_an_imported_runs_missing_mention_is_a_miss_and_is_shown(access):
    load(access, *notes(TP, TP, TP), gold=True)
    load(access, *notes(TP, "[No rash|absent]."), run="rival")
    assert (tally(access, "rival"), tally(access, "rival", scoring="gold-spans")) == ((2, 0, 1, 0), (1, 0, 2, 0))
    assert cell(exhibits(access, "accuracy", scoring="gold-spans")["algorithms-status"], "rival", "Missing").value == 2
    finding = exhibits(access, "finding")["concept-finding"]
    assert [cell(finding, "rival", match, "Found").value for match in ("exact", "overlapping")] == [1, 2]
    assert cell(finding, "Built-in algorithms", "exact", "Recall").value == 1


def test_a_runs_invented_mentions_are_false_positives_in_a_table_of_their_own(access):
    load(access, *notes("A [rash|present] and joy.", "A [cough|present] and hope."), gold=True)
    load(access, *notes("A [rash|present] and [joy|present].", "A [cough|present] and [hope|present]."), run="rival")

    def ppv(*flags):
        return json.loads(command("report", "trial", "--json", *flags))["evaluation"]["rival"]["status"]["present"][
            "ppv"
        ]

    assert (ppv()["value"], ppv("--gold-spans")["value"]) == (0.5, 1)
    shown = exhibits(access, "summary")
    assert ["rival" in [row[0] for row in shown[key].rows] for key in ("f1", "f1-end-to-end")] == [False, True]
    assert printed(exhibits(access, "accuracy", algorithm="rival")["confusion-status"])[-1] == [
        "No mention",
        "2",
        "0",
        "0",
    ]


def test_a_quote_that_is_not_in_the_note_is_a_false_positive_and_is_listed(access, study, lead, signed_in):
    load(access, *notes(TP), gold=True)
    (theirs,) = notes(TP)
    theirs.unplaced = [Quote("a purple rash", {"status": "absent"}, None)]
    load(access, theirs, run="rival")
    study.documents.update(split="development")
    freeze(access, "v1")
    assert tally(access, "rival") == tally(access, "rival", release="v1") == (1, 1, 0, 0)
    page = signed_in(lead).get("/studies/trial/reports/mentions/?algorithm=rival&cell=fp&label=absent").text
    assert "“a purple rash” is not in the note" in page


def test_a_sample_of_notes_weights_each_of_a_notes_sentences(lead):
    access = create_study(lead, "Notes", unit="sentence")
    load(access, *notes(f"{TP} {TP} {TP}", FN), gold=True)
    access.study.sampling = {"unit": "note"}
    for name, population in ("n0", 10), ("n1", 90):
        stratum = Stratum.objects.create(study=access.study, name=name, population=population, size=1)
        access.study.items.filter(document__name=name).update(stratum=stratum)
    table = exhibits(access, "accuracy", algorithm="negex")["labels-status"]
    assert cell(table, "absent", "weighted", "Sensitivity").value == pytest.approx(30 / 120)
    assert "1 of 10 notes (n0) and" in exhibits(access, "methods")["methods"].meaning


def test_a_studys_own_attribute_is_reported_though_it_shares_a_value(access, study, ann, ben):
    study.schema = Schema((*STANDARD.attributes, Attribute("severity", ("none", "absent", "severe"))))
    study.attributes = ["status", "severity"]
    study.save()
    rated = notes(TP, TN)
    for each, severity in zip(rated, ("none", "severe"), strict=True):
        each.mentions[0].set("severity", severity)
    for who in {"rater": ann}, {"rater": ben}, {"run": "rival"}:
        load(access, *rated, **who)
    report = report_json(access)
    assert (report["agreement"]["severity"]["n"], report["evaluation"]["rival"]["severity"]["none"]["tp"]) == (2, 1)
    assert {"status: absent", "severity: absent", "none"} <= set(exhibits(access, "summary")["f1"].columns)
    assert all(exhibits(access, name, attribute="severity", algorithm="rival") for name in TABS)


def test_a_studys_own_algorithm_and_whatever_it_is_compared_with_get_the_test_part(access, study):
    load(access, *notes(TP, TP, FP), gold=True)
    study.documents.update(split="development")
    study.documents.filter(name="n2").update(split="test")
    add_rules(study, "mine", 1)
    add_rules(study, "mine", 2)
    assert "neural" not in report_json(access)["evaluation"]
    run_jobs()
    report = report_json(access)
    assert list(report["evaluation"]) == list(ALGORITHMS)
    assert list(report["evaluation_on_test_part"]) == [*ALGORITHMS, "mine v2"]
    assert tally(access, "mine v2", key="evaluation_on_test_part") == (0, 1, 0, 0)
    paired = exhibits(access, "comparison", algorithm="negex", other="mine v1", part="development")["paired-status"]
    assert [cell(paired, "All labels", name).n for name in ("negex", "mine v1")] == [1, 1]


def test_a_comparison_gives_the_difference_a_test_and_who_alone_is_right(access):
    load(access, *notes(*["[Rash|absent] was ruled out."] * 7, TP), gold=True)
    shown = exhibits(access, "comparison", algorithm="pertinent", other="negex")
    assert printed(shown["paired-status"])[0] == ["All labels", "1.000", "0.125", "0.875", "7", "0", f"{2 / 2**7:.3f}"]
    assert "pertinent is right more often" in shown["verdict-status"].meaning


def test_a_stratified_sample_is_weighted_back_once_every_stratum_has_gold(access, study):
    load(access, *notes(TP, TP, FN), gold=True)
    common, rare = (
        Stratum.objects.create(study=study, name=n, population=p, size=2) for n, p in [("a", 10), ("b", 90)]
    )
    study.items.filter(document__name__in=["n0", "n1"]).update(stratum=common)
    assert "no weighted estimates until" in caveats(report_of(access))[-1]
    study.items.filter(document__name="n2").update(stratum=rare)
    table = exhibits(access, "accuracy", algorithm="negex")["labels-status"]
    sensitivities = [cell(table, "absent", view, "Sensitivity").value for view in ("all", "weighted")]
    assert sensitivities == pytest.approx([2 / 3, 10 / 100])


def test_anchoring_is_measured_and_the_unaided_score_stands_beside_every_other(access, study, ann, ben):
    aided, unaided = [TP, TN] * 10, [TP, TN, FP, FP] * 5
    for rater, extra in (ann, [TP] * 10), (ben, [FP] * 10):
        load(access, *notes(*aided, *unaided, *extra), rater=rater)
    first = [f"n{number}" for number in range(20)]
    study.tasks.update(seconds=6)
    study.tasks.filter(item__document__name__in=first).update(run=study.runs.get(), seconds=2)
    study.outcomes.filter(item__document__name__in=first).update(suggested=True)
    study.items.exclude(document__name__in=first).update(unaided=True)

    shown = exhibits(access, "anchoring")
    rows = {row[0]: row[2:5] for row in printed(shown["anchoring-table"]) if row[1] == "status"}
    kappa = cohen_kappa_score(*([text == TP for text in [*unaided, *extra]] for extra in ([TP] * 10, [FP] * 10)))
    assert rows == {
        "Accuracy of pertinent": ["1.000", "0.500", "0.500"],
        "Raters' agreement (Cohen's kappa)": ["1.000", f"{kappa:.3f}", f"{1 - kappa:.3f}"],
    }
    assert printed(shown["anchoring-time"]) == [["Seconds", "2.0", "6.0", "-4.0"]]
    assert "the accuracy of pertinent is higher on status" in shown["anchoring"].meaning
    raters, system = exhibits(access, "summary")["headline"].meaning.split("\n\n")
    assert f"but only {kappa:.2f} without suggestions" in raters
    assert system.startswith(
        "On 20 gold mentions that were rated without suggestions, “pertinent” got status right for 50.0%"
    )
    summary = exhibits(access, "summary")["f1"]
    assert [cell(summary, name, "unaided", "absent").value for name in RULE_SETS] == pytest.approx([0.5] * 4)

    set_preannotator(access, "baseline", None)
    assert printed(exhibits(access, "anchoring")["anchoring-table"]) == printed(shown["anchoring-table"])


def test_no_conclusion_on_anchoring_is_drawn_from_a_handful_of_mentions(access, study, ann):
    load(access, *notes(*[TP] * 30, *[FP] * 6), rater=ann)
    aided = [f"n{number}" for number in range(30)]
    study.tasks.filter(item__document__name__in=aided).update(run=study.runs.get())
    study.outcomes.filter(item__document__name__in=aided).update(suggested=True)
    study.items.exclude(document__name__in=aided).update(unaided=True)
    shown = exhibits(access, "anchoring")
    assert printed(shown["anchoring-table"])[0][2:5] == ["1.000", "0.000", "1.000"]
    assert shown["anchoring"].meaning.startswith("There is too little yet")
    assert "raters saw its suggestions on 30 of 36 items" in exhibits(access, "summary")["headline"].meaning


def test_breakdowns_go_by_section_and_by_any_field(access):
    texts = {"a": "Family history:\nNo [gout|absent].", "b": FP, "c": FP}
    load(access, *(note(name, text, **({"ward": 7} if name != "c" else {})) for name, text in texts.items()), gold=True)

    def positives(by):
        table = exhibits(access, "breakdowns", by=by)["scores-by-group-status"]
        return {row[0]: row[1:3] for row in printed(table)}

    assert positives("section") == {"family history": ["1", "0"], "no section": ["0", "2"]}
    assert positives("meta.ward") == {"7": ["1", "1"], "(not given)": ["0", "1"]}


def test_the_methods_come_from_the_studys_real_settings(lead):
    access = create_study(lead, "Paper", preset="negex-2001", group_by="visit")
    for rater in "ab":
        load(access, *notes(TP, TN, visit=1), rater=rater)
    Stratum.objects.create(study=access.study, name="All items", population=40, size=2)
    release = freeze(access, "first")
    methods = exhibits(access, "methods", release="first")["methods"].meaning
    for words in [
        "each item was a sentence",
        "simple random sample (seed 2001) of 2 of 40 items",
        "labelled for status (present, absent, ambiguous).",
        "2 raters finished 2 items, 2 of them rated by two or more",
        "a disagreement on status made the mention ambiguous",
        f"(release “first”, SHA-256 {release.digest[:12]}; with all its evidence, "
        f"{release.evidence_digest[:12]}) held 2 mentions",
        "A term repeated in a sentence",
        "clustering by visit",
    ]:
        assert words in methods


def test_the_methods_say_when_the_spans_were_suggested_too(demo):
    assert "they saw spans and labels suggested by pertinent" in exhibits(demo, "methods")["methods"].meaning
