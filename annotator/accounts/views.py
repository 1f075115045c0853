"""Signing in, one's own account, and the administrator's list of accounts."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from annotator.accounts import credentials, first_run
from annotator.accounts.forms import ChangePasswordForm, NewAccountForm, NewPasswordForm, SignInForm
from annotator.accounts.models import User
from annotator.audit.recording import audit
from annotator.common.pages import full_link, posted_id, refusals_shown
from annotator.studies.web import user_of
from assertion import InputError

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


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    audit(user, "signed in", f"from {request.META.get('REMOTE_ADDR')}")


def dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)


class SignIn(views.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        minutes = settings.SESSION_COOKIE_AGE // 60
        return super().get_context_data(first_run=first_run.is_first_run(), idle_minutes=minutes, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sign_in(self.request, form.get_user())
        return redirect(self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        # Only a real account's name is logged: what else was typed may be a password.
        user = User.objects.filter(username=form.cleaned_data.get("username", "")).first()
        if user:
            audit(user, "failed to sign in", f"from {self.request.META.get('REMOTE_ADDR')}")
        return super().form_invalid(form)


class SignOut(views.LogoutView):
    def post(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        audit(user_of(request), "signed out")
        return super().post(request, *args, **kwargs)


@login_not_required
@require_http_methods(["GET", "POST"])
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    if not first_run.is_valid(secret):
        return dead_link(request)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        try:
            user = first_run.create_first_administrator(form.cleaned_data["username"], form.cleaned_data["password1"])
        except InputError as error:
            form.add_error("username", str(error))
        else:
            sign_in(request, user)
            return redirect("home")
    return render(request, "accounts/first_run.html", {"form": form})
