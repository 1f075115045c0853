"""A release stores its report, so that no later formula or wording changes it."""

import io
from dataclasses import replace

import docx
import pytest
from django.core.management import call_command

from annotator.adjudication.freezing import freeze
from annotator.adjudication.models import ReleaseView
from annotator.adjudication.report_views import ReportView
from annotator.common.code import digest_of_folders
from annotator.common.progress import no_progress
from annotator.exchange.archive.loading import load_archive
from annotator.exchange.archive.writing import write_archive
from annotator.reports import keeping
from annotator.reports.lineup import choose_algorithms, lineup_of
from annotator.reports.opening import open_tab
from annotator.reports.releasing import freeze_job
from annotator.reports.sharing import share_fields
from annotator.reports.tabs import TABS, methods
from annotator.studies.access import Access, command_access
from annotator.studies.deleting import delete_document
from assertion.exhibits import Chart, Count, Point, PValue, Remark, Table, as_text
from assertion.stats import Estimate
from assertion.stats.accuracy import Evaluation
from assertion.stats.agreement import Agreement
from tests.annotator.reports.figures import report_json
from tests.helpers import give_task, item_of, load, note

ROOT = "/studies/trial/reports/"
LATE = "It may differ from what the release showed when it was frozen."


@pytest.fixture
def rated(access, ann, ben):
    notes = [note(f"n{n}", "No [rash|absent], but [zebritis].", ward="East") for n in range(5)]
    load(access, *notes, note("odd", "No [zebritis|absent]."), rater=ann)
    load(access, *notes, note("odd", "No [zebritis]."), rater=ben)
    return access


@pytest.fixture
def upgrade(monkeypatch):
    """Halves every score and coefficient, and rewords the methods."""

    def halved(formula):
        def changed(*args, **named):
            estimate = formula(*args, **named)
            return replace(estimate, value=estimate.value and estimate.value / 2)

        return changed

    def apply():
        monkeypatch.setattr(Evaluation, "measure", halved(Evaluation.measure))
        monkeypatch.setattr(Agreement, "coefficient", halved(Agreement.coefficient))
        monkeypatch.setitem(methods.POLICIES, "adjudicated", "Reworded.")
        monkeypatch.setattr(keeping, "code_digest", lambda: "another")

    return apply


def page(access, name="summary", **options):
    return keeping.page_of(*open_tab(access, name, {"release": "v1", **options}, no_progress))


def printed(view):
    return "\n".join([*map(as_text, view.exhibits), *view.notes])


def kappa(access, **options):
    return report_json(access, **options)["agreement"]["status"]["cohen_kappa"]["value"]


def test_a_new_formula_changes_nothing_that_was_stored_at_freezing(rated, lead, viewer, api, upgrade):
    def everything(asked):
        tabs = [*((lead, name) for name in TABS), (viewer, "agreement")]
        seen = [api(who).get(f"/api{ROOT}{name}/", asked).json() for who, name in tabs]
        seen += [api(lead).get(f"/api{ROOT}{name}", asked).text for name in ("summary/f1.csv", "methods/methods.tex")]
        word = api(lead).post(f"/api{ROOT}document/", {**asked, "word": True}).content
        seen.append([each.text for each in docx.Document(io.BytesIO(word)).paragraphs])
        seen.append(api(viewer).post(f"/api{ROOT}document/", asked).text.partition(" UTC.")[2])
        for form in "--json", "--show=agreement":
            call_command("report", "trial", form, stdout=(out := io.StringIO()), **asked)
            seen.append(out.getvalue())
        return seen

    freeze_job(rated, no_progress, "v1")
    # Asking for today's figures stores nothing, so what is served after the upgrade was stored at freezing.
    stored, before, live = ReleaseView.objects.count(), everything({"release": "v1", "figures": "today"}), kappa(rated)
    upgrade()
    assert kappa(rated) == live / 2
    assert everything({"release": "v1"}) == before
    assert ReleaseView.objects.count() == stored


def test_a_view_is_stored_when_first_opened_and_warns_if_that_is_after_a_change(rated, lead, signed_in, api, upgrade):
    freeze(rated, "v1")
    opened, frozen = printed(page(rated, "accuracy", attribute="temporality")), kappa(rated, release="v1")
    upgrade()
    named = {"part": "all", "algorithm": "pertinent", "scoring": "end-to-end", "rows": "main"}
    assert printed(page(rated, "accuracy", attribute="temporality", **named)) == opened
    assert LATE not in opened
    assert LATE in page(rated, "accuracy", algorithm="negex").warning
    assert LATE in report_json(rated, release="v1", part="test")["warning"]
    assert (kappa(rated, release="v1"), kappa(rated, release="v1", figures="today")) == (frozen, frozen / 2)

    client = signed_in(lead)
    assert "figures=today" in client.get(f"{ROOT}accuracy/?release=v1&attribute=temporality").text
    for address in "", "mentions/", "methods/methods.tex", "summary/f1.tex", "document/":
        assert LATE in client.get(f"{ROOT}{address}?release=v1").text
    assert LATE in api(lead).get(f"/api{ROOT}mentions/?release=v1").json()["warning"]
    assert "recalculated" in client.get(f"{ROOT}summary/f1.csv?release=v1")["Content-Disposition"]


def test_a_release_that_stored_no_report_warns_too(rated):
    older = freeze(rated, "older")
    rated.study.releases.update(code_digest="", evidence_digest="")
    assert LATE in page(rated, release="older").warning
    assert rated.study.releases.get().evidence_digest == older.evidence_digest
    freeze(rated, "v1")
    assert page(rated).warning == ""


def test_any_edit_of_the_code_counts_as_a_change(tmp_path):
    def digest(source):
        (tmp_path / "wording.py").write_bytes(source)
        return digest_of_folders(tmp_path)

    assert digest(b"a = 1\n") == digest(b"a = 1\r\n") != digest(b"a = 2\n")


def test_a_release_from_an_archive_keeps_its_choice_of_algorithms(rated, tmp_path, transfers):
    freeze(rated, "v1")
    write_archive(Access(rated.study), tmp_path / "study.zip")
    load_archive(None, tmp_path / "study.zip", "Copy")
    choose_algorithms(copy := command_access("Copy"), "negex", [])
    assert [lineup_of(copy, name).own_name for name in ("", "v1")] == ["negex", "pertinent"]


def test_nobody_is_served_what_was_stored_for_someone_who_may_see_more(rated, study, lead, viewer):
    freeze(rated, "v1")
    viewing = Access(study, viewer, "viewer")
    assert ["zebritis" in printed(page(who, "agreement")) for who in (rated, viewing)] == [True, False]
    share_fields(rated, ["ward"])
    assert "East" in printed(page(viewing, "breakdowns", by="meta.ward"))
    share_fields(rated, [])
    assert "East" not in printed(page(viewing, "breakdowns", by="meta.ward"))

    whole = printed(page(rated))
    give_task(item_of(study, "n0"), lead)
    assert ("10 mentions in 5 items" in whole, "8 mentions in 4 items" in printed(page(rated))) == (True, True)
    assert printed(page(Access(study))) == whole


def test_deleting_a_note_deletes_the_views_even_one_that_is_being_worked_out(rated, study):
    freeze(rated, "v1")
    page(rated, "agreement")
    assert ReleaseView.objects.filter(content__contains="zebritis").exists()
    tab, report = open_tab(rated, "agreement", {"release": "v1", "label": "absent"}, no_progress)
    delete_document(rated, study.documents.get(name="odd"), "odd")
    assert "zebritis" in printed(keeping.page_of(tab, report))
    assert not ReleaseView.objects.exists()


def test_a_view_from_an_archive_is_checked_against_the_evidence(rated, settings, tmp_path, transfers):
    freeze(rated, "v1")
    honest, summary = page(rated, "agreement"), printed(page(rated))
    edited = ReleaseView.objects.get(content__contains="The finding")
    edited.content = edited.content.replace("10 mentions", "99 mentions")
    edited.save()
    write_archive(Access(rated.study), tmp_path / "study.zip")
    settings.SECRET_KEY = "another server's"
    load_archive(None, tmp_path / "study.zip", "Copy")
    copy = command_access("Copy")
    assert printed(page(copy, "agreement")) == printed(honest)
    assert page(copy, "agreement").to_json() == page(copy, "agreement", figures="today").to_json() != honest.to_json()
    assert ("99 mentions" in printed(page(copy)), page(copy).warning) == (True, keeping.UNCONFIRMED)
    assert printed(page(copy, figures="today")) == summary


def test_the_stored_form_of_a_view_stays_readable():
    estimate = '{"Estimate":{"value":0.5,"low":0.25,"high":0.75,"n":4,"reason":null}}'
    titled = '"key":"k","title":"T","meaning":"M","advice":"","folded":false'
    cells = f'"a",1,0.5,null,{{"PValue":0.0001}},{{"Count":{{"value":2,"query":{{"cell":"tp"}}}}}},{estimate}'
    exhibits = [
        f'{{"Table":{{{titled},"columns":["c"],"rows":[[{cells}]],"headings":1,"notes":[],"percent":false,"places":3}}}}',
        f'{{"Chart":{{{titled},"axis":"A","points":[{{"Point":{{"group":"g","label":"l","estimate":{estimate}}}}}]}}}}',
        f'{{"Remark":{{{titled},"empty":false,"formats":["tex"]}}}}',
    ]
    view = ReportView.from_json(f'{{"chapters":[["",[{",".join(exhibits)}]]],"caveats":["c"],"warning":""}}')
    half = Estimate(0.5, 0.25, 0.75, 4)
    assert view.exhibits == [
        Table("k", "T", "M", ["c"], [["a", 1, 0.5, None, PValue(0.0001), Count(2, {"cell": "tp"}), half]], notes=[]),
        Chart("k", "T", "M", "A", [Point("g", "l", half)]),
        Remark("k", "T", "M", formats=["tex"]),
    ]
    again = ReportView.from_json(view.to_json())
    assert (again, str(again.exhibits[0].rows[0][4])) == (view, "< 0.001")
