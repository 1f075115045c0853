"""Signing in at an OpenID Connect provider. Authlib checks the state, the nonce and the ID token.

Authlib is imported on first use, which saves 10 MiB on a server without a provider.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from requests import RequestException

from annotator.accounts.identities import Identity
from annotator.common.pages import full_link
from assertion import InputError

logger = logging.getLogger(__name__)

PURPOSE = "provider-purpose"
TIMEOUT_SECONDS = 15


def begin(request: HttpRequest, **purpose: Any) -> str:
    """The provider's address to send this browser to. `purpose` is handed back by `finish`."""
    if not settings.OIDC:
        raise PermissionDenied("This server has no sign-in provider.")
    client, back = _client(*settings.OIDC), full_link(request, reverse("provider-return"))
    # prompt="login", since on a shared computer someone else may still be signed in at the provider.
    with _faults_explained():
        asked = client.create_authorization_url(back, prompt="login")
    client.save_authorize_data(request, redirect_uri=back, **asked)
    request.session[PURPOSE] = [asked["state"], purpose]
    return str(asked["url"])


def finish(request: HttpRequest) -> tuple[Identity, dict[str, Any]]:
    """Who the provider says this is, and the `purpose` that was given to `begin`."""
    state, purpose = request.session.pop(PURPOSE, (None, None))
    if not settings.OIDC or state is None or state != request.GET.get("state", state):
        raise InputError("This sign-in was begun in another browser or tab, or too long ago. Start again.")
    if "error" in request.GET:
        raise InputError("Your organisation didn't sign you in. Try again, or ask its help desk.")
    with _faults_explained():
        claims = _client(*settings.OIDC).authorize_access_token(request)["userinfo"]
    name = str(claims.get("preferred_username") or claims.get("email") or claims.get("name") or "")
    return Identity(f"{claims['iss']} {claims['sub']}", name.partition("@")[0]), purpose


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _faults_explained() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except RequestException:
        logger.exception("The sign-in provider could not be reached")
        raise InputError("Your organisation's sign-in can't be reached from this server. Try again later.") from None
    except (AuthlibBaseError, JoseError, KeyError) as error:
        logger.exception("The sign-in provider's answer was refused")
        reason = getattr(error, "error", "no ID token")
        raise InputError(f"The sign-in could not be verified ({reason}). Tell your administrator.") from None
