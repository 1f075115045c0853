from itertools import chain, repeat

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.adjudication.cases import LISTS, cases, listed_cases, next_case, open_case, summaries
from annotator.adjudication.models import EXCLUSION_REASONS
from annotator.adjudication.reviewing import pilot_items, review
from annotator.adjudication.settling import UNSETTLED
from annotator.assignment.models import Task
from annotator.common.pages import refusals_shown
from annotator.jobs.models import Job
from annotator.rating.choices import CONCEPT_KEY, screen_choices
from annotator.reports.releasing import start_freezing
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view

SIDE_KEYS = "abcdefghijk"  # Rater A is picked by A; the later letters have other uses


@study_view(Right.ADJUDICATE, methods=("GET",))
def queue(request: HttpRequest, access: Access) -> HttpResponse:
    which = request.GET.get("list", "")
    which = which if which in LISTS else "queue"
    document = request.GET.get("document", "").replace("\0", "").strip()
    page = Paginator(listed_cases(access, which, document), 50).get_page(request.GET.get("page"))
    lines = summaries(access, list(page))
    return study_page(request, access, "adjudication/queue.html", which=which, page=page, lines=lines, sought=document)


@study_view(Right.ADJUDICATE, methods=("GET",))
def following(request: HttpRequest, access: Access, item: int = 0) -> HttpResponse:
    """Go to the next item in the queue, remembering the one before so that it is one key away."""
    if upcoming := next_case(access, after=item):
        return redirect(reverse("case", args=[access.study.slug, upcoming], query={"previous": item} if item else {}))
    return redirect("queue", access.study.slug)


@study_view(Right.ADJUDICATE, methods=("GET",))
def case(request: HttpRequest, access: Access, item: int) -> HttpResponse:
    named, previous = "names" in request.GET, request.GET.get("previous", "")
    shown = open_case(access, item, named=named)
    finished = [rater for rater in shown["raters"] if rater["state"] == Task.State.DONE]
    choices = screen_choices(access.study)
    taken = {CONCEPT_KEY, *(each["letter"] for each in (*choices["attributes"], *choices["questions"]))}
    side_keys = ("" if key in taken else key for key in SIDE_KEYS)
    return study_page(
        request,
        access,
        "adjudication/case.html",
        case=shown,
        sides=list(zip(finished, chain(side_keys, repeat("")), strict=False)),
        choices=choices,
        exclusion_reasons=EXCLUSION_REASONS,
        named=named,
        previous=previous if previous.isascii() and previous.isdigit() else None,
        left=cases(access, "queue").count(),
    )


@study_view(Right.ADJUDICATE)
def releases(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        with refusals_shown(request):
            start_freezing(access, request.POST.get("name", "").strip())
        return redirect("releases", access.study.slug)
    job = access.study.jobs.filter(user=access.user, name="freeze").order_by("pk").last()
    return study_page(
        request,
        access,
        "adjudication/releases.html",
        which="releases",
        releases=access.study.releases.select_related("author").order_by("-pk"),
        job=job if job and job.state != Job.State.DONE else None,
        unsettled=cases(access, "queue").filter(state__in=UNSETTLED).count(),
    )


@study_view(Right.RATE, methods=("GET",))
def pilot(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(pilot_items(access), 10).get_page(request.GET.get("page"))
    return study_page(request, access, "adjudication/pilot.html", page=page, reviewed=review(access, list(page)))
