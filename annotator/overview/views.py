"""The home page, a study's front page, and the New study, Design and Guidelines pages."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from annotator.common.errors import Conflict
from annotator.overview import design, standing
from annotator.overview.actions import Outcome
from annotator.overview.forms import DesignForm, GuidelinesForm, NewStudyForm, PresetForm
from annotator.studies.access import Access, Right, may_create_studies, require_creator
from annotator.studies.guidelines import (
    check_text,
    current_guidelines,
    guidelines_html,
    guidelines_versions,
    save_guidelines,
    standard_text,
)
from annotator.studies.models import Guidelines
from annotator.studies.presets import PRESETS, preset_of
from annotator.studies.web import study_page, study_view, user_of
from assertion import InputError

STUDIES_A_PAGE = 50


def attempt(request: HttpRequest, form: forms.Form, act: Callable[[], Outcome]) -> bool:
    """Act on a valid form. A refusal is shown on the form, so that nothing typed is lost."""
    if not form.is_valid():
        return False
    try:
        outcome = act()
    except InputError as error:
        form.add_error(None, str(error))
        return False
    if isinstance(outcome, dict):
        messages.success(request, outcome["message"])
    return True


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    page = Paginator(standing.my_studies(user), STUDIES_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "overview/home.html", {"page": page, "may_create": may_create_studies(user)})


@require_http_methods(["GET", "POST"])
def new_study(request: HttpRequest) -> HttpResponse:
    require_creator(user_of(request))
    form = NewStudyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect("study", design.new_study(user_of(request), **form.cleaned_data).study.slug)
        except InputError as error:
            form.add_error("name", str(error))
    return render(request, "overview/new_study.html", {"form": form, "presets": PRESETS})


@study_view(Right.ENTER, methods=("GET",))
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    study, facts = access.study, standing.standing(access)
    if access.can[Right.MANAGE]:
        steps = standing.steps(access, facts)
        facts |= {"steps": steps, "next": next((step for step in steps if step.ready), None)}
        facts["jobs"] = standing.jobs_to_show(access)
    facts["may_review_pilot"] = study.pilot_review_open and bool(facts["mine"] or access.can[Right.READ])
    return study_page(request, access, "overview/study.html", **facts)


@study_view(Right.MANAGE)
def design_page(request: HttpRequest, access: Access) -> HttpResponse:
    study, locked = access.study, design.why_locked(access.study)
    posted = request.POST if request.method == "POST" else None
    preset_form = PresetForm(posted if "preset" in request.POST else None, initial={"preset": study.preset or None})
    initial = {name: getattr(study, name) for name in design.SETTINGS}
    form = DesignForm(None if preset_form.is_bound else posted, initial=initial)
    for name in design.SHAPING if locked else ():
        # A page opened before the lock still sends these, and its change must be refused, not dropped.
        form.fields[name].disabled = name not in request.POST
    sent = preset_form if preset_form.is_bound else form
    if attempt(request, sent, lambda: design.change_design(access, **sent.cleaned_data)):
        return redirect("design", study.slug)
    return study_page(
        request,
        access,
        "overview/design.html",
        form=form,
        preset_form=preset_form,
        presets=PRESETS,
        preset=preset_of(study),
        locked=locked,
        guidelines=current_guidelines(study),
        jobs=standing.jobs_to_show(access),
    )


@study_view(Right.ENTER, methods=("GET",))
def guidelines_page(request: HttpRequest, access: Access, version: int | None = None) -> HttpResponse:
    versions = guidelines_versions(access.study)
    shown = next((each for each in versions if version in (None, each.version)), None)
    if shown is None:
        raise Http404("No such version.")
    html = guidelines_html(shown)
    return study_page(request, access, "overview/guidelines.html", shown=shown, html=html, versions=versions)


@study_view(Right.MANAGE)
def edit_guidelines(request: HttpRequest, access: Access) -> HttpResponse:
    current, preview = current_guidelines(access.study), None
    text = standard_text(access.study) if "standard" in request.GET else current.text
    posted = request.POST.copy() if request.method == "POST" else None
    form = GuidelinesForm(posted, initial={"text": text, "based_on": current.version})
    if posted is not None and form.is_valid():
        try:
            if "preview" in posted:
                preview = guidelines_html(Guidelines(text=check_text(form.cleaned_data["text"])))
            else:
                saved = save_guidelines(access, **form.cleaned_data)
                messages.success(request, f"Raters now see version {saved.version}.")
                return redirect("guidelines", access.study.slug)
        except Conflict as error:
            form.add_error(None, f"{error} Your text is below: save it again to replace that version.")
            posted["based_on"] = str(current.version)
        except InputError as error:
            form.add_error("text", str(error))
    return study_page(request, access, "overview/edit_guidelines.html", form=form, preview=preview)
