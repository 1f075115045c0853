"""Ending browser sessions: when idle, and when the sign-in at the provider is too old.

A session expires SESSION_COOKIE_AGE after it was last stored, and activity stores it again.
"""

import time
from contextlib import suppress
from urllib.parse import urlsplit

from django.contrib.auth import SESSION_KEY, logout
from django.contrib.sessions.backends.base import SessionBase, UpdateError
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotator.common.middleware import Handler

RENEW_SECONDS = 60  # so that a run of saves costs one write a minute


def time_out(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.user.is_authenticated and request.user.must_sign_in_again:
            logout(request)
        if SESSION_KEY in request.session and _is_activity(request):
            _renew(request.session)
        response = get_response(request)
        # htmx would follow the redirect, and put the sign-in page inside a page that still shows notes.
        if "HX-Request" in request.headers and urlsplit(response.get("Location", "")).path == reverse("login"):
            return HttpResponseClientRefresh()
        return response

    return middleware


def _renew(session: SessionBase) -> None:
    now = int(time.time())
    if now - session.get("active_at", 0) >= RENEW_SECONDS:
        session["active_at"] = now
        # Saved before the view runs. Saved afterwards, it could fail on a full disk and turn a good response into an
        # error.
        with suppress(UpdateError):
            session.save()
        session.modified = False


def _is_activity(request: HttpRequest) -> bool:
    """Whether a person made the request. A script's GET may be only polling, which must not keep the session alive."""
    if request.method not in ("GET", "HEAD"):
        return True
    scripted = "HX-Request" in request.headers or request.path.startswith("/api/")
    return not scripted and request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
