"""Changing who is in a study, and in what role."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.assignment.assigning import release_rater
from annotator.audit.recording import audit
from annotator.common.progress import Progress
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import RIGHTS, Access, Right
from annotator.studies.models import Membership, Role, Study
from assertion import InputError

AT_ONCE = 2000  # with more tasks than this, sharing them out anew would keep raters from saving for too long


def members(access: Access) -> QuerySet[Membership]:
    return access.require(Right.MANAGE).study.memberships.select_related("user").order_by("user__username")


@transaction.atomic
def change_role(access: Access, user_id: int, role: str) -> Membership:
    if role not in Role.values:
        raise InputError(f"A role is one of: {', '.join(Role.values)}.")
    member = _locked_member(access, user_id)
    if role != member.role:
        _give_up_role(access, member, still_rates=Right.RATE in RIGHTS[role])
        audit(access, "changed role", f"{member.user} from {member.role} to {role}")
        member.role = role
        member.save(update_fields=["role"])
        access.study.invitations.filter(account=member.user).update(role=role)
    return member


@transaction.atomic
def remove_member(access: Access, user_id: int) -> Membership:
    """Their finished work stays in the study, under their name."""
    member = _locked_member(access, user_id)
    if member.user.is_superuser and member.user.is_active and member.user != access.user:
        raise InputError(
            f"{member.user} is an administrator of this server, and so could still enter this study as a lead. "
            "Have an administrator take that role from them first, under All accounts. Until then, making them a "
            "viewer frees their tasks and keeps the notes off their screen."
        )
    _give_up_role(access, member, still_rates=False)
    access.study.invitations.filter(account=member.user).delete()
    audit(access, "removed member", f"{member.user}, who was {member.role}")
    member.delete()
    return member


def _locked_member(access: Access, user_id: int) -> Membership:
    # Locked, or two leads who remove each other at the same moment could leave the study with none.
    Study.objects.select_for_update(no_key=True).only("pk").get(pk=access.study.pk)
    return get_object_or_404(members(access), user=get_object_or_404(User, pk=user_id))


def _give_up_role(access: Access, member: Membership, *, still_rates: bool) -> None:
    if member.role == Role.LEAD:
        if not members(access).filter(role=Role.LEAD, user__is_active=True).exclude(pk=member.pk).exists():
            raise InputError(f"{member.user} is this study's only lead. Make someone else a lead first.")
        # They may have kept a link that would let them back in.
        if revoked := access.study.invitations.all().delete()[0]:
            audit(access, "revoked invitation", f"all {revoked}, as {member.user} is no longer a lead")
    if still_rates:
        return
    if access.study.tasks.all()[AT_ONCE:].exists():
        # The job has no owner, since a lead who removes themselves could no longer run it.
        start_job(Access(access.study), f"Freeing {member.user}’s tasks", free_tasks, user_id=member.user_id)
    else:
        release_rater(access, member.user)


@job_named("free-tasks")
def free_tasks(access: Access, progress: Progress, user_id: int) -> None:
    release_rater(access, User.objects.get(pk=user_id))
