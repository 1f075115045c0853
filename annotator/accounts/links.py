"""Links that are passed from one person to another."""

from django.conf import settings
from django.http import HttpRequest
from rest_framework.request import Request


def full_link(request: HttpRequest | Request, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
