"""One-time links that bring a person into a study, or hand them an account that an import made."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.accounts.credentials import require_passwords
from annotator.accounts.identities import Identity, connect, ensure_account
from annotator.accounts.models import User
from annotator.accounts.tokens import digest
from annotator.accounts.users import create_user
from annotator.audit.recording import audit
from annotator.studies.access import Access, Right
from annotator.studies.models import Invitation, Membership, Role, Study
from assertion import InputError

LIFETIME = timedelta(days=7)
MOST_PENDING = 200
USED = "This link has just been used or revoked. Ask for a new one."


def pending(access: Access) -> QuerySet[Invitation]:
    access.require(Right.MANAGE)
    return access.study.invitations.filter(expires_at__gt=timezone.now()).select_related("account").order_by("pk")


def is_claimable(study: Study, account: User) -> bool:
    """Whether a lead of this study may give the account away: nobody can sign in to it, and it is in no other study."""
    if account.is_claimed or account.is_superuser or not account.is_active:
        return False
    if list(account.memberships.values_list("study", flat=True)) != [study.pk]:
        return False
    # Tasks in another study could later make the account a member there again.
    return not account.tasks.exclude(study=study).exists()


@transaction.atomic
def invite(access: Access, role: str = Role.RATER, account: User | None = None) -> tuple[Invitation, str]:
    """The invitation and its secret. With `account`, it claims that member's account, in the role that it has."""
    if pending(access).count() >= MOST_PENDING:
        raise InputError(f"{MOST_PENDING} invitations are waiting, which is the limit. Revoke some first.")
    if account:
        if not is_claimable(access.study, account):
            raise InputError(
                "An invitation can claim only an account that nobody has yet and that belongs to this study alone. "
                "For any other, ask an administrator for a password link."
            )
        role = account.memberships.get().role
        access.study.invitations.filter(account=account).delete()
    if role not in Role.values:
        raise InputError(f"A role is one of: {', '.join(Role.values)}.")
    secret = secrets.token_urlsafe(32)
    invitation = access.study.invitations.create(
        role=role, account=account, digest=digest(secret), expires_at=timezone.now() + LIFETIME
    )
    audit(access, "invited", f"invitation {invitation.pk}: {account or 'someone'} as {role}")
    return invitation, secret


@transaction.atomic
def revoke(access: Access, invitation_id: int) -> None:
    get_object_or_404(pending(access), pk=invitation_id).delete()
    audit(access, "revoked invitation", f"invitation {invitation_id}")


def find_invitation(secret: str) -> Invitation | None:
    return _usable(digest(secret))


def _usable(hashed: str) -> Invitation | None:
    """The invitation, if it can be used now. The account that it claims may have joined other studies since."""
    live = Invitation.objects.filter(digest=hashed, expires_at__gt=timezone.now())
    invitation = live.select_related("study", "account").first()
    if invitation and invitation.account and not is_claimable(invitation.study, invitation.account):
        return None
    return invitation


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    """Accept with an existing account. A member keeps their role, and the link stays good for someone else."""
    if invitation.account:
        raise InputError(f"This link is for the account {invitation.account}. Open it in a browser.")
    if not invitation.study.memberships.filter(user=user).exists():
        _use_up(invitation, user)
        role = Role.LEAD if user.is_superuser else invitation.role  # an administrator keeps a lead's rights
        Membership.objects.get_or_create(study=invitation.study, user=user, defaults={"role": role})


def sign_up(invitation: Invitation, name: str, password: str) -> User:
    """Accept with a new account of that name, or by giving a password to the account that the invitation claims."""
    require_passwords()
    hashed = make_password(password)  # slow on purpose, so not under the write lock
    with transaction.atomic():
        if invitation.account_id:
            user = _claim(invitation, invitation.account_id)
        else:
            user = create_user(name)
            join(invitation, user)
        user.password = hashed
        user.save(update_fields=["password"])
    return user


@transaction.atomic
def accept_as(identity: Identity, hashed: str) -> tuple[User, Study]:
    """Accept, by the hash of its secret, as the person whom the provider has signed in."""
    invitation = _usable(hashed)
    if not invitation:
        raise InputError(USED)
    if invitation.account_id:
        return connect(_claim(invitation, invitation.account_id), identity), invitation.study
    user = ensure_account(identity)
    join(invitation, user)
    return user, invitation.study


def _claim(invitation: Invitation, account_id: int) -> User:
    user = User.objects.select_for_update().get(pk=account_id)
    if not is_claimable(invitation.study, user):
        raise InputError("This account can no longer be claimed. Ask an administrator for a password link.")
    _use_up(invitation, user)
    return user


def _use_up(invitation: Invitation, user: User) -> None:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError(USED)
    action = "claimed account" if invitation.account else "joined study"
    audit(Access(invitation.study, user), action, f"invitation {invitation.pk}, as {invitation.role}")
