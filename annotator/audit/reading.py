"""Filtering and exporting the audit log."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from itertools import chain
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse

from annotator.accounts.models import User
from annotator.audit.models import Event
from annotator.audit.recording import audit
from annotator.common.bulk import chunks
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion.formats.common.tables import csv_chunks


def events(
    who: Access | User, *, actor: str = "", search: str = "", since: date | None = None, until: date | None = None
) -> QuerySet[Event]:
    """Newest first. Both days are included, and are in UTC."""
    if isinstance(who, Access):
        found = who.require(Right.MANAGE).study.events.all()
    elif who.is_superuser:
        found = Event.objects.all()
    else:
        raise PermissionDenied("Only an administrator may read the whole server's audit log.")
    if actor:
        found = found.filter(actor__iexact=actor)
    if search:
        found = found.filter(Q(action__icontains=search) | Q(detail__icontains=search))
    if since:
        found = found.filter(at__gte=datetime.combine(since, time.min, UTC))
    if until:
        found = found.filter(at__lte=datetime.combine(until, time.max, UTC))
    return found.order_by("-pk")


def study_names() -> dict[int | None, str]:
    return {None: "", **dict(Study.objects.values_list("pk", "slug"))}


def export_events(who: Access | User, **filters: Any) -> StreamingHttpResponse:
    found, names = events(who, **filters), study_names()
    audit(who, "exported audit log")

    def rows() -> Iterator[list[Any]]:
        lines = found.values_list("pk", "at", "study_id", "actor", "action", "detail")
        for pk, at, study_id, *rest in lines.iterator(2000):
            yield [pk, at.isoformat(timespec="seconds"), study_id or "", names.get(study_id, "(deleted)"), *rest]

    table = csv_chunks(chain([["id", "at", "study_id", "study", "actor", "action", "detail"]], rows()))
    headers = {"Content-Disposition": 'attachment; filename="audit-log.csv"'}
    return StreamingHttpResponse(map(b"".join, chunks(table)), content_type="text/csv; charset=utf-8", headers=headers)
