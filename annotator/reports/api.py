"""The reports, over the REST API."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, PolymorphicProxySerializer, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.common.progress import Progress, no_progress
from annotator.common.serializers import valid
from annotator.jobs.serializers import JobSerializer
from annotator.reports import opening, serializers
from annotator.reports.catching_up import briefly, start_catching_up
from annotator.reports.keeping import late_warning, page_of, report_json
from annotator.reports.lineup import choose_algorithms, lineup_of
from annotator.reports.listing import listing
from annotator.reports.reporting import EVERY_ROW, Backlog
from annotator.reports.serializers import (
    GoldOptionsSerializer,
    OptionsSerializer,
    ReleaseQuerySerializer,
    SelectionSerializer,
    WaitSerializer,
    read,
)
from annotator.reports.sharing import share_fields, shared_fields
from annotator.reports.tabs import TABS
from annotator.reports.tabs.menus import menus
from annotator.studies.access import Right
from annotator.studies.web import StudyAPIView
from assertion.exhibits import as_json

TAB = OpenApiParameter("name", str, OpenApiParameter.PATH, enum=list(TABS))
LATER: dict[Any, Any] = {202: JobSerializer}
FILE = {(200, "*/*"): OpenApiTypes.BINARY, **LATER}


class ReportingAPI(StudyAPIView):
    right = write_right = Right.REPORT

    @property
    def wait(self) -> Progress:
        return no_progress if read(WaitSerializer, self.request.query_params.dict())["wait"] else briefly()

    @property
    def tab_options(self) -> dict[str, Any]:
        return {"rows": EVERY_ROW} | read(OptionsSerializer, self.request.query_params)

    def handle_exception(self, exc: Exception) -> Response:
        if not isinstance(exc, Backlog):
            return super().handle_exception(exc)
        job = start_catching_up(self.access.study, self.request.data or self.request.query_params)
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED, headers={"Retry-After": "2"})


class ReportAPI(ReportingAPI):
    @extend_schema(
        parameters=[GoldOptionsSerializer, WaitSerializer], responses={200: serializers.ReportSerializer, **LATER}
    )
    def get(self, request: Request, study: str) -> Response:
        """What `pertinent report --json` prints."""
        values = read(GoldOptionsSerializer, request.query_params)
        return Response(report_json(opening.open_tab(self.access, "summary", values, self.wait)[1]))


class TabAPI(ReportingAPI):
    @extend_schema(
        parameters=[TAB, OptionsSerializer, WaitSerializer], responses={200: serializers.ReportTabSerializer, **LATER}
    )
    def get(self, request: Request, study: str, name: str) -> Response:
        """The tables and charts of one of the report's pages."""
        tab, report = opening.open_tab(self.access, name, self.tab_options, self.wait)
        choices = {menu.name: list(menu.choices) for menu in menus(report, tab)}
        page = page_of(tab, report)
        return Response({"caveats": page.notes, "choices": choices, "exhibits": [*map(as_json, page.exhibits)]})


class ExhibitFileAPI(ReportingAPI):
    @extend_schema(
        operation_id="studies_reports_exhibit", parameters=[TAB, OptionsSerializer, WaitSerializer], responses=FILE
    )
    def get(self, request: Request, study: str, name: str, key: str, suffix: str) -> HttpResponse:
        """A table as csv or tex, a chart as png, svg or csv, or the methods as tex."""
        tab, report = opening.open_tab(self.access, name, self.tab_options, self.wait)
        return opening.exhibit_file(tab, report, key, suffix)


class ReportFileAPI(ReportingAPI):
    @extend_schema(request=serializers.ReportFileSerializer, parameters=[WaitSerializer], responses=FILE)
    def post(self, request: Request, study: str) -> HttpResponse:
        """The self-contained HTML report, or the write-up as Word."""
        values = read(serializers.ReportFileSerializer, request.data)
        return opening.report_file(self.access, values, self.wait, with_text=values["with_text"], word=values["word"])


class SharedFieldsAPI(StudyAPIView):
    right = Right.REPORT
    serializer_class = serializers.SharedFieldsSerializer

    def get(self, request: Request, study: str) -> Response:
        """The metadata fields that viewers may break figures down by."""
        return Response({"names": shared_fields(self.access.study)})

    def put(self, request: Request, study: str) -> Response:
        """Choose the fields. Share only fields whose values can't identify anyone."""
        share_fields(self.access, **valid(serializers.SharedFieldsSerializer, request.data))
        return self.get(request, study)


@extend_schema(parameters=[ReleaseQuerySerializer])
class LineupAPI(StudyAPIView):
    right = Right.REPORT
    serializer_class = serializers.LineupSerializer

    def get(self, request: Request, study: str) -> Response:
        """The algorithms that the reports show, and the one that they lead with."""
        lineup = lineup_of(self.access, **read(ReleaseQuerySerializer, request.query_params))
        return Response({"own": lineup.own_name, "shown": lineup.shown, "choices": lineup.choices})

    def put(self, request: Request, study: str) -> Response:
        """Choose the algorithms. No figure changes, and `report/` still gives every algorithm."""
        chosen = valid(serializers.LineupSerializer, request.data)
        choose_algorithms(self.access, **chosen, **read(ReleaseQuerySerializer, request.query_params))
        return self.get(request, study)


class MentionsAPI(ReportingAPI):
    """The sentences behind a count. Pass the count's `query`."""

    right = write_right = Right.READ
    serializer_class = serializers.ExampleSerializer
    test = False

    def listing(self, request: Request) -> Response:
        selection = read(SelectionSerializer, request.query_params)
        found: Any = listing(opening.open_report(self.access, selection, self.wait), selection, test=self.test)
        response = self.get_paginated_response([*map(serializers.listed_json, self.paginate_queryset(found) or ())])
        if warning := late_warning(found.report):
            response.data["warning"] = warning
        return response


_LISTED = PolymorphicProxySerializer(
    "Listed", [serializers.ExampleSerializer, serializers.UnitSerializer], resource_type_field_name=None, many=True
)
_LISTING = extend_schema(
    request=None,
    parameters=[SelectionSerializer, WaitSerializer],
    responses={200: _LISTED, **LATER},
)


class DevelopmentMentionsAPI(MentionsAPI):
    @_LISTING
    def get(self, request: Request, study: str) -> Response:
        """The sentences behind a count, in the development part. Pass the count's `query`.

        A release's list has a `warning` beside its `results` if Pertinent has changed since it was frozen.
        """
        return self.listing(request)


class TestMentionsAPI(MentionsAPI):
    test = True

    @_LISTING
    def post(self, request: Request, study: str) -> Response:
        """The sentences behind a count, in the test part. The audit log records that you opened it."""
        return self.listing(request)
