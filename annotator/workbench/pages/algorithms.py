"""The lists of rule sets and of models, and what can be done with each."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.corpus.preannotating import refresh
from annotator.jobs.watching import recent_jobs
from annotator.reports.options import read
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.workbench import algorithms, requests
from annotator.workbench.algorithms import Kind
from annotator.workbench.drafts import drafts_of
from annotator.workbench.ordering import order_tasks, start_ordering
from annotator.workbench.training import start_training, train
from assertion import ALGORITHMS, DEFAULT_ALGORITHM, InputError

PAGE_OF = {Kind.RULES.value: "workbench", Kind.MODEL.value: "workbench-models"}


@study_view(Right.MANAGE)
def rules_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST is an upload."""
    if request.method == "POST":
        return _attempt(request, access, Kind.RULES, lambda: _upload(request, access, Kind.RULES))
    drafts, jobs = drafts_of(access).defer("source").order_by("-changed_at"), recent_jobs(access, refresh, most=1)
    return _listing(request, access, Kind.RULES, "workbench/rules.html", drafts=drafts, jobs=jobs)


@study_view(Right.MANAGE)
def models_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST is an upload."""
    if request.method == "POST":
        return _attempt(request, access, Kind.MODEL, lambda: _upload(request, access, Kind.MODEL))
    bases = [*reversed(ALGORITHMS), *map(str, algorithms.versions(access).filter(kind=Kind.RULES))]
    jobs = recent_jobs(access, train, order_tasks, refresh)
    return _listing(request, access, Kind.MODEL, "workbench/models.html", bases=bases, jobs=jobs)


@study_view(Right.MANAGE, ("POST",))
def train_action(request: HttpRequest, access: Access) -> HttpResponse:
    return _attempt(
        request, access, Kind.MODEL, lambda: start_training(access, **read(requests.NewModel, request.POST))
    )


@study_view(Right.MANAGE, ("POST",))
def preannotator_action(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    algorithm = algorithms.version(access, pk)
    return _attempt(request, access, algorithm.kind, lambda: algorithms.make_preannotator(access, algorithm))


@study_view(Right.MANAGE, ("POST",))
def ordering_action(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return _attempt(request, access, Kind.MODEL, lambda: start_ordering(access, algorithms.version(access, pk)))


@study_view(Right.MANAGE, ("GET",))
def algorithm_file(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return algorithms.download(access, algorithms.version(access, pk))


def _upload(request: HttpRequest, access: Access, kind: str) -> None:
    given = read(requests.AlgorithmUpload, {**request.POST.dict(), **request.FILES.dict(), "kind": kind})
    saved = algorithms.upload(access, given.get("name", ""), kind, given["file"])
    messages.success(request, f"Added {saved}.")


def _attempt(request: HttpRequest, access: Access, kind: str, action: Callable[[], object]) -> HttpResponse:
    try:
        action()
    except InputError as error:
        messages.error(request, str(error))
    return redirect(PAGE_OF[kind], access.study.slug)


def _listing(request: HttpRequest, access: Access, kind: str, template: str, **context: Any) -> HttpResponse:
    page = Paginator(algorithms.versions(access).filter(kind=kind), 20).get_page(request.GET.get("page"))
    listed = algorithms.summaries(access, list(page))
    return study_page(request, access, template, page=page, versions=listed, default=DEFAULT_ALGORITHM, **context)
