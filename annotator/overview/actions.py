"""What a lead does to a study's work. A page and an API route each call one of these.

Each refuses at once what it can, and is then done on the spot in a small study, or by a job in a large one.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from annotator.accounts.models import User
from annotator.rating import assignment, assignment_changes, sampling, sampling_pilot
from annotator.rating.assignment_checks import check_assignment, check_ready, is_large
from annotator.studies.access import Access, Right
from annotator.studies.jobs import no_progress, start_job
from annotator.studies.models import Job
from annotator.studies.raters import ensure_rater

Outcome = Job | dict[str, Any]  # the job, or what it would have returned


def now_or_later(access: Access, title: str, function: Callable[..., dict[str, Any]], **arguments: Any) -> Outcome:
    if is_large(access.require(Right.MANAGE).study):
        return start_job(access, title, function, **arguments)
    return function(access, no_progress, **arguments)


def assign(access: Access, raters: Sequence[User], **plan: Any) -> Outcome:
    check_assignment(access, raters, **plan)
    return now_or_later(access, "Assigning", assignment.assign_by_key, raters=[each.pk for each in raters], **plan)


def assign_to_self(access: Access, user: User) -> Outcome:
    check_ready(access.require(Right.MANAGE).study)
    return assign(access, [ensure_rater(access, user.username)])  # an administrator may not be a member yet


def take_back(access: Access) -> Outcome:
    return now_or_later(access, "Taking back unstarted work", assignment_changes.take_back)


def draw_sample(access: Access, sizes: Sequence[int]) -> Outcome:
    sampling.check_sample(access, sizes)
    return now_or_later(access, "Drawing the sample", sampling.draw_sample, sizes=list(sizes))


def draw_pilot(access: Access, raters: Sequence[User], size: int) -> Outcome:
    keys = [rater.pk for rater in raters]
    sampling_pilot.check_pilot(access, keys, size)
    return now_or_later(access, "Drawing the pilot", sampling_pilot.draw_pilot, raters=keys, size=size)


def reopen(access: Access, rater: User, reason: str, document: str = "", tasks: Collection[int] = ()) -> Outcome:
    assignment_changes.check_reopening(access, rater, reason, document, tasks)
    which: dict[str, Any] = {"rater": rater.pk, "reason": reason, "document": document, "tasks": list(tasks)}
    if document or tasks:
        return assignment_changes.reopen(access, no_progress, **which)
    return now_or_later(access, f"Reopening the work of {rater}", assignment_changes.reopen, **which)
