from django.conf import settings
from django.http import HttpRequest


def ways_in(request: HttpRequest) -> dict[str, bool]:
    return {"passwords_on": settings.PASSWORDS, "provider_on": bool(settings.OIDC)}
