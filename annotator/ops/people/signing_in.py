from typing import Any

from django.conf import settings
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.accounts.forms import NewAccountForm, SignInForm
from annotator.accounts.models import User
from annotator.ops.people import first_run
from annotator.studies import audit
from annotator.studies.web import user_of
from assertion import InputError


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    audit.log(user, "signed in", f"from {request.META.get('REMOTE_ADDR')}")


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
            audit.log(user, "failed to sign in", f"from {self.request.META.get('REMOTE_ADDR')}")
        return super().form_invalid(form)


class SignOut(views.LogoutView):
    def post(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        audit.log(user_of(request), "signed out")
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
