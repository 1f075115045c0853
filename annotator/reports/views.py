"""The report's pages and downloads."""

from collections.abc import Mapping
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotator.jobs.models import Job
from annotator.reports import backlog, reading
from annotator.reports.exhibits.pages import present
from annotator.reports.memory import given_back
from annotator.reports.options import GoldOptionsSerializer, OptionsSerializer, read
from annotator.reports.selection import SelectionSerializer
from annotator.reports.tabs import TABS
from annotator.studies.access import Access, Right
from annotator.studies.web import View, study_page, study_view
from assertion import InputError

PAGE_SIZE = 25
KEPT_OPTIONS = ("release", "part", "attribute", "algorithm")  # from one tab to the next


def _address(path: str, query: Mapping[str, Any]) -> str:
    return f"{path}?{urlencode(query)}" if query else path


def _page(request: HttpRequest, access: Access, template: str, status: int = 200, **context: Any) -> HttpResponse:
    kept = {name: request.GET[name] for name in KEPT_OPTIONS if request.GET.get(name) and status < 400}
    root = reverse("reports", args=[access.study.slug])
    tabs = [(tab, _address(root if name == "summary" else f"{root}{name}/", kept)) for name, tab in TABS.items()]
    return study_page(request, access, f"reports/{template}.html", status, tabs=tabs, **context)


def reporting(view: View) -> View:
    """Show a bad option as a message, and a large backlog as a progress bar in place of old numbers."""

    @wraps(view)
    @given_back()
    def guarded(request: HttpRequest, access: Access, **parts: Any) -> HttpResponseBase:
        try:
            return view(request, access, **parts)
        except InputError as error:
            return _page(request, access, "base", 400, error=error)
        except backlog.Backlog as behind:
            job = backlog.start_catching_up(access.study, behind, request.GET)
            return _page(request, access, "base", 202, job=job, current=parts.get("name", "summary"))

    return guarded


@study_view(Right.REPORT, ("GET",))
@reporting
def tab_page(request: HttpRequest, access: Access, name: str = "summary") -> HttpResponse:
    from annotator.reports.caveats import caveats
    from annotator.reports.controls import menus

    values, slug = read(OptionsSerializer, request.GET), access.study.slug
    tab, report = reading.open_tab(access, name, values, None)
    sentences = reverse("report-mentions", args=[slug])

    def file_url(key: str, suffix: str) -> str:
        return _address(reverse("report-file", args=[slug, name, key, suffix]), values)

    def count_url(query: Mapping[str, str]) -> str:
        return _address(sentences, query)

    shown = [present(each, file_url, count_url if access.can[Right.READ] else None) for each in tab.exhibits(report)]
    context: dict[str, Any] = {
        "current": name,
        "title": tab.title,
        "menus": menus(report, tab),
        "caveats": caveats(report),
    }
    return _page(request, access, "methods" if name == "methods" else "tab", exhibits=shown, **context)


@study_view(Right.REPORT, ("GET",))
@reporting
def exhibit_file(request: HttpRequest, access: Access, name: str, key: str, suffix: str) -> HttpResponse:
    tab, report = reading.open_tab(access, name, read(OptionsSerializer, request.GET), None)
    return reading.exhibit_file(tab, report, key, suffix)


@study_view(Right.REPORT)
@reporting
def report_file(request: HttpRequest, access: Access) -> HttpResponse:
    """Note text is asked for by POST, so that no link can fetch it."""
    values = read(GoldOptionsSerializer, request.GET)
    return reading.report_file(access, values, with_text="with_text" in request.POST, wait=None)


@study_view(Right.READ)
@reporting
def mentions_page(request: HttpRequest, access: Access) -> HttpResponse:
    """GET lists the development part, and POST the test part."""
    selection = read(SelectionSerializer, request.GET)
    evidence = reading.open_evidence(access, selection, test=request.method == "POST", wait=None)
    page = Paginator(range(len(evidence)), PAGE_SIZE).get_page(request.GET.get("page"))
    examples = evidence[(page.number - 1) * PAGE_SIZE : page.number * PAGE_SIZE]
    # A template's context outlives the request, so it gets none of the evidence's arrays.
    about = {name: getattr(evidence, name) for name in ("title", "conditions", "of", "test", "elsewhere")}
    return _page(request, access, "mentions", evidence=about, examples=examples, page=page, part=selection.get("part"))


@study_view(Right.REPORT, ("GET",))
def progress(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    job = get_object_or_404(access.study.jobs, pk=pk, title=backlog.TITLE, user=None)
    if job.state == Job.State.DONE:
        return HttpResponseClientRefresh()
    return study_page(request, access, "reports/progress.html", job=job)
