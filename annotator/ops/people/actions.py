"""Pages that hold several small forms, each with a button named "action"."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import Http404, HttpRequest

from assertion import InputError


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def posted_id(request: HttpRequest) -> int:
    given = request.POST.get("id", "")
    if not given.isdecimal() or len(given) > 18:
        raise Http404
    return int(given)
