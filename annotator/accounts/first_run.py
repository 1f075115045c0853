"""The link that makes the first administrator. It works until some administrator can sign in."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core import signing
from django.db import transaction
from django.urls import reverse

from annotator.accounts.credentials import require_passwords
from annotator.accounts.identities import Identity, ensure_account
from annotator.accounts.models import User
from annotator.accounts.users import ensure_user
from annotator.audit.recording import audit
from annotator.common.locks import exclusive
from assertion import InputError

LIFETIME = timedelta(days=7)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first run", sep=".")


def is_first_run() -> bool:
    return not any(user.is_claimed for user in User.objects.filter(is_superuser=True))


def first_run_path() -> str:
    return reverse("first-run", args=[_signer().sign("1")])


def is_valid(secret: str) -> bool:
    try:
        _signer().unsign(secret, max_age=LIFETIME)
    except signing.BadSignature:
        return False
    return is_first_run()


def create_first_administrator(name: str, password: str) -> User:
    """The name may be that of an account which a command made, so that its work stays with its owner."""
    require_passwords()
    hashed = make_password(password)
    with _only_once():
        user = ensure_user(name)
        if user.is_claimed:
            raise InputError("That name is taken. Choose another.")
        user.password = hashed
        return _make_administrator(user)


def create_first_administrator_from(identity: Identity) -> User:
    with _only_once():
        return _make_administrator(ensure_account(identity))


@contextmanager
def _only_once() -> Iterator[None]:
    with exclusive("first-run"), transaction.atomic():
        if not is_first_run():
            raise InputError("Someone has just made the first account. Ask them for an invitation.")
        yield


def _make_administrator(user: User) -> User:
    user.is_superuser = True
    user.save()
    user.memberships.update(role="lead")
    audit(user, "made first account")
    return user
