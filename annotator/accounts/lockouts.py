"""What django-axes may keep of a failed sign-in."""

from typing import Any

from axes.utils import reset
from django.http import HttpRequest
from django.utils.crypto import salted_hmac


def _disguised(name: str) -> str:
    """A short hash, since what was typed as a name may be a password. It is too short to confirm a guess."""
    return salted_hmac("failed sign-in", name, algorithm="sha256").hexdigest()[:6]


def name_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    return _disguised((credentials or request.POST).get("username") or "")


def forget_failures(name: str) -> None:
    reset(username=_disguised(name))
