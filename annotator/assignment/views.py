"""The Assign page: the pilot, the sample, who rates what, and how far they have come."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.assignment import starting
from annotator.assignment.checking import Scheme, possible_raters, team_of
from annotator.assignment.estimating import estimate
from annotator.assignment.forms import STRATA_FIELDS, AssignForm, PilotForm, ReopenForm, SampleForm
from annotator.assignment.piloting import set_pilot_review
from annotator.assignment.sampling import clear_sample
from annotator.assignment.tracking import coverage, pilot_progress, team_progress
from annotator.common.pages import attempt
from annotator.jobs.running import JobOrResult
from annotator.jobs.watching import jobs_to_show
from annotator.studies.access import Access, Right
from annotator.studies.models import Role, Study
from annotator.studies.presets import preset_of
from annotator.studies.web import study_page, study_view, user_of

USUAL_SAMPLE = 200
USUAL_PILOT: dict[str, int] = {Study.Unit.DOCUMENT: 3, Study.Unit.SENTENCE: 20}


@study_view(Right.MANAGE)
def assign_page(request: HttpRequest, access: Access) -> HttpResponse:
    study, action = access.study, request.POST.get("action", "")
    team, members = team_of(study), list(possible_raters(study).order_by("user__username"))
    # The team first, so that saving the form again keeps the order of its chain.
    people = list(dict.fromkeys([*team, *(member.user for member in members)]))
    progress, pilot, counts = team_progress(access), pilot_progress(study), coverage(study)
    usual = team or [member.user for member in members if member.role == Role.RATER]
    # Someone with work left who started unticked would lose it to a press of Assign.
    ticked = [str(each) for each in [*usual, *(row.rater for row in progress if row.left)]]
    finishers = [row.rater for row in progress if row.total > row.left and row.rater in people]
    strata = list(study.strata.order_by("pk"))

    def options(name: str, **initial: Any) -> dict[str, Any]:
        return {"data": request.POST if action == name else None, "prefix": name, "initial": initial}

    plan = {name: getattr(study, name) for name in ("scheme", "overlap", "raters_per_item")}
    sample = _sample_initial(study, [stratum.size for stratum in strata], counts["items"], begun=bool(progress))
    page: dict[str, forms.Form] = {
        "pilot": PilotForm(people, **options("pilot", raters=ticked, size=pilot["size"] or USUAL_PILOT[study.unit])),
        "sample": SampleForm(**options("sample", **sample)),
        "assign": AssignForm(people, **options("assign", raters=ticked, **plan)),
        "reopen": ReopenForm(finishers, **options("reopen")),
    }
    sent = page.get(action, forms.Form(request.POST))
    if request.method == "POST" and attempt(request, sent, _action(request, access, action, sent)):
        return redirect("assign", study.slug)
    return study_page(
        request,
        access,
        "assignment/assign.html",
        forms=page,
        refused=sent.non_field_errors() if action not in page else (),
        raters=progress,
        pilot=pilot,
        strata=strata,
        team=team,
        alone=len(people) < 2,
        may_go_alone=all(rater == access.user for rater in team),
        may_reopen=bool(finishers),
        jobs=jobs_to_show(access),
        **counts,
    )


def _action(request: HttpRequest, access: Access, name: str, form: forms.Form) -> Callable[[], JobOrResult]:
    def given(field: str) -> Any:
        return form.cleaned_data[field]

    known: dict[str, Callable[[], JobOrResult]] = {
        "pilot": lambda: starting.draw_pilot(access, given("raters"), given("size")),
        "drop-pilot": lambda: starting.draw_pilot(access, [], 0),
        "open-review": lambda: set_pilot_review(access, True),
        "close-review": lambda: set_pilot_review(access, False),
        "sample": lambda: starting.draw_sample(access, given("sizes")) if given("sizes") else clear_sample(access),
        "assign": lambda: starting.assign(access, given("raters"), **given("plan")),
        "alone": lambda: starting.assign_to_self(access, user_of(request)),
        "take-back": lambda: starting.take_back(access),
        "reopen": lambda: starting.reopen(access, given("rater"), given("reason"), given("document")),
    }
    if name not in known:
        raise Http404("No such action.")
    return known[name]


def _sample_initial(study: Study, drawn: list[int], items: int, *, begun: bool) -> dict[str, Any]:
    """The sample as drawn; or else the preset's, if there are items enough and none is assigned."""
    paper = preset_of(study).sample
    sizes = drawn or (paper if sum(paper) <= items and not begun else ())
    initial = {"size": min(USUAL_SAMPLE, items) or None, **dict.fromkeys(STRATA_FIELDS, min(500, items // 4) or None)}
    initial |= dict(zip(STRATA_FIELDS if len(sizes) == 2 else ("size",), sizes, strict=False))
    return {"kind": ("all", "simple", "stratified")[len(sizes)], **initial}


@study_view(Right.MANAGE, methods=("GET",))
def estimate_part(request: HttpRequest, access: Access) -> HttpResponse:
    """The expected intervals, for the page's forms as they are being filled in."""
    sample, assign = SampleForm(request.GET, prefix="sample"), AssignForm([], request.GET, prefix="assign")
    margins = None
    if sample.is_valid() and assign.is_valid():
        plan = assign.cleaned_data["plan"]
        overlap = float(plan["raters_per_item"] > 1) if plan["scheme"] == Scheme.EACH else plan["overlap"]
        margins = estimate(access, sample.cleaned_data["sizes"], overlap)
    return study_page(request, access, "assignment/estimate.html", margins=margins)
