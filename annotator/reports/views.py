"""The report's pages and downloads."""

from collections.abc import Mapping
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotator.common.errors import Conflict
from annotator.common.pages import refusals_shown
from annotator.jobs.models import Job
from annotator.reports import opening
from annotator.reports.catching_up import TITLE, briefly, start_catching_up
from annotator.reports.exhibits.pages import explained_once, present
from annotator.reports.keeping import late_warning, page_of, pertinent_has_changed
from annotator.reports.lineup import choose_algorithms
from annotator.reports.listing import listing
from annotator.reports.reporting import Backlog
from annotator.reports.serializers import (
    GoldOptionsSerializer,
    LineupSerializer,
    OptionsSerializer,
    ReleaseQuerySerializer,
    SelectionSerializer,
    SharedFieldsSerializer,
    read,
)
from annotator.reports.sharing import share_fields, shared_fields
from annotator.reports.tabs import TABS
from annotator.reports.tabs.menus import menus
from annotator.studies.access import Access, Right
from annotator.studies.web import View, study_page, study_view
from assertion import InputError

PAGE_SIZE = 25
# The options that stay chosen when the reader moves to another tab.
KEPT_OPTIONS = ("release", "figures", "part", "scoring", "level", "concept", "attribute", "algorithm", "rows")


def _address(path: str, query: Mapping[str, Any]) -> str:
    return f"{path}?{urlencode(query)}" if query else path


def _page(request: HttpRequest, access: Access, template: str, status: int = 200, **context: Any) -> HttpResponse:
    kept = {name: request.GET[name] for name in KEPT_OPTIONS if request.GET.get(name) and status < 400}
    root = reverse("reports", args=[access.study.slug])
    urls = {name: _address(root if name == "summary" else f"{root}{name}/", kept) for name in TABS}
    offered = (tab for tab in TABS.values() if tab.suits(access.study.preset) or tab.name == context.get("current"))
    tabs = [(tab, urls[tab.name]) for tab in offered]
    return study_page(request, access, f"reports/{template}.html", status, tabs=tabs, tab_urls=urls, **context)


def reporting(view: View) -> View:
    """Show a bad option as a message, and a large backlog as a progress bar in place of old numbers."""

    @wraps(view)
    def guarded(request: HttpRequest, access: Access, **parts: Any) -> HttpResponseBase:
        try:
            return view(request, access, **parts)
        except InputError as error:
            return _page(request, access, "base", 409 if isinstance(error, Conflict) else 400, error=error)
        except Backlog:
            job = start_catching_up(access.study, request.GET)
            return _page(request, access, "base", 202, job=job, current=parts.get("name", "summary"))

    return guarded


@study_view(Right.REPORT, ("GET",))
@reporting
def tab_page(request: HttpRequest, access: Access, name: str = "summary") -> HttpResponse:
    values, slug = read(OptionsSerializer, request.GET), access.study.slug
    tab, report = opening.open_tab(access, name, values, briefly())
    sentences = reverse("report-mentions", args=[slug])

    def file_url(key: str, suffix: str) -> str:
        return _address(reverse("report-file", args=[slug, name, key, suffix]), values)

    def count_url(query: Mapping[str, str]) -> str:
        return _address(sentences, query)

    page = page_of(tab, report)
    linked = count_url if access.can[Right.READ] else None
    shown = [present(each, file_url, linked) for each in explained_once(page.exhibits)]
    context: dict[str, Any] = {
        "current": name,
        "title": tab.title,
        "menus": menus(report, tab),
        "caveats": page.caveats,
        "warning": page.warning,
        "changed": pertinent_has_changed(report),
    }
    # A tab that has no menu for an option still hands it on to the next.
    shown_menus = {menu.name for menu in context["menus"]}
    context["carried"] = {each: values[each] for each in KEPT_OPTIONS if each in values.keys() - shown_menus}
    if name == "summary" and access.can[Right.MANAGE]:
        context["lineup"] = report.lineup
    if name == "accuracy":
        has_tab = TABS["negation"].suits(access.study.preset)
        context["negation"] = "status" in report.record.design["attributes"] and not has_tab
    if name == "breakdowns" and access.can[Right.MANAGE]:
        shared = shared_fields(access.study)
        offered = sorted({*report.grouping.fields, *shared} - {access.study.group_by})
        context["fields"] = [(field, field in shared) for field in offered]
    return _page(request, access, "methods" if name == "methods" else "tab", exhibits=shown, **context)


@study_view(Right.REPORT, ("GET",))
@reporting
def exhibit_file(request: HttpRequest, access: Access, name: str, key: str, suffix: str) -> HttpResponse:
    tab, report = opening.open_tab(access, name, read(OptionsSerializer, request.GET), briefly())
    return opening.exhibit_file(tab, report, key, suffix)


@study_view(Right.REPORT)
@reporting
def report_file(request: HttpRequest, access: Access) -> HttpResponse:
    """Note text is asked for by POST, so that no link can fetch it."""
    values = read(GoldOptionsSerializer, request.GET)
    with_text, word = "with_text" in request.POST, "word" in request.POST
    return opening.report_file(access, values, briefly(), with_text=with_text, word=word)


@study_view(Right.READ)
@reporting
def mentions_page(request: HttpRequest, access: Access) -> HttpResponse:
    """GET lists the development part, and POST the test part."""
    selection = read(SelectionSerializer, request.GET)
    found = listing(opening.open_report(access, selection, briefly()), selection, test=request.method == "POST")
    page = Paginator(range(len(found)), PAGE_SIZE).get_page(request.GET.get("page"))
    examples = found[(page.number - 1) * PAGE_SIZE : page.number * PAGE_SIZE]
    part, warning = selection.get("part"), late_warning(found.report)
    return _page(request, access, "mentions", found=found, examples=examples, page=page, part=part, warning=warning)


@study_view(Right.MANAGE, ("POST",))
def share_action(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_shown(request):
        share_fields(access, **read(SharedFieldsSerializer, {"names": request.POST.getlist("names")}))
        messages.success(request, "Saved which fields viewers may see.")
    return redirect("report-tab", access.study.slug, "breakdowns")


@study_view(Right.MANAGE, ("POST",))
def lineup_action(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_shown(request):
        given = {"own": request.POST.get("own"), "shown": request.POST.getlist("shown")}
        choose_algorithms(access, **read(LineupSerializer, given), **read(ReleaseQuerySerializer, request.GET))
        messages.success(request, "Saved which algorithms the reports show.")
    return redirect(_address(reverse("reports", args=[access.study.slug]), request.GET.dict()))


@study_view(Right.REPORT, ("GET",))
def progress(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    job = get_object_or_404(access.study.jobs, pk=pk, title=TITLE, user=None)
    if job.state == Job.State.DONE:
        return HttpResponseClientRefresh()
    return study_page(request, access, "reports/progress.html", job=job)
