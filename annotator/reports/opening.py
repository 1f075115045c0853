"""Opening and downloading a report, for both the pages and the API."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpResponse

from annotator.audit.recording import audit
from annotator.common.progress import Progress
from annotator.reports.catching_up import start_catching_up
from annotator.reports.exhibits import files
from annotator.reports.keeping import page_of
from annotator.reports.reporting import EVERY_ROW, GOLD_SPANS, Options, Report
from annotator.reports.scoring import ALL
from annotator.reports.tabs import TABS, Tab
from annotator.reports.writing import html_report, word_report
from annotator.studies.access import Access, Right
from assertion import InputError
from assertion.scoring import Level


def open_report(access: Access, values: Mapping[str, Any], progress: Progress, *, quoting: bool = True) -> Report:
    """Starts a job if a slow algorithm still has notes to label."""
    report = Report(access, Options.of(values), progress, quoting=quoting)
    if report.pending:
        start_catching_up(access.study, values)
    return report


def open_tab(access: Access, name: str, values: Mapping[str, Any], progress: Progress) -> tuple[Tab, Report]:
    if name not in TABS:
        raise Http404("No such report.")
    tab = TABS[name]
    heeded = {option: values.get(option) for option in tab.controls}
    report = open_report(access, heeded, progress, quoting=tab.quotes)
    if report.quoting or ("level" in tab.controls and report.unlisted_concepts):
        audit(access, "viewed report", f"{name}, with terms or metadata")
    return tab, tab.opened(report)


def _source(report: Report) -> str:
    """The start of each download's name, which tells it from those of other releases and options."""
    options, part = report.options, f"{report.part} part" * (report.part != ALL)
    level = f"{report.level} level" * (report.level != Level.MENTION)
    scoring, rows = GOLD_SPANS * (options.scoring == GOLD_SPANS), "every row" * (options.rows == EVERY_ROW)
    return " ".join([report.study.slug, options.release, part, level, scoring, rows])


def exhibit_file(tab: Tab, report: Report, key: str, suffix: str) -> HttpResponse:
    """CSV has no room for a warning, so the file's name gives it too."""
    page = page_of(tab, report)
    for exhibit in page.exhibits:
        if exhibit.key == key:
            source = _source(report) + " recalculated" * bool(page.warning)
            response = files.download(page.with_notes(exhibit), suffix, source)
            audit(report.access, "exported figures", f"{key}.{suffix}")
            return response
    raise Http404("No such table or chart.")


def report_file(
    access: Access, values: Mapping[str, Any], progress: Progress, *, with_text: bool, word: bool
) -> HttpResponse:
    if with_text and word:
        raise InputError("The Word file never quotes the notes. Only the HTML report can.")
    report = open_report(access.require(Right.READ if with_text else Right.REPORT), values, progress, quoting=with_text)
    name = files.file_name(_source(report), report.lineup.own.name, "write-up" if word else "report")
    if word:
        return files.attachment(word_report(report), name, "docx")
    return files.attachment(html_report(report).encode(), name, "html")
