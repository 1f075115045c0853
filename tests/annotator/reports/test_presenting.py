"""What a reader meets first, what a lead chooses to show, and what goes into a paper."""

import io
import re
from dataclasses import replace

import docx
import pytest

from annotator.adjudication.freezing import freeze
from annotator.assignment.sampling import draw_sample
from annotator.common.progress import no_progress
from annotator.reports.lineup import choose_algorithms
from annotator.reports.opening import exhibit_file, open_tab
from annotator.reports.tabs import TABS
from tests.annotator.reports.figures import add_rules, exhibits, report_json
from tests.annotator.reports.test_levels import with_terms
from tests.annotator.reports.test_scores import command
from tests.helpers import load, note

ROOT = "/studies/trial/reports/"
GOLD = ["No [zebritis|absent].", "A [rash].", "A [cough].", "Had a [fever|absent]."]


def notes(texts):
    return [note(f"n{number}", text) for number, text in enumerate(texts)]


@pytest.fixture
def rated(access, ann, ben):
    """The raters agree on three mentions of four, and the rules get the last wrong."""
    load(access, *notes(GOLD), rater=ann)
    load(access, *notes([*GOLD[:3], "Had a [fever]."]), rater=ben)
    load(access, *notes(GOLD), gold=True)
    return access


def finding(access, **options):
    return exhibits(access, "summary", **options)["headline"].meaning.split("\n\n")


def test_the_summary_opens_with_two_sentences_and_a_chart(rated):
    raters, system = finding(rated)
    assert raters.startswith("The raters agreed on status 75.0% of the time (4 mentions; Cohen's kappa 0.50, 95% CI ")
    assert system.startswith("On 4 gold mentions, “pertinent” got status right for 75.0% (95% CI ")
    shown = exhibits(rated, "summary")
    assert [key for key, each in shown.items() if not each.folded] == ["headline", "headline-chart"]
    points = {point.label: point.estimate.value for point in shown["headline-chart"].points}
    assert (points["status"], points["present"], points["absent"]) == pytest.approx((0.5, 4 / 5, 2 / 3))


def test_the_finding_does_not_hide_a_mention_that_only_one_rater_marked(access, ann, ben):
    load(access, *notes(["No [gout|absent], a [rash].", "A [cough]."]), rater=ann)
    load(access, *notes(["No [gout|absent], a rash.", "A [cough]."]), rater=ben)
    assert re.search(
        r"100.0% of the time \(2 mentions.*on which words to mark 80.0% of the time\.$", finding(access)[0]
    )


def test_an_imported_run_leads_until_the_lead_chooses_and_no_figure_moves(rated, lead, viewer, signed_in, api):
    load(rated, *notes([GOLD[0], GOLD[1], "A cough.", GOLD[3]]), run="rival")
    assert re.search("“rival” found .*“present” with a PPV of 100.0% .* sensitivity of 50.0%", finding(rated)[1])
    freeze(rated, "v1")
    freeze(rated, "v2")

    def frozen():
        return report_json(rated, release="v1"), exhibits(rated, "methods", release="v1")["methods"].meaning

    before = frozen()
    page = signed_in(lead).post(f"{ROOT}algorithms/?release=v1", {"own": "negex", "shown": ["context"]}, follow=True)
    assert ("“negex” got status right" in page.text, page.redirect_chain[0][0]) == (True, f"{ROOT}?release=v1")
    shown = exhibits(rated, "summary", release="v1")
    assert ([row[0] for row in shown["f1"].rows], "f1-end-to-end" in shown) == (
        ["negex", "context", "Gold mentions"],
        False,
    )
    assert "“rival” found" in finding(rated)[1]
    api(lead).put(f"/api{ROOT}algorithms/", {"own": "negex", "shown": ["context"]})
    assert api(viewer).get(f"/api{ROOT}accuracy/").json()["choices"]["algorithm"] == ["negex", "context"]
    assert "“rival” found" in finding(rated, release="v2")[1]
    assert api(viewer).get(f"/api{ROOT}algorithms/?release=v2").json()["own"] == "rival"
    assert frozen() == before
    assert api(lead).put(f"/api{ROOT}algorithms/", {"own": "nobody", "shown": []}).status_code == 400
    assert api(viewer).get(f"/api{ROOT}algorithms/").json()["shown"] == ["negex", "context"]


def test_a_chosen_rule_set_leads_with_its_latest_version_on_the_test_part(rated, study):
    study.documents.update(split="development")
    study.documents.filter(name__in=["n0", "n1"]).update(split="test")
    add_rules(study, "ours")
    choose_algorithms(rated, "ours", [])
    add_rules(study, "ours", 2)
    assert finding(rated)[1].startswith("On 2 gold mentions of the test part, “ours v2” got status right for 100.0%")
    assert exhibits(rated, "accuracy")["labels-status"].title == "ours v2 on each label of status (test part)"
    assert "ours v2" not in report_json(rated)["evaluation"]


def test_a_stratified_sample_of_patients_leads_with_its_weighted_ppv_and_sensitivity(access, tmp_path):
    with_terms(access, tmp_path)
    gold = ["An [embolism]."] * 2 + ["A clot, or [PE]."] * 2 + ["Well."] * 8
    run = [gold[0]] * 2 + ["A clot, or [PE|absent]."] * 2 + gold[4:]
    for texts, layer in (gold, {"gold": True}), (run, {"run": "rival"}):
        each = [note(f"n{n}", f"{text} Day {n}.", patient=n) for n, text in enumerate(texts)]
        load(access, *(replace(one, mentions=one.mentions or []) for one in each), **layer)
    plan = {"unit": "patient", "by": "concept", "concept": "I26", "run": "rival"}
    draw_sample(access, no_progress, [2, 1, 2], plan)
    access.study.refresh_from_db()
    # The one missed patient who was drawn stands for two.
    expected = (
        "On a sample of 5 patients, weighted .* “rival” found Embolism with a PPV of 100.0% .* sensitivity of 50.0%"
    )
    assert re.match(expected, finding(access)[0])
    for rows, views in ("", ["weighted"]), ("every", ["weighted", "all"]):
        tab, report = open_tab(access, "accuracy", {"rows": rows}, no_progress)
        assert [row[1] for row in tab.shown(report)[0].rows if row[0] == "Embolism"] == views


def test_the_unaided_rows_and_the_2001_tables_come_on_request(rated, study, lead, signed_in):
    study.outcomes.exclude(item__document__name="n0").update(suggested=True)
    client = signed_in(lead)
    plain, asked = (client.get(f"{ROOT}accuracy/{query}").text for query in ("", "?rows=every"))
    assert (">unaided</th>" in plain, ">unaided</th>" in asked) == (False, True)
    assert f'href="{ROOT}negation/"' in plain
    assert "Negation" not in client.get(ROOT).text
    study.preset = "negex-2001"
    study.save()
    assert "Negation phrases" in client.get(ROOT).text


def test_the_command_prints_one_screen_and_the_rest_on_request(rated):
    screen = command("report", "trial")
    assert (len(screen.splitlines()) <= 24, "“pertinent” got status right" in screen) == (True, True)
    assert "“negex” got status right" in command("report", "trial", "--algorithm", "negex")
    assert "Gwet's AC1" in command("report", "trial", "--show", "agreement")
    assert "baseline on each label of status" in command("report", "trial", "--show", "all")


def test_no_two_different_downloads_share_a_name_or_a_label(rated):
    freeze(rated, "v1")
    tables = {}
    for options in {}, {"algorithm": "negex"}, {"release": "v1"}, {"attribute": "temporality"}, {"part": "test"}:
        for name in TABS:
            tab, report = open_tab(rated, name, options, no_progress)
            for key in [each.key for each in tab.shown(report) if "tex" in each.formats]:
                response = exhibit_file(tab, report, key, "tex")
                file, latex = response["Content-Disposition"].split('"')[1], response.content.decode()
                assert tables.setdefault(file, latex) == latex, file
                assert re.findall(r"\\label\{tab:(.*)\}", latex) == [file.removesuffix(".tex")] * (key != "methods")
                assert not re.search("should|may need|Reload", latex), file
    assert {"trial-negex-on-each-label-of-status.tex", "trial-v1-methods.tex"} <= tables.keys()


def test_the_write_up_comes_as_word_and_its_methods_as_latex(rated, lead, viewer, signed_in, api, tmp_path):
    command("report", "trial", "--word", str(tmp_path / "a.docx"))
    command("report", "trial", "--latex", str(tmp_path / "a.tex"))
    methods = exhibits(rated, "methods")["methods"].meaning
    assert (tmp_path / "a.tex").read_text() == "\\section{Methods}\n\n" + methods.replace("%", r"\%") + "\n"
    response = signed_in(viewer).post(f"{ROOT}document/", {"word": "on"})
    assert response["Content-Disposition"] == 'attachment; filename="trial-pertinent-write-up.docx"'
    for source in io.BytesIO(response.content), str(tmp_path / "a.docx"):
        document = docx.Document(source)
        assert len(document.inline_shapes) == 1
        assert {*methods.split("\n\n"), *finding(rated)} <= {paragraph.text for paragraph in document.paragraphs}
        assert ["present", "2", "1", "0", "1"] in [[c.text for c in t.columns[1].cells[:5]] for t in document.tables]
        assert "zebritis" not in document.element.xml
    assert api(lead).post(f"/api{ROOT}document/", {"word": True, "with_text": True}).status_code == 400
