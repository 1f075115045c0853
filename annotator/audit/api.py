from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.views import APIView

from annotator.accounts.models import User
from annotator.audit.models import Event
from annotator.audit.reading import events, export_events
from annotator.audit.serializers import AuditFilterSerializer, EventSerializer
from annotator.common.serializers import valid
from annotator.studies.access import Access, Right, access_to
from annotator.studies.web import user_of


def _reader(request: Request, study: str | None) -> Access | User:
    return access_to(user_of(request), study, Right.MANAGE) if study else user_of(request)


@extend_schema(parameters=[AuditFilterSerializer])
class AuditAPI(generics.ListAPIView[Event]):
    """The audit log, newest first: a study's for its leads, or the whole server's for administrators."""

    serializer_class = EventSerializer
    queryset = Event.objects.none()

    def get_queryset(self) -> QuerySet[Event]:
        who = _reader(self.request, self.kwargs.get("study"))
        return events(who, **valid(AuditFilterSerializer, self.request.query_params))


class AuditExportAPI(APIView):
    """The audit log as CSV, in which no cell can run as a formula."""

    @extend_schema(parameters=[AuditFilterSerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, study: str | None = None) -> HttpResponseBase:
        return export_events(_reader(request, study), **valid(AuditFilterSerializer, request.query_params))

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # "Accept: text/csv" is no error here
