"""One's own account, the administrator's list of accounts, and the page behind a password link."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash, views
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from annotator.accounts.forms import ChangePasswordForm, NewPasswordForm
from annotator.accounts.links import full_link
from annotator.ops.people import credentials
from annotator.ops.people.actions import posted_id, refusals_shown
from annotator.ops.people.signing_in import dead_link, sign_in
from annotator.studies.web import user_of

CHANGES = {
    "turn-off": {"active": False},
    "turn-on": {"active": True},
    "promote": {"administrator": True},
    "demote": {"administrator": False},
}


@require_http_methods(["GET", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    me, action, secret = user_of(request), request.POST.get("action"), None
    form = ChangePasswordForm(me, request.POST if action == "password" else None)
    if form.is_valid():
        credentials.set_password(me, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, me)
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("account")
    if action == "revoke":
        credentials.revoke_token(me, posted_id(request))
        messages.success(request, "That token no longer works.")
        return redirect("account")
    if action == "token":
        with refusals_shown(request):
            secret = credentials.issue_token(me, me, request.POST.get("name", "").strip())
    return render(
        request, "accounts/account.html", {"form": form, "tokens": me.tokens.order_by("pk"), "secret": secret}
    )


@require_http_methods(["GET", "POST"])
def accounts(request: HttpRequest) -> HttpResponse:
    me, action = user_of(request), request.POST.get("action", "")
    context: dict[str, Any] = {"accounts": credentials.all_accounts(me).prefetch_related("memberships__study")}
    if action:
        chosen = get_object_or_404(credentials.all_accounts(me), pk=posted_id(request))
        with refusals_shown(request):
            if action == "link":
                link = full_link(request, credentials.password_path(me, chosen))
                context |= {"link": link, "link_for": chosen, "link_lasts": "a day"}
            elif action in CHANGES:
                credentials.change_account(me, chosen, **CHANGES[action])
                return redirect("accounts")
    return render(request, "accounts/accounts.html", context)


class ResetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/reset_password.html"
    form_class = NewPasswordForm

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, **options) if self.validlink else dead_link(self.request)

    def form_valid(self, form: NewPasswordForm) -> HttpResponse:
        credentials.set_password(form.user, form.cleaned_data["new_password1"], reset=True)
        sign_in(self.request, form.user)
        messages.success(self.request, "Your password is set.")
        return redirect("home")
