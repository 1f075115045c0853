"""How a page or API route in a study gets its `Access`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, cast

from django.db.models import BigIntegerField
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_http_methods
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from annotator.accounts.models import User
from annotator.common.errors import Conflict
from annotator.studies.access import Access, Right, access_to

View = Callable[..., HttpResponseBase]


def user_of(request: HttpRequest | Request) -> User:
    """The signed-in person. Middleware has already turned everyone else away."""
    return cast(User, request.user)


def _enter(request: HttpRequest | Request, right: Right, study: str, **parts: Any) -> Access:
    if any(isinstance(part, int) and part > BigIntegerField.MAX_BIGINT for part in parts.values()):
        raise Http404("Nothing has so large a number.")  # and a database would refuse to look for it
    return access_to(user_of(request), study, right)


def study_view(right: Right, methods: tuple[str, ...] = ("GET", "POST")) -> Callable[[View], View]:
    """Turn `view(request, access, ...)` into a view for a URL with a `study` part."""

    def decorate(view: View) -> View:
        @wraps(view)
        @require_http_methods(list(methods))
        def guarded(request: HttpRequest, study: str, **parts: Any) -> HttpResponseBase:
            access = _enter(request, right, study, **parts)
            try:
                return view(request, access, **parts)
            except Conflict as error:
                return study_page(request, access, "server/error.html", 409, title="Not just now", detail=str(error))

        return guarded

    return decorate


def study_page(request: HttpRequest, access: Access, template: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, template, {"access": access, "study": access.study, **context}, status=status)


class StudyAPIView(GenericAPIView[Any]):
    """An API route with a `study` part. Reading needs `right`; writing needs `write_right` too."""

    right: ClassVar[Right] = Right.MANAGE
    write_right: ClassVar[Right] = Right.MANAGE
    access: Access

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.access = _enter(request, self.right, **kwargs)
        if request.method not in SAFE_METHODS:
            self.access.require(self.write_right)
