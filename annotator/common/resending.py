"""Acting only once on a form that arrives twice, as after a reload or through a proxy that retries.

Django masks the CSRF token differently on every page that it renders. So two POSTs with the same token and the same
fields are one form sent twice, while the same fields from a freshly loaded page are a new request. Only a browser's
latest form is remembered, since someone who undoes a change and then goes Back to make it again means it.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.base import BaseStorage
from django.core.cache import caches
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from annotator.common.locks import file_lock

ALREADY_SENT = "That form had already been sent, so nothing was done a second time."
SECRET_NOT_KEPT = " If you didn't get the link or token that it made, revoke that one and make another."


class OnceOnlyMiddleware(MiddlewareMixin):
    """Send a repeated form where the first one led. This calls the view, so it must be the last middleware."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponseBase], args: Any, kwargs: Any
    ) -> HttpResponseBase | None:
        if not _is_form_from_page(request):
            return None
        form, sent = _fingerprint(request), caches["sent-forms"]
        browser = salted_hmac("browser", request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")).hexdigest()
        # The repeat may arrive while the first is still running. Forms share 256 locks, since each lock is a file.
        with file_lock(f"form-{form[:2]}"):
            if (earlier := sent.get(browser)) and earlier["form"] == form:
                messages.info(request, earlier["message"])
                return HttpResponseRedirect(earlier["url"])
            response = view(request, *args, **kwargs)
            if isinstance(response, HttpResponseRedirect) and not _was_refused(request):
                # A view's cookie carries a new secret (see `accounts.showing_once`), which must not be stored.
                message = ALREADY_SENT + (SECRET_NOT_KEPT if response.cookies else "")
                with suppress(OSError):  # a full disk must not turn a success into an error
                    sent.set(browser, {"form": form, "url": response.url, "message": message})
            return response


def _is_form_from_page(request: HttpRequest) -> bool:
    """Signing in is left out, since a repeat of it needs its own session cookie."""
    if request.method != "POST" or "HX-Request" in request.headers or request.path.startswith("/api/"):
        return False
    # A script may send the cookie's value as its token, and that is the same for every request.
    is_masked = request.POST.get("csrfmiddlewaretoken") not in (None, request.COOKIES.get(settings.CSRF_COOKIE_NAME))
    return is_masked and request.path != reverse("login")


def _fingerprint(request: HttpRequest) -> str:
    files = [(name, file.name, _digest(file)) for name, chosen in request.FILES.lists() for file in chosen]
    content = ascii((request.get_full_path(), list(request.POST.lists()), files))
    return salted_hmac("sent form", content, algorithm="sha256").hexdigest()


def _digest(file: UploadedFile) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()


def _was_refused(request: HttpRequest) -> bool:
    """Some views redirect after a refusal too. That form may be tried again."""
    waiting = messages.get_messages(request)
    assert isinstance(waiting, BaseStorage)
    refused = any(message.level == messages.ERROR for message in waiting)
    waiting.used = False  # or reading them here would keep them off the next page
    return refused
