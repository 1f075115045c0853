"""Raters named by a command or a file, who may have no account yet."""

from annotator.accounts.models import User
from annotator.accounts.users import ensure_user, find_user
from annotator.audit.recording import audit
from annotator.studies.access import RIGHTS, Access, Right
from annotator.studies.models import Membership, Role
from assertion import InputError


def check_rater(access: Access, name: str) -> User | None:
    """The account that `ensure_rater` would use, or None if it would make one. Changes nothing."""
    user = find_user(name)
    if user is None:
        return None
    role = access.study.memberships.filter(user=user).values_list("role", flat=True).first()
    if role and Right.RATE not in RIGHTS[role]:
        raise InputError(f"{user} is a {role} in this study. Change their role before they rate.")
    # A name in a file must not open these notes to a stranger who happens to have that name.
    known = role or user == access.user or access.study.tasks.filter(rater=user).exists()
    if access.user and not known and not _is_unused(user):
        raise InputError(f"An account named {user} exists outside this study. Invite them, or use another name.")
    return user


def _is_unused(user: User) -> bool:
    """Whether the account was made by a file or command and never claimed, as after a study is deleted."""
    can_enter = user.is_claimed or user.last_login or user.is_superuser or user.tokens.exists()
    return not (can_enter or user.memberships.exists() or user.tasks.exists())


def ensure_rater(access: Access, name: str, *, readmit: bool = True) -> User:
    """The member of that name, added as a rater, and with an account made, if need be.

    Without `readmit`, someone who has worked here and was removed stays out.
    """
    user = check_rater(access, name) or ensure_user(name)
    if not readmit and access.study.tasks.filter(rater=user).exists():
        return user
    role = Role.LEAD if user.is_superuser else Role.RATER  # joining must not take away what an administrator had
    if Membership.objects.get_or_create(study=access.study, user=user, defaults={"role": role})[1]:
        audit(access, "added member", f"{user} as {role}")
    return user
