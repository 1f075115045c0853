"""The link that makes the first administrator. It works until there is one who can sign in."""

from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.core import signing
from django.db import transaction
from django.urls import reverse

from annotator.accounts.models import User
from annotator.accounts.users import ensure_user
from annotator.audit.recording import audit
from annotator.common.locks import exclusive
from assertion import InputError

LIFETIME = timedelta(days=7)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="first run", sep=".")


def is_first_run() -> bool:
    return not User.objects.filter(is_superuser=True).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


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
    hashed = make_password(password)
    with exclusive("first-run"), transaction.atomic():
        if not is_first_run():
            raise InputError("Someone has just made the first account. Ask them for an invitation.")
        user = ensure_user(name)
        if user.has_usable_password():
            raise InputError("That name is taken. Choose another.")
        user.password, user.is_superuser = hashed, True
        user.save()
        user.memberships.update(role="lead")
        audit(user, "made first account")
    return user
