from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, generics
from rest_framework.request import Request
from rest_framework.views import APIView

from annotator.accounts.models import User
from annotator.audit.forms import AuditFilter
from annotator.audit.models import Event
from annotator.audit.reading import events, export_events
from annotator.audit.serializers import EventSerializer
from annotator.studies.access import Access, Right, access_to
from annotator.studies.web import user_of

FILTERS = [
    OpenApiParameter("actor", str, description="A username"),
    OpenApiParameter("search", str, description="Text in the action or the detail"),
    OpenApiParameter("since", OpenApiTypes.DATE, description="The first day, in UTC"),
    OpenApiParameter("until", OpenApiTypes.DATE, description="The last day, in UTC"),
]


def _reader(request: Request, study: str | None) -> Access | User:
    return access_to(user_of(request), study, Right.MANAGE) if study else user_of(request)


def _filters(request: Request) -> dict[str, Any]:
    form = AuditFilter(request.query_params)
    if not form.is_valid():
        raise exceptions.ValidationError({name: list(map(str, errors)) for name, errors in form.errors.items()})
    return form.cleaned_data


@extend_schema(parameters=FILTERS)
class AuditAPI(generics.ListAPIView[Event]):
    """The audit log, newest first: a study's for its leads, or the whole server's for administrators."""

    serializer_class = EventSerializer
    queryset = Event.objects.none()

    def get_queryset(self) -> QuerySet[Event]:
        return events(_reader(self.request, self.kwargs.get("study")), **_filters(self.request))


class AuditExportAPI(APIView):
    """The audit log as CSV, in which no cell can run as a formula."""

    @extend_schema(parameters=FILTERS, responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, study: str | None = None) -> HttpResponseBase:
        return export_events(_reader(request, study), **_filters(request))

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # "Accept: text/csv" is no error here
