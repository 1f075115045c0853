"""The home page, and a study's front page, Design, Guidelines, Team and deletion."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods

from annotator.accounts.credentials import password_path
from annotator.accounts.forms import NewAccountForm, SignInForm
from annotator.accounts.showing_once import page_showing, redirect_to_show
from annotator.accounts.views import dead_link, sign_in, to_provider
from annotator.adjudication.label_use import REOPENING, reopen_unlabelled, unlabelled
from annotator.assignment.tracking import overlap_warning
from annotator.common.errors import Conflict
from annotator.common.pages import attempt, full_link, posted_id, refusals_on, refusals_shown
from annotator.jobs.running import now_or_later
from annotator.jobs.watching import jobs_to_show
from annotator.studies import deleting, designing, inviting, schemas, summarising
from annotator.studies.access import Access, Right, may_create_studies, require_creator
from annotator.studies.forms import ConfirmForm, DesignForm, GuidelinesForm, NewStudyForm, PresetForm, part_form
from annotator.studies.guidelines import (
    check_text,
    current_guidelines,
    guidelines_html,
    guidelines_versions,
    save_guidelines,
    standard_text,
)
from annotator.studies.models import Guidelines, Role, Study
from annotator.studies.presets import PRESETS, preset_of
from annotator.studies.staffing import change_role, members, remove_member
from annotator.studies.web import study_page, study_view, user_of
from assertion import InputError

STUDIES_A_PAGE = 50

ROLE_MEANINGS = {
    Role.RATER: "labels the items assigned to them, and sees nobody else’s labels",
    Role.ADJUDICATOR: "settles disagreements, reads the reports, and may also rate",
    Role.VIEWER: "reads the reports’ figures, and never a note",
    Role.LEAD: "runs the study: its notes, design, team and exports",
}


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    page = Paginator(summarising.my_studies(user), STUDIES_A_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "may_create": may_create_studies(user), "deletions": deleting.pending_deletions(user)}
    return render(request, "studies/home.html", context)


@require_http_methods(["GET", "POST"])
def new_study(request: HttpRequest) -> HttpResponse:
    require_creator(user_of(request))
    form = NewStudyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        # Going Back refills the form, so sending it again should lead to the study that it has just made.
        own_and_empty = Study.objects.filter(memberships__user=user_of(request), documents=None)
        if made := own_and_empty.filter(**form.cleaned_data).first():
            messages.info(request, "You have this study already, so no second one was made.")
            return redirect("study", made.slug)
        with refusals_on(form, "name"):
            return redirect("study", designing.new_study(user_of(request), **form.cleaned_data).study.slug)
    return render(request, "studies/new_study.html", {"form": form, "presets": PRESETS})


@study_view(Right.ENTER, methods=("GET",))
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    study, facts = access.study, summarising.summarise(access)
    if access.can[Right.MANAGE]:
        steps = summarising.steps(access, facts)
        facts |= {"steps": steps, "next": next((step for step in steps if step.ready), None)}
        facts["jobs"] = jobs_to_show(access)
    facts["may_review_pilot"] = study.pilot_review_open and bool(facts["mine"] or access.can[Right.READ])
    return study_page(request, access, "studies/study.html", **facts)


@study_view(Right.MANAGE)
def design_page(request: HttpRequest, access: Access) -> HttpResponse:
    study, locked = access.study, designing.why_locked(access.study)
    if "reopen" in request.POST:
        with refusals_shown(request):
            if isinstance(result := now_or_later(access, REOPENING, reopen_unlabelled), dict):
                messages.success(request, result["message"])
        return redirect("design", study.slug)
    posted = request.POST if request.method == "POST" else None
    preset_form = PresetForm(posted if "preset" in request.POST else None, initial={"preset": study.preset or None})
    form = DesignForm(study, None if preset_form.is_bound else posted, designing.metadata_fields(study))
    for name in designing.SHAPING if locked else ():
        # A page opened before the lock still sends these, and its change must be refused, not dropped.
        form.fields[name].disabled = name not in request.POST
    sent = preset_form if preset_form.is_bound else form
    if attempt(request, sent, lambda: designing.change_design(access, **sent.changes())):
        return redirect("design", study.slug)
    return study_page(
        request,
        access,
        "studies/design.html",
        form=form,
        preset_form=preset_form,
        presets=PRESETS,
        preset=preset_of(study),
        locked=locked,
        own_parts=schemas.own_parts(study.schema),
        unlabelled=unlabelled(study),
        guidelines=current_guidelines(study),
        jobs=jobs_to_show(access),
    )


@study_view(Right.MANAGE)
def schema_part_page(request: HttpRequest, access: Access) -> HttpResponse:
    """`?name=` changes one of the study's own attributes or questions, and `?add=` adds one."""
    schema, name = access.study.schema, request.GET.get("name")
    part = schemas.own_parts(schema).get(name or "")
    if name and part is None:
        raise Http404("This study has no such attribute or question.")
    posted = request.POST if request.method == "POST" else None
    removal = Form(posted if name and "remove" in request.POST else None)
    form = part_form(None if removal.is_bound else posted, request.GET.get("add", ""), part)

    def change() -> object:
        if name and removal.is_bound:
            return designing.change_design(access, schema=schemas.without_parts(schema, [name]))
        return designing.change_design(access, schema=schemas.with_part(schema, form.part(), name))

    if attempt(request, removal if removal.is_bound else form, change):
        return redirect("design", access.study.slug)
    return study_page(request, access, "studies/schema_part.html", form=form, removal=removal, part=part)


@study_view(Right.ENTER, methods=("GET",))
def guidelines_page(request: HttpRequest, access: Access, version: int | None = None) -> HttpResponse:
    versions = guidelines_versions(access.study)
    shown = next((each for each in versions if version in (None, each.version)), None)
    if shown is None:
        raise Http404("No such version.")
    html = guidelines_html(shown)
    return study_page(request, access, "studies/guidelines.html", shown=shown, html=html, versions=versions)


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
    return study_page(request, access, "studies/edit_guidelines.html", form=form, preview=preview)


@study_view(Right.MANAGE)
def team(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        with refusals_shown(request):
            return _act(request, access)
        return redirect("team", access.study.slug)
    return page_showing(request, lambda **link: _team_page(request, access, **link))


def _team_page(request: HttpRequest, access: Access, **link: Any) -> HttpResponse:
    return study_page(
        request,
        access,
        "studies/team.html",
        members=members(access),
        invitations=inviting.pending(access),
        roles=ROLE_MEANINGS,
        **link,
    )


def _act(request: HttpRequest, access: Access) -> HttpResponse:
    role, me = request.POST.get("role", ""), user_of(request)
    warned = overlap_warning(access.study)
    match request.POST.get("action"):
        case "invite":
            return _show_invitation(request, access, role=role)
        case "claim":
            account = get_object_or_404(members(access), user_id=posted_id(request)).user
            if me.is_superuser and not inviting.is_claimable(access.study, account):
                link = full_link(request, password_path(me, account))
                return redirect_to_show(request, link=link, link_for=str(account), link_lasts="a day")
            return _show_invitation(request, access, account=account)
        case "revoke":
            inviting.revoke(access, posted_id(request))
            messages.success(request, "That link no longer works.")
        case "role":
            member = change_role(access, posted_id(request), role)
            messages.success(request, f"{member.user}’s role is now {role}.")
            if member.user == me:
                return redirect("study", access.study.slug)
        case "remove":
            member = remove_member(access, posted_id(request))
            messages.success(request, f"{member.user} has left {access.study}. Their finished work is kept.")
            if member.user.is_superuser and member.user == me:
                messages.info(request, "As an administrator you can still enter it, with a lead's rights.")
            if member.user == me:
                return redirect("home")
    if (warning := overlap_warning(access.study)) and not warned:
        messages.warning(request, warning)
    return redirect("team", access.study.slug)


def _show_invitation(request: HttpRequest, access: Access, **terms: Any) -> HttpResponse:
    invitation, secret = inviting.invite(access, **terms)
    link = full_link(request, reverse("join", args=[secret]))
    person = invitation.account or f"one new {invitation.role}"
    return redirect_to_show(request, link=link, link_for=str(person), link_lasts=f"{inviting.LIFETIME.days} days")


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = inviting.find_invitation(secret)
    if not invitation:
        return dead_link(request)
    if "provider" in request.POST:
        return to_provider(request, invitation=invitation.digest)
    as_myself = request.user.is_authenticated and not invitation.account
    if as_myself and request.method == "POST":
        with refusals_shown(request):
            inviting.join(invitation, user_of(request))
            return redirect("study", invitation.study.slug)
    form = NewAccountForm(None if as_myself else request.POST or None, invitation.account)
    if form.is_valid():
        with refusals_on(form, "username"):
            user = inviting.sign_up(invitation, form.cleaned_data["username"], form.cleaned_data["password1"])
            sign_in(request, user)
            return redirect("study", invitation.study.slug)
    # Signing in is offered on this page, since a link to the sign-in page would carry the secret in its address.
    sign_in_form = SignInForm(request, auto_id="existing_%s")
    sign_in_form.fields["username"].widget.attrs["autofocus"] = False
    context = {
        "invitation": invitation,
        "meaning": ROLE_MEANINGS[Role(invitation.role)],
        "as_myself": as_myself,
        "is_member": as_myself and invitation.study.memberships.filter(user=user_of(request)).exists(),
        "form": form,
        "sign_in_form": sign_in_form,
    }
    return render(request, "studies/join.html", context)


@study_view(Right.MANAGE)
def delete_study_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = ConfirmForm(request, access.study.name)
    if form.is_valid():
        with refusals_on(form, "confirm"):
            job = deleting.delete_study(access, form.cleaned_data["confirm"])
            return redirect("job", job.pk) if job else redirect("home")
    return study_page(request, access, "studies/delete.html", form=form, losses=deleting.goes_with_study(access))
