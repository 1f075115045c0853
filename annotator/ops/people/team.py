"""The Team page, and the page behind an invitation's link."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from annotator.accounts.forms import NewAccountForm, SignInForm
from annotator.accounts.links import full_link
from annotator.ops.people.actions import posted_id, refusals_shown
from annotator.ops.people.credentials import password_path
from annotator.ops.people.members import change_role, members, remove_member
from annotator.ops.people.signing_in import dead_link, sign_in
from annotator.studies import invitations
from annotator.studies.access import Access, Right
from annotator.studies.models import Role
from annotator.studies.web import study_page, study_view, user_of
from assertion import InputError

ROLE_MEANINGS = {
    Role.RATER: "labels the items assigned to them, and sees nobody else’s labels",
    Role.ADJUDICATOR: "settles disagreements, reads the reports, and may also rate",
    Role.VIEWER: "reads the reports’ figures, and never a note",
    Role.LEAD: "runs the study: its notes, design, team and exports",
}


@study_view(Right.MANAGE)
def team(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        with refusals_shown(request):
            return _act(request, access)
        return redirect("team", access.study.slug)
    return _team_page(request, access)


def _team_page(request: HttpRequest, access: Access, **link: Any) -> HttpResponse:
    return study_page(
        request,
        access,
        "accounts/team.html",
        members=members(access),
        invitations=invitations.pending(access),
        roles=ROLE_MEANINGS,
        **link,
    )


def _act(request: HttpRequest, access: Access) -> HttpResponse:
    role, me = request.POST.get("role", ""), user_of(request)
    match request.POST.get("action"):
        case "invite":
            return _show_invitation(request, access, role=role)
        case "claim":
            account = get_object_or_404(members(access), user_id=posted_id(request)).user
            if me.is_superuser and not invitations.is_claimable(access.study, account):
                link = full_link(request, password_path(me, account))
                return _team_page(request, access, link=link, link_for=account, link_lasts="a day")
            return _show_invitation(request, access, account=account)
        case "revoke":
            invitations.revoke(access, posted_id(request))
            messages.success(request, "That link no longer works.")
        case "role":
            member = change_role(access, posted_id(request), role)
            messages.success(request, f"{member.user}’s role is now {role}.")
            if member.user == me:
                return redirect("study", access.study.slug)
        case "remove":
            member = remove_member(access, posted_id(request))
            messages.success(request, f"{member.user} has left {access.study}. Their finished work is kept.")
            if member.user == me:
                return redirect("home")
    return redirect("team", access.study.slug)


def _show_invitation(request: HttpRequest, access: Access, **terms: Any) -> HttpResponse:
    """Shown in the answer itself, so that the secret is never stored."""
    invitation, secret = invitations.invite(access, **terms)
    link = full_link(request, reverse("join", args=[secret]))
    person = invitation.account or f"one new {invitation.role}"
    return _team_page(request, access, link=link, link_for=person, link_lasts=f"{invitations.LIFETIME.days} days")


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find_invitation(secret)
    if not invitation:
        return dead_link(request)
    as_myself = request.user.is_authenticated and not invitation.account
    if as_myself and request.method == "POST":
        with refusals_shown(request):
            invitations.join(invitation, user_of(request))
            return redirect("study", invitation.study.slug)
    form = NewAccountForm(None if as_myself else request.POST or None, invitation.account)
    if form.is_valid():
        try:
            user = invitations.sign_up(invitation, form.cleaned_data["username"], form.cleaned_data["password1"])
        except InputError as error:
            form.add_error("username", str(error))
        else:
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
    return render(request, "accounts/join.html", context)
