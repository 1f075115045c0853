"""Showing a new link or token on the page after a redirect, so that reloading that page makes no second one.

The secret travels in a short-lived cookie, since the session would put the secret in the database.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

SECONDS = 60


def _cookie() -> str:
    return f"{settings.SESSION_COOKIE_NAME}_once"


def redirect_to_show(request: HttpRequest, **shown: str) -> HttpResponse:
    response = redirect(request.path)
    value = signing.dumps(shown, salt=f"once {request.user.pk} {request.path}")
    response.set_cookie(_cookie(), value, SECONDS, secure=request.is_secure(), httponly=True, samesite="Strict")
    return response


def page_showing(request: HttpRequest, page: Callable[..., HttpResponse]) -> HttpResponse:
    """Call `page` with the values that `redirect_to_show` put in the cookie, if any."""
    try:
        given = request.COOKIES.get(_cookie(), "")
        shown: dict[str, Any] = signing.loads(given, salt=f"once {request.user.pk} {request.path}", max_age=SECONDS)
    except signing.BadSignature:
        return page()
    response = page(**shown)
    response.delete_cookie(_cookie(), samesite="Strict")
    return response
