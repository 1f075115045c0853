"""`{% coaching_notice access feedback=True %}` tells a rater of a qualification, its result, or feedback."""

from typing import Any

from django import template

from annotator.coaching.feedback import feedback_of
from annotator.coaching.practising import task_counts
from annotator.studies.access import Access, Right

register = template.Library()


@register.inclusion_tag("coaching/notice.html")
def coaching_notice(access: Access, *, feedback: bool = False) -> dict[str, Any]:
    if not access.can[Right.RATE]:
        return {}
    offered = feedback and feedback_of(access.study).open and access.tasks().exists()
    return {"study": access.study, "counts": task_counts(access), "feedback": offered}
