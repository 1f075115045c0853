from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.adjudication import serializers
from annotator.adjudication.cases import cases, listed_cases, next_case, open_case, summaries
from annotator.adjudication.deciding import decide
from annotator.adjudication.reviewing import pilot_items, review
from annotator.common.serializers import valid
from annotator.jobs.api import started
from annotator.jobs.serializers import STARTED
from annotator.reports.releasing import start_freezing
from annotator.studies.access import Right
from annotator.studies.web import StudyAPIView


class CasesAPI(StudyAPIView):
    right = Right.ADJUDICATE

    @extend_schema(parameters=[serializers.CaseQuerySerializer], responses=serializers.CaseLineSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The items to settle, or those that are gold already."""
        asked = valid(serializers.CaseQuerySerializer, request.query_params)
        page = self.paginate_queryset(listed_cases(self.access, asked["list"], asked["document"]))
        return self.get_paginated_response(summaries(self.access, page or []))


class CaseAPI(StudyAPIView):
    right = write_right = Right.ADJUDICATE

    @extend_schema(parameters=[serializers.NamesQuerySerializer], responses=serializers.WholeCaseSerializer)
    def get(self, request: Request, study: str, item: int) -> Response:
        """An item, with its raters' answers side by side."""
        named = valid(serializers.NamesQuerySerializer, request.query_params)["names"]
        return Response(open_case(self.access, item, named=named))

    @extend_schema(request=serializers.NewDecisionSerializer, responses=serializers.DecidedSerializer)
    def put(self, request: Request, study: str, item: int) -> Response:
        """Decide the item. 409 if a rater or another adjudicator has changed it since it was read."""
        found = get_object_or_404(cases(self.access).select_related("item__document"), item=item).item
        given = valid(
            serializers.NewDecisionSerializer,
            request.data,
            schema=self.access.study.schema,
            text=found.text,
            offset=found.start,
        )
        given["mentions"] = [entry["mention"] for entry in given["mentions"]]
        given["rejected"] = {each["span"] for each in given.get("rejected", ())}
        return Response({"number": decide(self.access, item, **given).number, "next": next_case(self.access, item)})


class ReleasesAPI(StudyAPIView):
    right = Right.REPORT

    @extend_schema(responses=serializers.ReleaseSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The frozen releases of the gold."""
        page = self.paginate_queryset(self.access.study.releases.order_by("pk"))
        return self.get_paginated_response(serializers.ReleaseSerializer(page, many=True).data)

    @extend_schema(request=serializers.NewReleaseSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Freeze the gold under a name."""
        return started(start_freezing(self.access, valid(serializers.NewReleaseSerializer, request.data)["name"]))


class PilotReviewAPI(StudyAPIView):
    right = Right.RATE

    @extend_schema(responses=serializers.PilotItemSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Where the raters differ on the pilot's items. Raters may read it once a lead has opened the review."""
        reviewed = review(self.access, self.paginate_queryset(pilot_items(self.access)) or [])
        return self.get_paginated_response(serializers.PilotItemSerializer(reviewed, many=True).data)
