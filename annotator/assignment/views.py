"""The Assign page: the pilot, the sample, who rates what, and how far they have come."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any, cast

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.assignment import starting
from annotator.assignment.checking import Scheme, possible_raters, team_of
from annotator.assignment.estimating import common_concepts, common_fields, estimate, strata_of
from annotator.assignment.forms import NO_SAMPLE, AssignForm, PilotForm, RaterForm, ReopenForm, SampleForm
from annotator.assignment.models import UNSTARTED
from annotator.assignment.piloting import set_pilot_review
from annotator.assignment.sampling import clear_sample
from annotator.assignment.stratifying import SamplePlan, StratifyBy, check_plan, plan_of
from annotator.assignment.tracking import (
    coverage,
    fixed_mentions_warning,
    overlap_warning,
    pilot_progress,
    team_progress,
)
from annotator.assignment.weighting import describe_strata
from annotator.common.pages import attempt
from annotator.jobs.running import JobOrResult
from annotator.jobs.watching import jobs_to_show
from annotator.studies.access import Access, Right
from annotator.studies.models import Role, Study
from annotator.studies.presets import NEGEX, preset_of
from annotator.studies.web import study_page, study_view, user_of
from assertion import InputError

USUAL_SAMPLE = 200
USUAL_STRATUM = 100
USUAL_PILOT: dict[str, int] = {Study.Unit.DOCUMENT: 3, Study.Unit.SENTENCE: 20}


@study_view(Right.MANAGE)
def assign_page(request: HttpRequest, access: Access) -> HttpResponse:
    study, action = access.study, request.POST.get("action", "")
    team, members = team_of(study), list(possible_raters(study).order_by("user__username"))
    # The team first, so that saving the form again keeps the order of its chain.
    people = list(dict.fromkeys([*team, *(member.user for member in members)]))
    progress, pilot, counts = team_progress(access), pilot_progress(study), coverage(study)
    usual = team or [member.user for member in members if member.role == Role.RATER]
    # Tick everyone who has unstarted work, or pressing Assign would take it from them.
    ticked = [*map(str, usual), *study.tasks.filter(UNSTARTED).values_list("rater__username", flat=True).distinct()]
    finishers = [row.rater for row in progress if row.total > row.left and row.rater in people]
    strata = describe_strata(study)

    def options(name: str, **initial: Any) -> dict[str, Any]:
        return {"data": request.POST if action == name else None, "prefix": name, "initial": initial}

    plan = {name: getattr(study, name) for name in ("scheme", "overlap", "raters_per_item")}
    sample = asdict(plan_of(study)) if strata else _usual_sample(study, counts["items"], begun=bool(progress))
    page: dict[str, forms.Form] = {
        "pilot": PilotForm(people, **options("pilot", raters=ticked, size=pilot["size"] or USUAL_PILOT[study.unit])),
        "sample": SampleForm(study, **options("sample", **sample)),
        "assign": AssignForm(people, **options("assign", raters=ticked, **plan)),
        "reopen": ReopenForm(finishers, **options("reopen")),
        "cancel-reopening": RaterForm(people, **options("cancel-reopening")),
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
        drawn=plan_of(study),
        overlap_warning=overlap_warning(study) if len(people) > 1 else "",
        fixed_mentions_warning=fixed_mentions_warning(study),
        # The options that only repeat the 2001 paper are shown under its preset, or if they are in use.
        chain_shown=study.preset == NEGEX or page["assign"]["scheme"].value() == Scheme.CHAIN,
        negation_shown=study.preset == NEGEX or page["sample"]["by"].value() == StratifyBy.NEGATION,
        alone=len(people) < 2,
        may_go_alone=all(rater == access.user for rater in team),
        may_reopen=bool(finishers),
        jobs=jobs_to_show(access),
        **counts,
    )


def _action(request: HttpRequest, access: Access, name: str, form: forms.Form) -> Callable[[], JobOrResult]:
    def given(field: str) -> Any:
        return form.cleaned_data[field]

    def sample() -> JobOrResult:
        plan = cast(SampleForm, form).plan
        return starting.draw_sample(access, given("sizes"), plan) if plan else clear_sample(access)

    known: dict[str, Callable[[], JobOrResult]] = {
        "pilot": lambda: starting.draw_pilot(access, given("raters"), given("size")),
        "drop-pilot": lambda: starting.draw_pilot(access, [], 0),
        "open-review": lambda: set_pilot_review(access, True),
        "close-review": lambda: set_pilot_review(access, False),
        "sample": sample,
        "assign": lambda: starting.assign(access, given("raters"), **given("plan")),
        "alone": lambda: starting.assign_to_self(access, user_of(request)),
        "take-back": lambda: starting.take_back(access),
        "reopen": lambda: starting.reopen(access, given("rater"), given("reason"), given("document")),
        "cancel-reopening": lambda: starting.cancel_reopening(access, given("rater")),
    }
    if name not in known:
        raise Http404("No such action.")
    return known[name]


def _usual_sample(study: Study, items: int, *, begun: bool) -> dict[str, Any]:
    """The preset's sample, if the study has enough items and none is assigned yet."""
    sizes = preset_of(study).sample
    if not sizes or sum(sizes) > items or begun:
        return {"by": NO_SAMPLE}
    return {**asdict(check_plan(study, None, sizes)), "sizes": sizes}


@study_view(Right.MANAGE, methods=("GET",))
def strata_part(request: HttpRequest, access: Access) -> HttpResponse:
    """The strata of the sample as its form is being filled in, each with an input for its size."""
    form = SampleForm(access.study, request.GET, prefix="sample")
    form.full_clean()
    shown: dict[str, Any] = {}
    if plan := form.plan:
        try:
            if plan.by == StratifyBy.CONCEPT:
                shown["offered"] = common_concepts(access, plan.run)
            elif plan.by == StratifyBy.FIELD:
                shown["offered"] = dict.fromkeys(common_fields(access), "")
            shown["plan"] = plan = check_plan(access.study, plan)
            shown["strata"] = _with_sizes(access, plan, form.cleaned_data.get("sizes", []))
        except InputError as error:
            shown["refusal"] = str(error)
    return study_page(request, access, "assignment/strata.html", **shown)


def _with_sizes(access: Access, plan: SamplePlan, given: list[int]) -> list[tuple[str, int, int]]:
    """Each stratum's name and population, with the size that was given, or else that drawn, or else a usual one."""
    strata, study = strata_of(access, plan), access.study
    drawn = dict(study.strata.values_list("name", "size")) if plan == plan_of(study) else {}
    usual = USUAL_SAMPLE if len(strata) == 1 else USUAL_STRATUM
    sizes = given if len(given) == len(strata) else [drawn.get(name, usual) for name in strata]
    return [(name, units, min(size, units)) for (name, units), size in zip(strata.items(), sizes, strict=True)]


@study_view(Right.MANAGE, methods=("GET",))
def estimate_part(request: HttpRequest, access: Access) -> HttpResponse:
    """The expected intervals, for the page's forms as they are being filled in."""
    people = [member.user for member in possible_raters(access.study)]
    sample, assign = (
        SampleForm(access.study, request.GET, prefix="sample"),
        AssignForm(people, request.GET, prefix="assign"),
    )
    margins = None
    if sample.is_valid() and assign.is_valid() and (not sample.plan or any(sample.cleaned_data["sizes"])):
        how = assign.cleaned_data["plan"]
        overlap = float(how["raters_per_item"] > 1) if how["scheme"] == Scheme.EACH else how["overlap"]
        if len(assign.cleaned_data["raters"]) == 1 or len(people) < 2:
            overlap = 0
        sizes, populations = (sample.cleaned_data[name] if sample.plan else [] for name in ("sizes", "populations"))
        with suppress(InputError):  # the strata's own part of the page says what is wrong
            margins = estimate(access, sizes, overlap, sample.plan, populations)
    return study_page(request, access, "assignment/estimate.html", margins=margins)
