"""Who may see and do what. Every page, API route and command starts from an `Access`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.utils.text import slugify

from annotator.accounts.models import User
from annotator.common.bulk import insert_rows
from annotator.studies.models import Role, Study
from assertion import InputError

if TYPE_CHECKING:
    from annotator.assignment.models import Task
    from annotator.corpus.models import Document


class Right(StrEnum):
    ENTER = "enter"  # the study's front page and guidelines
    RATE = "rate"  # one's own tasks
    REPORT = "report"  # figures, without note text
    READ = "read"  # any note, and other people's answers
    ADJUDICATE = "adjudicate"
    MANAGE = "manage"  # design, members, imports, exports, the workbench


RIGHTS: dict[str, frozenset[Right]] = {
    Role.LEAD: frozenset(Right),
    Role.ADJUDICATOR: frozenset(Right) - {Right.MANAGE},
    Role.RATER: frozenset({Right.ENTER, Right.RATE}),
    Role.VIEWER: frozenset({Right.ENTER, Right.REPORT}),
}


@dataclass(frozen=True)
class Access:
    """One person's view of one study. `user` is None on the command line, which acts as a lead who rates nothing."""

    study: Study
    user: User | None = None
    role: str = Role.LEAD

    @cached_property
    def can(self) -> dict[str, bool]:
        """Each right by name, so that a template can ask `access.can.manage`."""
        return {right: right in RIGHTS[self.role] for right in Right}

    def require(self, right: Right) -> "Access":
        if not self.can[right]:
            raise PermissionDenied(f"Your role in this study is {self.role}, which doesn't allow this.")
        return self

    def tasks(self) -> "QuerySet[Task]":
        """The person's own tasks."""
        self.require(Right.RATE)
        return self.study.tasks.filter(rater=self.user) if self.user else self.study.tasks.none()

    def documents(self) -> "QuerySet[Document]":
        self.require(Right.READ)
        return self.study.documents.all()

    def unfinished(self) -> "QuerySet[Task]":
        """The tasks that keep this person blind to their items."""
        return self.study.tasks.filter(rater=self.user, state="open") if self.user else self.study.tasks.none()

    def withheld(self, *, runs: bool = False) -> "QuerySet[Task, int]":
        """The keys of the items whose answers must not reach this person, even as part of a figure.

        With `runs`, only the unaided items among them, on which algorithms' output is withheld too.
        """
        tasks = self.unfinished().filter(item__unaided=True) if runs else self.unfinished()
        return tasks.values_list("item", flat=True)

    def saw(self, item_ids: Iterable[int], *, answers: bool = False, runs: bool = False) -> None:
        """Record that the person saw answers to these items. What they judge there from now on is left out of
        agreement.

        Only `adjudication.gold` and `corpus.pasting` call this.
        """
        if self.user:
            kinds = ["answers"] * answers + ["runs"] * runs
            if rows := [(item_id, kind) for item_id in item_ids for kind in kinds]:
                with transaction.atomic(savepoint=False):
                    exposures = self.user.exposures.model
                    insert_rows(exposures, ["item_id", "kind"], rows, conflict="ignore", user_id=self.user.pk)


def slug_for(name: str) -> str:
    return slugify(re.sub(r"\W", "-", name), allow_unicode=True)


def open_studies() -> QuerySet[Study]:
    """All but those being imported or deleted. Their slugs are in capitals, which no URL can match."""
    return Study.objects.exclude(slug__regex="^[A-Z]")


def studies_of(user: User) -> QuerySet[Study]:
    """An administrator holds the server's files anyway, and so may enter any study."""
    return open_studies() if user.is_superuser else Study.objects.filter(memberships__user=user)


def may_create_studies(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role=Role.LEAD).exists()


def require_creator(user: User) -> User:
    if not may_create_studies(user):
        raise PermissionDenied("Only an administrator, or the lead of a study, may create one.")
    return user


def access_to(user: User, slug: str, right: Right) -> Access:
    """404 for an outsider, who must not learn that the study exists; 403 for a member without the right."""
    named = Study.objects.filter(slug=slug_for(slug))
    for study in named.filter(memberships__user=user).annotate(role=F("memberships__role")):
        return Access(study, user, study.role).require(right)
    if user.is_superuser and user.is_active and (unjoined := named.first()):
        return Access(unjoined, user)
    raise Http404("No such study.")


def command_access(name: str) -> Access:
    if study := Study.objects.filter(slug=slug_for(name)).first():
        return Access(study)
    known = ", ".join(open_studies().order_by("slug").values_list("slug", flat=True)) or "none yet"
    raise InputError(f"There is no study named {name!r}. The studies here: {known}.")
