"""Changing passwords, tokens and accounts. `by` is who does it, or None on the command line."""

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from annotator.accounts.identities import Identity, connect
from annotator.accounts.lockouts import forget_failures
from annotator.accounts.models import User
from annotator.accounts.tokens import create_token
from annotator.audit.recording import audit
from assertion import InputError

MOST_TOKENS = 100


def require_administrator(by: User | None) -> None:
    if by and not by.is_superuser:
        raise PermissionDenied("Only an administrator of this server may do this.")


def require_passwords() -> None:
    if not settings.PASSWORDS:
        raise PermissionDenied("Passwords are switched off on this server. Use your organisation's account.")


def all_accounts(by: User) -> QuerySet[User]:
    require_administrator(by)
    return User.objects.order_by(Lower("username"))


@transaction.atomic
def issue_token(by: User | None, owner: User, name: str) -> str:
    if len(name) > 100 or not name.isprintable():
        raise InputError("A token's name may have up to 100 printable characters.")
    if not owner.is_active:
        raise InputError(f"The account {owner} is turned off.")
    if by and owner.tokens.count() >= MOST_TOKENS:
        raise InputError(f"You have {MOST_TOKENS} tokens, which is the limit. Revoke one first.")
    audit(by, "made token", f"for {owner}")
    return create_token(owner, name)


@transaction.atomic
def revoke_token(owner: User, token_id: int) -> None:
    get_object_or_404(owner.tokens, pk=token_id).delete()
    audit(owner, "revoked token", f"token {token_id}")


def link_tokens(account: User) -> PasswordResetTokenGenerator:
    """Makes and checks the secret part of this account's password links."""
    generator = PasswordResetTokenGenerator()
    if account.locked_at:
        generator.key_salt += str(account.locked_at)
    return generator


def password_path(by: User | None, account: User) -> str:
    """A link for choosing a password or connecting the provider. It expires at the next sign-in, or after a day."""
    require_administrator(by)
    if not account.is_active:
        raise InputError(f"The account {account} is turned off. Turn it on first.")
    audit(by, "made password link", f"for {account}")
    key = urlsafe_base64_encode(str(account.pk).encode())
    return reverse("reset-password", args=[key, link_tokens(account).make_token(account)])


def set_password(account: User, password: str, *, reset: bool = False) -> None:
    """This ends the account's sessions. A reset also ends its tokens, links and provider sign-in, in case of theft."""
    require_passwords()
    account.set_password(password)
    with transaction.atomic():
        if reset:
            account.identity = None
            _lock_out(account)
        account.save(update_fields=["password", "identity"])
        forget_failures(account.username)
        audit(account, "reset password" if reset else "changed password")


@transaction.atomic
def reset_to_provider(account: User, identity: Identity) -> None:
    """Like a password reset, except that the provider becomes the only way to sign in."""
    connect(account, identity)
    _lock_out(account)


def _lock_out(account: User) -> None:
    """End the sessions, tokens and links that the account has now."""
    account.locked_at = timezone.now()
    account.save(update_fields=["locked_at"])
    account.tokens.all().delete()


@transaction.atomic
def change_account(
    by: User | None, account: User, *, active: bool | None = None, administrator: bool | None = None
) -> None:
    """Turn an account on or off, or give or take the administrator's role. Its work and memberships stay."""
    require_administrator(by)
    if by:
        # Locked, so that two administrators can't remove each other at once and leave none.
        if by not in User.objects.select_for_update(no_key=True).filter(is_superuser=True, is_active=True):
            raise PermissionDenied("You are no longer an administrator.")
        if by == account and False in (active, administrator):
            raise InputError("You can't do that to your own account. Ask another administrator.")
    if active is not None and active != account.is_active:
        account.is_active = active
        account.save(update_fields=["is_active"])
        # Also when turning it on: a database from release 0.1 may hold tokens of an account that is off.
        _lock_out(account)
        audit(by, "turned account on" if active else "turned account off", str(account))
    if administrator is not None and administrator != account.is_superuser:
        account.is_superuser = administrator
        account.save(update_fields=["is_superuser"])
        audit(by, "made administrator" if administrator else "unmade administrator", str(account))
    if account.is_active:
        forget_failures(account.username)
