from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from annotator.accounts.models import User
from assertion import InputError


def clean_username(name: str) -> str:
    """The account name for a person as a file or command names them: "Dr Lee" becomes "Dr-Lee"."""
    try:
        return str(User._meta.get_field("username").clean(User.normalize_username("-".join(name.split())), None))
    except ValidationError:
        raise InputError(
            f"{name!r} can't be an account's name. Use 1 to 150 letters, digits and the signs @ . + - _"
        ) from None


def find_user(name: str) -> User | None:
    """The account of that name, in any letter case. Compared here, since SQLite knows the case of ASCII alone."""
    wanted = clean_username(name).casefold()
    keys = [pk for pk, username in User.objects.values_list("pk", "username") if username.casefold() == wanted]
    return User.objects.filter(pk__in=keys).first()


def named_user(name: str) -> User:
    if user := find_user(name):
        return user
    raise InputError(f"There is no account named {name!r}.")


def create_user(name: str) -> User:
    """A new account, without a password."""
    taken = InputError("That name is taken. Choose another.")
    try:
        with transaction.atomic():
            if find_user(name):
                raise taken
            return User.objects.create_user(clean_username(name))
    except IntegrityError:
        raise taken from None


def ensure_user(name: str) -> User:
    """The account of that name, made without a password if it is new."""
    try:
        return create_user(name)
    except InputError:
        return named_user(name)
