"""API tokens: made at random, shown once, stored hashed, and good for a limited time."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from rest_framework import authentication, exceptions

from annotator.accounts.models import Token, User
from annotator.common.wording import counted


def digest(secret: str) -> str:
    """A plain hash is enough, since a 256-bit random secret cannot be guessed."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str = "") -> str:
    secret = secrets.token_hex(32)
    expiry = timezone.now() + timedelta(days=settings.TOKEN_DAYS)
    Token.objects.create(user=user, name=name, digest=digest(secret), expires_at=expiry)
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            token = Token.objects.select_related("user").get(digest=digest(key), user__is_active=True)
        except Token.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked.") from None
        if token.has_expired:
            raise exceptions.AuthenticationFailed(f"This token expired on {token.expires_at:%d %B %Y}. Make a new one.")
        if token.user.must_sign_in_again:
            raise exceptions.AuthenticationFailed(
                "Sign in to Pertinent in a browser with your organisation's account. This token will then work again, "
                f"for {counted(settings.OIDC_HOURS, 'hour')}."
            )
        return token.user, None
