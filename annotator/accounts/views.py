"""Signing in, one's own account, and the administrator's list of accounts."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from annotator.accounts import credentials, first_run, identities, provider
from annotator.accounts.forms import ChangePasswordForm, ConnectForm, NewAccountForm, NewPasswordForm, SignInForm
from annotator.accounts.models import User
from annotator.accounts.showing_once import page_showing, redirect_to_show
from annotator.audit.recording import audit
from annotator.common.pages import full_link, posted_id, refusals_on, refusals_shown
from annotator.studies import inviting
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
    me, action = user_of(request), request.POST.get("action")
    connect_form = ConnectForm(me, request.POST if "provider" in request.POST else None)
    if connect_form.is_valid():
        return to_provider(request, connect=me.pk)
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
            return redirect_to_show(request, secret=secret)
    limits = {"token_days": settings.TOKEN_DAYS, "provider_hours": settings.OIDC_HOURS}
    context = {"form": form, "connect_form": connect_form, "tokens": me.tokens.order_by("pk"), **limits}
    return page_showing(request, lambda **shown: render(request, "accounts/account.html", context | shown))


@require_http_methods(["GET", "POST"])
def accounts(request: HttpRequest) -> HttpResponse:
    me, action = user_of(request), request.POST.get("action", "")
    context: dict[str, Any] = {"accounts": credentials.all_accounts(me).prefetch_related("memberships__study")}
    if action:
        chosen = get_object_or_404(credentials.all_accounts(me), pk=posted_id(request))
        with refusals_shown(request):
            if action == "link":
                link = full_link(request, credentials.password_path(me, chosen))
                return redirect_to_show(request, link=link, link_for=str(chosen), link_lasts="a day")
            if action in CHANGES:
                credentials.change_account(me, chosen, **CHANGES[action])
                return redirect("accounts")
    return page_showing(request, lambda **shown: render(request, "accounts/accounts.html", context | shown))


class ResetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/reset_password.html"
    form_class = NewPasswordForm

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        if not user or not user.is_active:
            return None
        self.token_generator = credentials.link_tokens(user)
        return user

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "provider" in request.POST:
            return to_provider(request, reset=self.user.pk, token=self.token_generator.make_token(self.user))
        return super().post(request, *args, **kwargs)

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

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "provider" in request.POST:
            return to_provider(request, next=self.get_success_url())
        return super().post(request, *args, **kwargs)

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
    if "provider" in request.POST:
        return to_provider(request, first_run=True)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form, "username"):
            user = first_run.create_first_administrator(form.cleaned_data["username"], form.cleaned_data["password1"])
            sign_in(request, user)
            return redirect("home")
    return render(request, "accounts/first_run.html", {"form": form})


def to_provider(request: HttpRequest, **purpose: Any) -> HttpResponse:
    """Redirect by a Refresh header, since the content security policy stops a form redirecting to another site."""
    try:
        address = provider.begin(request, **purpose)
    except InputError as error:
        return render(request, "accounts/not_signed_in.html", {"reason": error}, status=502)
    response = render(request, "accounts/to_provider.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
@require_http_methods(["GET"])
def provider_return(request: HttpRequest) -> HttpResponse:
    try:
        user, destination = _carry_out(request, *provider.finish(request))
    except InputError as error:
        return render(request, "accounts/not_signed_in.html", {"reason": error}, status=400)
    sign_in(request, user)
    return redirect(destination)


def _carry_out(request: HttpRequest, identity: identities.Identity, purpose: dict[str, Any]) -> tuple[User, str]:
    """Do what the person went to the provider for. Gives their account, and where they go next."""
    match purpose:
        case {"invitation": digest}:
            user, study = inviting.accept_as(identity, digest)
            return user, reverse("study", args=[study.slug])
        case {"first_run": True}:
            return first_run.create_first_administrator_from(identity), reverse("home")
        case {"connect": key} if key == request.user.pk:
            return identities.connect(user_of(request), identity), reverse("account")
        case {"reset": key, "token": token}:
            user = get_object_or_404(User, pk=key, is_active=True)
            if not credentials.link_tokens(user).check_token(user, token):
                raise InputError("This link has just been used or has expired. Ask for a new one.")
            credentials.reset_to_provider(user, identity)
            return user, reverse("home")
        case {"next": destination} if known := identities.account_of(identity):
            return known, destination
    raise InputError(
        "Your organisation knows you, but no account here is connected to that sign-in. If you are new, ask your "
        "study's lead for an invitation. If you have an account, connect it on its page, or ask an administrator."
    )
