import re
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.coaching import checking, counting, feedback, listing, practising, qualifying, replying
from annotator.coaching.forms import QualificationForm
from annotator.coaching.measuring import LATEST_ITEMS, rater_figures
from annotator.coaching.models import FeedbackSeen
from annotator.common.pages import attempt, posted_id, refusals_shown
from annotator.jobs.watching import recent_jobs
from annotator.rating.checking import MAX_REMARK
from annotator.rating.views import rating_screen
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view, user_of

PAGE = 20


@study_view(Right.RATE)
def team_page(request: HttpRequest, access: Access) -> HttpResponse:
    """The tab's first page, which is the lead's. Anyone else goes on to their own."""
    study, action = access.study, request.POST.get("action")
    if request.method == "GET" and not access.can[Right.MANAGE]:
        return redirect("comments" if access.can[Right.ADJUDICATE] else "my-feedback", study.slug)
    access.require(Right.MANAGE)
    form = QualificationForm(study, request.POST if action == "qualify" else None)
    if action == "take-back":
        rater = qualifying.qualified_rater(access, posted_id(request))
        messages.success(request, qualifying.take_back_qualification(access, rater)["message"])
    elif action in ("open", "close"):
        feedback.set_feedback(access, open=action == "open", earlier_reasons="earlier_reasons" in request.POST)
        messages.success(request, f"Feedback is {'open' if action == 'open' else 'closed'}.")
    elif not attempt(request, form, lambda: qualifying.give_qualification(access, **form.cleaned_data)):
        return study_page(
            request,
            access,
            "coaching/team.html",
            form=form,
            rater_figures=rater_figures(access),
            latest=LATEST_ITEMS,
            rounds=qualifying.team_rounds(access),
            feedback=feedback.feedback_of(study),
            reasons=feedback.count_earlier_reasons(access),
            readers=FeedbackSeen.objects.filter(task__study=study).values("task__rater").distinct().count(),
        )
    return redirect("coaching", study.slug)


@study_view(Right.MANAGE, ("GET",))
def reasons_page(request: HttpRequest, access: Access) -> HttpResponse:
    page = Paginator(feedback.written_reasons(access), 100).get_page(request.GET.get("page"))
    reasons = feedback.show_reasons(access, list(page))
    return study_page(request, access, "coaching/reasons.html", page=page, reasons=reasons)


@study_view(Right.RATE, ("GET",))
def feedback_page(request: HttpRequest, access: Access) -> HttpResponse:
    context: dict[str, Any] = {"qualified": practising.own_tasks(access).exclude(revealed_at=None).exists()}
    if feedback.feedback_of(access.study).open:
        own = feedback.OwnFeedback(access)
        page = Paginator(own.entries, PAGE).get_page(request.GET.get("page"))
        context |= {"open": True, "page": page, "entries": own.show(list(page))}
    return study_page(request, access, "coaching/feedback.html", **context)


def _typed_replies(request: HttpRequest) -> dict[int, str]:
    """By task: the reply whose button was pressed, and any other that was edited, so that no typing is lost."""
    form, pressed = request.POST, posted_id(request)
    shown = (int(found[1]) for name in form if (found := re.fullmatch(r"reply-(\d{1,18})", name)))
    keys = [pressed, *(key for key in shown if form.get(f"reply-{key}") != form.get(f"was-{key}"))]
    # A browser counts a line break as one character, and sends two.
    return {key: form.get(f"reply-{key}", "").replace("\r\n", "\n") for key in keys}


@study_view(Right.ADJUDICATE)
def comments_page(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        with refusals_shown(request):
            replies = _typed_replies(request)
            for key, text in replies.items():
                replying.reply_to(access, key, text)
            messages.success(request, f"The {'reply is' if len(replies) == 1 else 'replies are'} saved.")
        return redirect(request.get_full_path())
    asked = request.GET.get("item", "")
    item = int(asked) if asked.isdecimal() and len(asked) < 19 else None
    page = Paginator(replying.commented_tasks(access, item), PAGE).get_page(request.GET.get("page"))
    comments, is_open = replying.show_comments(access, list(page)), feedback.feedback_of(access.study).open
    context = {"page": page, "comments": comments, "item": item, "open": is_open, "max_remark": MAX_REMARK}
    return study_page(request, access, "coaching/comments.html", 200, **context)


@study_view(Right.ADJUDICATE)
def check_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST starts a check."""
    if request.method == "POST":
        with refusals_shown(request):
            wider = {name: name in request.POST for name in ("unaided", "test_part")}
            checking.start_check(access.require(Right.MANAGE), **wider)
        return redirect("gold-check", access.study.slug)
    check = listing.latest_check(access)
    findings = listing.visible_findings(access, check)
    page = Paginator(listing.group_numbers(findings), PAGE).get_page(request.GET.get("page"))
    return study_page(
        request,
        access,
        "coaching/check.html",
        check=check,
        jobs=[job for job in recent_jobs(access, checking.check_gold, most=1) if job.state != job.State.DONE],
        page=page,
        groups=listing.show_groups(access, findings, list(page)),
        corrected=listing.corrected_groups(findings),
        confident=checking.CONFIDENT * 100,
        disputes=counting.neural_labels(access.study.attributes),
    )


@study_view(Right.RATE, ("GET",))
def qualify(request: HttpRequest, access: Access) -> HttpResponse:
    """The rating screen, on the person's qualifying tasks."""
    slug, counts = access.study.slug, practising.task_counts(access)
    if not any(counts.values()):
        return redirect("my-feedback", slug)
    tasks = reverse("api-qualifying-tasks", args=[slug])
    urls = {
        "task": tasks,
        "tasks": tasks,
        "next": reverse("api-qualifying-next", args=[slug]),
        "counts": reverse("api-qualifying-counts", args=[slug]),
    }
    return rating_screen(request, access, "coaching/qualify.html", counts, urls, reader="the study’s lead")


@study_view(Right.RATE, ("GET",))
def results_page(request: HttpRequest, access: Access, member: int | None = None) -> HttpResponse:
    rater = user_of(request) if member is None else qualifying.qualified_rater(access.require(Right.MANAGE), member)
    results = qualifying.show_results(access, rater)
    return study_page(request, access, "coaching/results.html", rater=rater, own=rater == access.user, results=results)
