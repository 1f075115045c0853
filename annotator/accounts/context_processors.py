from django.conf import settings
from django.http import HttpRequest


def sign_in_methods(request: HttpRequest) -> dict[str, bool]:
    return {"passwords_on": settings.PASSWORDS, "provider_on": bool(settings.OIDC)}
