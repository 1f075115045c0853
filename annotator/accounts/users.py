from django.core.exceptions import ValidationError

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
    return User.objects.filter(username__iexact=clean_username(name)).first()


def ensure_user(name: str) -> User:
    """The account of that name, made without a password if it is new."""
    return find_user(name) or User.objects.create_user(clean_username(name))
