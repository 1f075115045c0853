"""Matching a person at the sign-in provider to an account. Only the provider's id counts, never a name or email."""

from itertools import count
from typing import NamedTuple

from django.db import transaction

from annotator.accounts.models import User
from annotator.accounts.users import clean_username, create_user, find_user
from annotator.audit.recording import audit
from assertion import InputError


class Identity(NamedTuple):
    key: str  # the issuer and the subject
    name: str  # a suggestion for a new account's name


def account_of(identity: Identity) -> User | None:
    user = User.objects.filter(identity=identity.key).first()
    if user and not user.is_active:
        raise InputError("This account is turned off. Ask an administrator.")
    return user


@transaction.atomic
def ensure_account(identity: Identity) -> User:
    """The person's account, made under an unused name if they have none."""
    return account_of(identity) or connect(create_user(_free_name(identity.name)), identity)


@transaction.atomic
def connect(account: User, identity: Identity) -> User:
    """Make the provider the account's only way in. A password would still work after the provider closed the account.

    The caller must have proof that the account is this person's: its password, or a link made for it.
    """
    if (owner := account_of(identity)) and owner != account:
        raise InputError(f"That sign-in belongs to the account {owner} already, so it can't open {account} as well.")
    account.identity = identity.key
    account.set_unusable_password()
    account.save(update_fields=["identity", "password"])
    audit(account, "connected provider")
    return account


def _free_name(wanted: str) -> str:
    try:
        stem = clean_username(wanted[:100])
    except InputError:
        stem = "member"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not find_user(name))
