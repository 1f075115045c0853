"""The tabs across the top of a study."""

from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse

from annotator.studies.access import Access, Right

register = template.Library()

# The label, the part of the address after the study's own, and the right needed.
TABS = [
    ("Overview", "", Right.ENTER),
    ("Notes", "notes/", Right.MANAGE),
    ("Design", "design/", Right.MANAGE),
    ("Team", "team/", Right.MANAGE),
    ("Assign", "assign/", Right.MANAGE),
    ("Rate", "rate/", Right.RATE),
    ("Adjudicate", "adjudicate/", Right.ADJUDICATE),
    ("Coaching", "coaching/", Right.RATE),
    ("Reports", "reports/", Right.REPORT),
    ("Workbench", "workbench/", Right.MANAGE),
    ("Export", "export/", Right.MANAGE),
    ("Audit", "audit/", Right.MANAGE),
]


@register.simple_tag(takes_context=True)
def study_tabs(context: template.RequestContext, access: Access) -> list[dict[str, Any]]:
    root = reverse("study", args=[access.study.slug])
    stage = "".join(context.request.path.split("/")[3:4])
    return [
        {"label": label, "url": root + part, "current": part.rstrip("/") == stage}
        for label, part, right in TABS
        if access.can[right]
    ]


@register.simple_tag
def csrf_cookie_name() -> str:
    return settings.CSRF_COOKIE_NAME
