"""What a restore must not undo: access that was taken away since the backup, and the record of who saw what.

`Safeguards` are read from the database before it is replaced, and applied to the restored one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.sessions.models import Session
from django.db import DatabaseError, transaction

from annotator.accounts.models import Token, User
from annotator.assignment.assigning import release_rater
from annotator.audit.models import Event
from annotator.common.bulk import insert_rows
from annotator.common.wording import counted
from annotator.corpus.models import Exposure, Item
from annotator.studies.access import RIGHTS, Access, Right, open_studies
from annotator.studies.models import Invitation, Membership, Study

CREDENTIALS = ["password", "identity", "locked_at", "last_login", "is_active"]
EVENT_FIELDS = ["study_id", "at", "actor", "action", "detail"]
NOTHING_TO_COMPARE = (
    "There was no readable database of the same server to compare it with, so accounts, passwords, tokens and teams "
    "are as they were at the backup. Turn off, revoke or remove again any that you have ended since."
)


@dataclass
class Safeguards:
    accounts: dict[str, User]  # by username
    digests: set[str]  # of the tokens and invitations
    studies: dict[int, datetime]  # when each was created, since a restore frees ids for other studies
    roles: dict[tuple[int, str], str]  # by study and username
    exposures: list[tuple[int, str, str, str]]  # the item, its document's name, the username and the kind
    events: list[Any]  # rows of EVENT_FIELDS, in order


def read_safeguards() -> Safeguards | None:
    """None if the database is missing, damaged or not yet migrated to this release."""
    try:
        return Safeguards(
            accounts=User.objects.in_bulk(field_name="username"),
            digests={each.digest for each in Token.objects.all()} | {each.digest for each in Invitation.objects.all()},
            studies=dict(Study.objects.values_list("pk", "created_at")),
            roles={(m.study_id, m.user.username): m.role for m in Membership.objects.select_related("user")},
            exposures=list(Exposure.objects.values_list("item", "item__document__name", "user__username", "kind")),
            events=_events(),
        )
    except DatabaseError:
        return None


@transaction.atomic
def apply_safeguards(kept: Safeguards | None) -> list[str]:
    """Returns what the person who restores should know, a line each."""
    Session.objects.all().delete()
    restored = _events()
    # Two databases of one server share the first line of their audit logs.
    if not kept or not restored or kept.events[:1] != restored[:1]:
        return [NOTHING_TO_COMPARE]
    known = set(restored)
    later = [event for event in kept.events if event not in known]
    # A study that has been deleted since is not in `kept`, and keeps its later lines too.
    studies = {pk for pk, at in Study.objects.values_list("pk", "created_at") if kept.studies.get(pk, at) == at}
    insert_rows(Event, EVENT_FIELDS, [(study if study in studies else None, *rest) for study, *rest in later])
    _keep_exposures(kept)
    for model in Token, Invitation:
        for each in model.objects.all():
            if each.digest not in kept.digests:
                each.delete()
    return [
        "Passwords stay as they were just now, and revoked tokens stay revoked. "
        f"The audit log keeps {counted(len(later), 'later line')}.",
        *_keep_accounts(kept),
        *_keep_roles(kept, later),
        *_deletions_undone(later),
    ]


def _events() -> list[Any]:
    return list(Event.objects.order_by("pk").values_list(*EVENT_FIELDS, named=True))


def _keep_exposures(kept: Safeguards) -> None:
    """A task may be open again after the restore, but its rater has still seen the answers."""
    items, users = set(Item.objects.values_list("pk", "document__name")), User.objects.in_bulk(field_name="username")
    rows = [
        (item, users[name].pk, kind)
        for item, document, name, kind in kept.exposures
        if (item, document) in items and name in users
    ]
    insert_rows(Exposure, ["item_id", "user_id", "kind"], rows, conflict="ignore")


def _keep_accounts(kept: Safeguards) -> Iterator[str]:
    # Cleared first, since a person at the provider may have moved to another account, and can have only one.
    User.objects.filter(identity__in=[each.identity for each in kept.accounts.values()]).update(identity=None)
    for user in User.objects.filter(username__in=kept.accounts).order_by("username"):
        now = kept.accounts[user.username]
        if now.date_joined != user.date_joined:
            continue  # another person, who took the name after an earlier restore
        if user.is_active and not now.is_active:
            yield f"The account {user} stays turned off."
        if user.is_superuser and not now.is_superuser:
            yield f"{user} does not become an administrator again."
            user.is_superuser = False
        for name in CREDENTIALS:
            setattr(user, name, getattr(now, name))
        user.save()


def _keep_roles(kept: Safeguards, later: list[Any]) -> Iterator[str]:
    """Only where the log shows a change: deleting a study also ends its memberships, and those come back with it."""
    changes = [event for event in later if event.action in ("removed member", "changed role")]
    changed = {(event.study_id, event.detail.split()[0].rstrip(",")) for event in changes}  # it starts with the name
    for member in Membership.objects.select_related("study", "user").order_by("pk"):
        key = member.study_id, member.user.username
        role = kept.roles.get(key)
        if key not in changed or role == member.role:
            continue
        if not role or Right.RATE not in RIGHTS[role]:
            release_rater(Access(member.study), member.user)
        if role:
            Membership.objects.filter(pk=member.pk).update(role=role)
            yield f"{member.user} keeps the role of {role} in {member.study}."
        else:
            member.delete()
            yield f"{member.user} stays removed from {member.study}."


def _deletions_undone(later: list[Any]) -> Iterator[str]:
    """They are named and not deleted again, since undoing a deletion is a common reason to restore."""
    for study in open_studies().order_by("pk"):
        own = [event for event in later if event.study_id == study.pk]
        names = {event.detail for event in own if event.action == "deleted document"}
        if any(event.action == "deleted study" for event in own):
            yield f"The study {study} was deleted after the backup, and is back. Delete it again if it must go."
        if back := sorted(names.intersection(study.documents.values_list("name", flat=True))):
            yield f"These notes of {study} were deleted after the backup, and are back: {', '.join(back)}."
