"""Which jobs a person is shown."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from rest_framework.request import Request

from annotator.accounts.models import User
from annotator.jobs.files import KEPT_FOR
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import name_of_job
from annotator.studies.access import RIGHTS, Access, Right
from annotator.studies.web import user_of

RECENT_JOBS = 10
NEWS_FOR: dict[str, timedelta] = {Job.State.DONE: timedelta(minutes=5), Job.State.FAILED: timedelta(days=1)}


def jobs_of(user: User) -> QuerySet[Job]:
    """A job's messages may quote a note, so only its owner sees it, and only while they may read that study."""
    if user.is_superuser:
        return Job.objects.filter(user=user)
    readers = [role for role, rights in RIGHTS.items() if Right.READ in rights]
    studies = user.memberships.filter(role__in=readers).values("study")
    return Job.objects.filter(Q(study=None) | Q(study__in=studies), user=user)


def find_job(request: HttpRequest | Request, pk: int) -> Job:
    return get_object_or_404(jobs_of(user_of(request)), pk=pk)


def jobs_to_show(access: Access) -> list[Job]:
    """The person's running jobs, and their last one if it ended recently."""
    jobs = access.study.jobs.filter(user=access.user).defer("arguments").order_by("-pk")
    shown, last = list(jobs.filter(state__in=ACTIVE)[:RECENT_JOBS]), jobs.first()
    if last and last.state in NEWS_FOR and timezone.now() - last.created_at < NEWS_FOR[last.state]:
        shown.append(last)
    return shown


def recent_jobs(access: Access, *functions: Callable[..., Any], most: int = 3) -> list[Job]:
    """The person's latest jobs of these kinds. Other people's are left out, since a message may quote a note."""
    names = list(map(name_of_job, functions))
    jobs = access.study.jobs.filter(user=access.user, name__in=names, created_at__gt=timezone.now() - KEPT_FOR)
    return list(jobs.order_by("-pk")[:most])
