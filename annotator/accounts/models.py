from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac


class User(AbstractUser):
    """`is_superuser` marks an administrator. An account that an import made has no password until it is claimed."""

    identity = models.CharField(max_length=600, null=True, unique=True)  # noqa: DJ001  the provider's id for them
    locked_at = models.DateTimeField(null=True)  # sessions and password links from before this no longer work

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_name_in_any_case")]

    @property
    def uses_provider(self) -> bool:
        return self.identity is not None

    @property
    def must_sign_in_again(self) -> bool:
        """Whether its sessions and tokens are on hold until its owner signs in at the provider.

        A provider doesn't tell us when it closes an account, so only a recent sign-in shows that it is still open. An
        account that uses the provider has no password, so `last_login` is always a sign-in there.
        """
        oldest = timezone.now() - timedelta(hours=settings.OIDC_HOURS)
        return self.uses_provider and (self.last_login is None or self.last_login < oldest)

    @property
    def is_claimed(self) -> bool:
        """Whether someone has a way to sign in to it."""
        return self.has_usable_password() or self.uses_provider

    def get_session_auth_hash(self) -> str:
        return salted_hmac(str(self.locked_at), super().get_session_auth_hash(), algorithm="sha256").hexdigest()


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name or f"Token {self.pk}"

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()
