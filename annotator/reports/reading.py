"""The ways into a report that pages and API share. NumPy is loaded on the first call, not with this module."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpResponse

from annotator.audit.recording import audit
from annotator.common.progress import Progress
from annotator.reports.exhibits import Table, files
from annotator.reports.options import Options
from annotator.reports.tabs import TABS, Tab
from annotator.studies.access import Access

if TYPE_CHECKING:
    from annotator.reports.evidence import Evidence
    from annotator.reports.report import Report


def open_tab(access: Access, name: str, values: Mapping[str, Any], wait: Progress | None) -> "tuple[Tab, Report]":
    from annotator.reports.report import Report

    if name not in TABS:
        raise Http404("No such report.")
    tab = TABS[name]
    options = Options.of({option: values.get(option) for option in tab.controls})
    report = Report(access, options, tab.needs, wait=wait, quoting=tab.quotes)
    if report.quoting:
        audit(access, "viewed report", f"{name}, with terms or metadata")
    return tab, report


def exhibit_file(tab: Tab, report: "Report", key: str, suffix: str) -> HttpResponse:
    """A table takes its page's caveats with it."""
    from annotator.reports.caveats import caveats

    for exhibit in tab.exhibits(report):
        if exhibit.key == key:
            if isinstance(exhibit, Table):
                exhibit = replace(exhibit, notes=[*exhibit.notes, *caveats(report)])
            content = files.as_file(exhibit, suffix)
            audit(report.access, "exported figures", f"{key}.{suffix}")
            return files.attachment(content, f"{report.study.slug}-{key}", suffix)
    raise Http404("No such table or chart.")


def report_file(access: Access, values: Mapping[str, Any], *, with_text: bool, wait: Progress | None) -> HttpResponse:
    from annotator.reports.documents import html_report

    content = html_report(access, Options.of(values), with_text=with_text, wait=wait)
    return files.attachment(content.encode(), f"{access.study.slug}-report", "html")


def open_evidence(access: Access, selection: Mapping[str, Any], *, test: bool, wait: Progress | None) -> "Evidence":
    from annotator.reports.evidence import Evidence

    return Evidence.of_query(access, selection, test=test, wait=wait)
