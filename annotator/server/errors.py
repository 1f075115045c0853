"""What went wrong and what to do about it: a page for a person, JSON for the API."""

import sys

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render

from annotator.common.middleware import Handler
from annotator.common.storage import DISK_FULL, UPLOAD_COPIES, free_space, storage_fault


def _answer(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    # Showing who is signed in needs the database, which may be the very thing that failed.
    known = request if status in (403, 404) else None
    return render(known, "server/error.html", {"title": title, "detail": detail}, status=status)


def _storage_answer(request: HttpRequest, fault: str) -> HttpResponse:
    if fault == DISK_FULL:
        return _answer(request, 507, "The disk is full", fault)
    return _answer(request, 503, "The database can’t be used", fault)


def _too_large(request: HttpRequest) -> HttpResponse:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
    return _answer(request, 413, "That is too large", f"A request may hold {limit} MiB. Upload more as a file.")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if fault := storage_fault(exception):
        return _storage_answer(request, fault)
    if isinstance(exception, RequestDataTooBig):
        return _too_large(request)
    if isinstance(exception, TooManyFilesSent):
        detail = f"One upload may hold {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Put more in a zip file."
        return _answer(request, 413, "Too many files", detail)
    if isinstance(exception, DisallowedHost):
        detail = "This server doesn't answer to that name. Its administrator sets the name in PERTINENT_PUBLIC_URL."
        return _answer(request, 400, "Wrong address", detail)
    return _answer(
        request, 400, "That didn’t arrive whole", "The request made no sense. Reload the page and try again."
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, 403, "This isn’t open to you", str(exception) or "Your role doesn't allow this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "Nothing was changed. Go back, reload the page and try again. Pertinent needs cookies to be allowed."
    return _answer(request, 403, "That form is out of date", detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is nothing at this address. It may have been deleted, or belong to a study that you aren't in."
    return _answer(request, 404, "Not found", detail)


def server_error(request: HttpRequest) -> HttpResponse:
    if fault := storage_fault(sys.exception()):
        return _storage_answer(request, fault)
    detail = "The fault is ours, and your saved work is safe. If it happens again, tell your administrator the time."
    return _answer(request, 500, "Something went wrong", detail)


def refuse_oversize(get_response: Handler) -> Handler:
    """Middleware that refuses an oversized request before its body is parsed."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        length = request.META.get("CONTENT_LENGTH", "")
        size = int(length) if length.isdecimal() else 0
        is_upload = request.content_type == "multipart/form-data"
        if not is_upload and size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return _too_large(request)
        if is_upload and size * (UPLOAD_COPIES - 1) > free_space():  # waitress has stored its copy already
            detail = "The server's disk is too full for this upload, so nothing was stored. Free some space."
            return _answer(request, 507, "The disk is full", detail)
        return get_response(request)

    return middleware
