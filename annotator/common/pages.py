"""Helpers for views."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest
from rest_framework.request import Request

from assertion import InputError


def full_link(request: HttpRequest | Request, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def attempt(request: HttpRequest, form: forms.Form, act: Callable[[], object]) -> bool:
    """Act on a valid form. A refusal is shown on the form, so that nothing typed is lost."""
    if form.is_valid():
        with refusals_on(form):
            if isinstance(result := act(), dict):
                messages.success(request, result["message"])
            return True
    return False


@contextmanager
def refusals_on(form: forms.Form, field: str | None = None) -> Iterator[None]:
    """Show an InputError from inside the block as an error of the form, or of one of its fields."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """Show an InputError from inside the block as a message on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def posted_id(request: HttpRequest) -> int:
    given = request.POST.get("id", "")
    if not given.isdecimal() or len(given) > 18:
        raise Http404
    return int(given)
