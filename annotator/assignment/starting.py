"""What a lead does to a study's work. A page and an API route each call one of these.

Each refuses at once what it can, and is then done on the spot in a small study, or by a job in a large one.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from annotator.accounts.models import User
from annotator.assignment import assigning, changing, piloting, reopening, sampling
from annotator.assignment.checking import check_assignment, check_ready
from annotator.assignment.stratifying import SamplePlan
from annotator.jobs.running import JobOrResult, now_or_later
from annotator.studies.access import Access, Right
from annotator.studies.enrolling import ensure_rater


def assign(access: Access, raters: Sequence[User], **plan: Any) -> JobOrResult:
    check_assignment(access, raters, **plan)
    return now_or_later(access, "Assigning", assigning.assign_by_key, raters=[each.pk for each in raters], **plan)


def assign_to_self(access: Access, user: User) -> JobOrResult:
    check_ready(access.require(Right.MANAGE).study)
    return assign(access, [ensure_rater(access, user.username)])  # an administrator may not be a member yet


def take_back(access: Access) -> JobOrResult:
    return now_or_later(access, "Taking back unstarted work", changing.take_back)


def draw_sample(access: Access, sizes: Sequence[int], plan: SamplePlan | None = None) -> JobOrResult:
    checked = asdict(sampling.check_sample(access, sizes, plan))
    return now_or_later(access, "Drawing the sample", sampling.draw_sample, sizes=list(sizes), plan=checked)


def draw_pilot(access: Access, raters: Sequence[User], size: int) -> JobOrResult:
    keys = [rater.pk for rater in raters]
    piloting.check_pilot(access, keys, size)
    return now_or_later(access, "Drawing the pilot", piloting.draw_pilot, raters=keys, size=size)


def reopen(access: Access, rater: User, reason: str, document: str = "", tasks: Collection[int] = ()) -> JobOrResult:
    if document or tasks:
        return reopening.reopen(access, rater, reason, document, tasks)
    reopening.check_reopening(access, rater, reason)
    title = f"Reopening the work of {rater}"
    return now_or_later(access, title, reopening.reopen_by_key, rater=rater.pk, reason=reason)


def cancel_reopening(access: Access, rater: User, document: str = "", tasks: Collection[int] = ()) -> JobOrResult:
    if document or tasks:
        return reopening.cancel_reopening(access, rater, document, tasks)
    return now_or_later(access, f"Cancelling the reopening for {rater}", reopening.cancel_by_key, rater=rater.pk)
