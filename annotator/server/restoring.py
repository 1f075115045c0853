"""What a restore must not undo: access that was taken away since the backup, and the record of who saw what.

`Safeguards` are read from the database before it is replaced, and applied to the restored one. Either database may
hold an intruder's password or role, so people keep only the access that they have in both.
"""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, transaction
from django.utils import timezone
from django.utils.crypto import get_random_string

from annotator.accounts.models import Token, User
from annotator.assignment.assigning import release_rater
from annotator.audit.models import Event
from annotator.common.bulk import insert_rows
from annotator.common.wording import counted
from annotator.corpus.models import Exposure, Item
from annotator.studies.access import RIGHTS, Access, Right, open_studies
from annotator.studies.models import Invitation, Membership, Study
from assertion import InputError
from assertion.formats.common.outputs import atomic_file

NEW_WAY_IN = ("changed password", "reset password", "connected provider")  # actions of the audit log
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


def _unfinished() -> Path:
    """Holds the safeguards from just before the database is replaced until they have been applied."""
    return Path(settings.DATA_DIR, "unfinished-restore")


def refuse_half_restored() -> None:
    if _unfinished().exists():
        raise InputError(
            "A restore was interrupted. Run `pertinent restore FILE --overwrite` again. To give it up, restore the "
            f"latest copy in {settings.DATA_DIR / 'backups'}."
        )


@contextmanager
def replacing(kept: Safeguards | None) -> Iterator[None]:
    """For the block that replaces the database. If it raises an error, the database is as it was."""
    was_unfinished = _unfinished().exists()
    with atomic_file(_unfinished()) as stream:
        pickle.dump(kept, stream)
    try:
        yield
    except Exception:
        if not was_unfinished:
            mark_finished()
        raise


def mark_finished() -> None:
    _unfinished().unlink()


def read_safeguards() -> Safeguards | None:
    """None if the database is missing, damaged or not yet migrated to this release."""
    if _unfinished().exists():
        earlier: Safeguards | None = pickle.loads(_unfinished().read_bytes())
        return earlier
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
def apply_safeguards(kept: Safeguards | None, *, old_access: bool = False) -> list[str]:
    """Returns what the person who restores should know, a line each. `old_access` leaves accounts and teams alone."""
    User.objects.update(locked_at=timezone.now())  # which ends every session and password link
    restored = _events()
    # Two databases of one server share the first line of their audit logs.
    if not kept or not restored or kept.events[:1] != restored[:1]:
        return [NOTHING_TO_COMPARE]
    known = {event[1:] for event in restored}  # without the study, which an earlier restore may have taken off a line
    later = [event for event in kept.events if event[1:] not in known]
    # A study that has been deleted since is not in `kept`, and keeps its later lines too.
    studies = {pk for pk, at in Study.objects.values_list("pk", "created_at") if kept.studies.get(pk, at) == at}
    studies -= {event.study_id for event in later if event.action in ("created study", "imported archive")}
    insert_rows(Event, EVENT_FIELDS, [(study if study in studies else None, *rest) for study, *rest in later])
    _keep_exposures(kept)
    notes = [f"The audit log keeps {counted(len(later), 'later line')}.", *_deletions_undone(later, studies)]
    if old_access:
        return [*notes, "Accounts, passwords, tokens and teams are as they were at the backup."]
    if withheld := [*_limit_accounts(kept, later), *_limit_roles(kept, later, studies), *_limit_secrets(kept)]:
        notes += [*withheld, "If those changes are what you meant to undo, restore again with --old-access."]
    return notes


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


def _limit_accounts(kept: Safeguards, later: list[Any]) -> Iterator[str]:
    changed = {event.actor for event in later if event.action in NEW_WAY_IN}
    for user in User.objects.filter(username__in=kept.accounts).order_by("username"):
        now = kept.accounts[user.username]
        if now.date_joined != user.date_joined:
            continue  # another person, who took the name after an earlier restore
        if user.is_superuser and not now.is_superuser:
            yield f"{user} does not become an administrator again."
            user.is_superuser = False
        if user.is_active and not now.is_active:
            yield f"The account {user} stays turned off."
            user.is_active = False
        if user.username in changed and user.is_claimed:
            yield f"{user} has changed how they sign in, and needs a link from `pertinent account {user}`."
            user.identity = None
            user.set_password(get_random_string(40))  # with no password, a lead could give the account away
        user.save()


def _limit_roles(kept: Safeguards, later: list[Any], studies: set[int]) -> Iterator[str]:
    """Only where the log shows a change: deleting a study also ends its memberships, and those come back with it."""
    changes = [event for event in later if event.action in ("removed member", "changed role")]
    changed = {(event.study_id, event.detail.split()[0].rstrip(",")) for event in changes}  # it starts with the name
    for member in Membership.objects.filter(study__in=studies).select_related("study", "user").order_by("pk"):
        key = member.study_id, member.user.username
        role = kept.roles.get(key)
        if key not in changed or (role and RIGHTS[role] >= RIGHTS[member.role]):
            continue
        if not role or Right.RATE not in RIGHTS[role]:
            release_rater(Access(member.study), member.user)
        if role:
            Membership.objects.filter(pk=member.pk).update(role=role)
            yield f"{member.user} keeps the role of {role} in {member.study}."
        else:
            member.delete()
            yield f"{member.user} stays removed from {member.study}."


def _limit_secrets(kept: Safeguards) -> Iterator[str]:
    ended = [each for model in (Token, Invitation) for each in model.objects.all() if each.digest not in kept.digests]
    for each in ended:
        each.delete()
    if ended:
        yield f"Tokens and invitations that were revoked or used stay so ({len(ended):,})."


def _deletions_undone(later: list[Any], studies: set[int]) -> Iterator[str]:
    """They are named and not deleted again, since undoing a deletion is a common reason to restore."""
    for study in open_studies().filter(pk__in=studies).order_by("pk"):
        own = [event for event in later if event.study_id == study.pk]
        names = {event.detail for event in own if event.action == "deleted document"}
        if any(event.action == "deleted study" for event in own):
            yield f"The study {study} was deleted after the backup, and is back. Delete it again if it must go."
        if back := sorted(names.intersection(study.documents.values_list("name", flat=True))):
            yield f"These notes of {study} were deleted after the backup, and are back: {', '.join(back)}."
