"""API tokens: made at random, shown once, stored hashed."""

import hashlib
import secrets

from rest_framework import authentication, exceptions

from annotator.accounts.models import Token, User


def digest(secret: str) -> str:
    """A plain hash is enough, since a 256-bit random secret cannot be guessed."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str = "") -> str:
    secret = secrets.token_hex(32)
    Token.objects.create(user=user, name=name, digest=digest(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=digest(key), is_active=True), None
        except User.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked.") from None
