"""The pilot, the sample, the assignment and its progress. In a large study a change answers 202, with its job."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.assignment import starting
from annotator.assignment.checking import named_raters, team_of
from annotator.assignment.estimating import estimate, strata_of
from annotator.assignment.models import Task
from annotator.assignment.piloting import set_pilot_review
from annotator.assignment.sampling import clear_sample
from annotator.assignment.serializers import (
    AssignedTaskSerializer,
    AssignmentSerializer,
    DrawnSampleSerializer,
    MarginsSerializer,
    PilotSerializer,
    PilotSwitchSerializer,
    PlanningSerializer,
    PossibleStratumSerializer,
    RatersWorkSerializer,
    ReopeningSerializer,
    SamplePlanSerializer,
    TaskFilterSerializer,
)
from annotator.assignment.stratifying import check_plan, plan_of
from annotator.assignment.tracking import (
    coverage,
    fixed_mentions_warning,
    overlap_warning,
    pilot_progress,
    team_progress,
)
from annotator.assignment.weighting import describe_strata
from annotator.common.serializers import valid
from annotator.jobs.api import done_or_started
from annotator.jobs.serializers import DONE_OR_STARTED, DoneSerializer
from annotator.studies.web import StudyAPIView


class AssignmentAPI(StudyAPIView):
    @extend_schema(responses=AssignmentSerializer)
    def get(self, request: Request, study: str) -> Response:
        """How the work is shared, and each rater's progress, pace and time left."""
        ours = self.access.study
        plan = {name: getattr(ours, name) for name in ("scheme", "overlap", "raters_per_item")}
        facts = {"raters": team_of(ours), "progress": team_progress(self.access), **plan, **coverage(ours)}
        warning = f"{overlap_warning(ours)} {fixed_mentions_warning(ours)}".strip()
        return Response(AssignmentSerializer({**facts, "warning": warning}).data)

    @extend_schema(request=AssignmentSerializer, responses=DONE_OR_STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Assign. What isn't given stays as it was."""
        given = valid(AssignmentSerializer, request.data)
        return done_or_started(starting.assign(self.access, named_raters(self.access, given.pop("raters")), **given))

    @extend_schema(responses=DONE_OR_STARTED)
    def delete(self, request: Request, study: str) -> Response:
        """Take back every unstarted task."""
        return done_or_started(starting.take_back(self.access))


class AssignedTasksAPI(StudyAPIView):
    @extend_schema(parameters=[TaskFilterSerializer], responses=AssignedTaskSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Who has which item, without their labels."""
        ours, given = self.access.study, valid(TaskFilterSerializer, request.query_params)
        tasks = ours.tasks.all()
        if "document" in given:
            # By the document alone: given the tasks' study too, SQLite would walk through all of them.
            tasks = Task.objects.filter(item__document__in=ours.documents.filter(name=given["document"]))
        if "rater" in given:
            tasks = tasks.filter(rater__username=given["rater"])
        ids = self.paginate_queryset(tasks.order_by("pk").values_list("pk", flat=True))
        columns = [str(field.source) for field in AssignedTaskSerializer().fields.values()]
        rows = Task.objects.filter(pk__in=ids).order_by("pk").values(*columns)
        return self.get_paginated_response(AssignedTaskSerializer(rows, many=True).data)


class ReopenAPI(StudyAPIView):
    @extend_schema(request=ReopeningSerializer, responses=DONE_OR_STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Send a rater's finished work back to them: all of it, unless a document or tasks are given."""
        given = valid(ReopeningSerializer, request.data)
        return done_or_started(
            starting.reopen(self.access, named_raters(self.access, [given.pop("rater")])[0], **given)
        )


class CancelReopeningAPI(StudyAPIView):
    @extend_schema(request=RatersWorkSerializer, responses=DONE_OR_STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Put a rater's reopened work back as it was, but for any that they have changed since."""
        given = valid(RatersWorkSerializer, request.data)
        (rater,) = named_raters(self.access, [given.pop("rater")])
        return done_or_started(starting.cancel_reopening(self.access, rater, **given))


class StrataAPI(StudyAPIView):
    pagination_class = None

    @extend_schema(parameters=[SamplePlanSerializer], responses=PossibleStratumSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The strata that a plan would have, in the order that `sizes` takes. This draws nothing."""
        plan = check_plan(self.access.study, valid(SamplePlanSerializer, request.query_params)["plan"])
        return Response([{"name": name, "population": size} for name, size in strata_of(self.access, plan).items()])


class SampleAPI(StudyAPIView):
    @extend_schema(responses=DrawnSampleSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The sample's strata. With none, every item is to be rated."""
        strata, plan = describe_strata(self.access.study), asdict(plan_of(self.access.study))
        sizes = [stratum["size"] for stratum in strata]
        return Response(DrawnSampleSerializer({**plan, "sizes": sizes, "strata": strata}).data)

    @extend_schema(request=DrawnSampleSerializer, responses=DONE_OR_STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Draw the sample, or change its size."""
        return done_or_started(starting.draw_sample(self.access, **valid(DrawnSampleSerializer, request.data)))

    @extend_schema(responses={200: DoneSerializer})
    def delete(self, request: Request, study: str) -> Response:
        """Drop a sample that nobody has started on."""
        return done_or_started(clear_sample(self.access))


class EstimateAPI(StudyAPIView):
    @extend_schema(parameters=[PlanningSerializer], responses=MarginsSerializer)
    def get(self, request: Request, study: str) -> Response:
        """About how wide the intervals would be at this sample size and overlap."""
        given = valid(PlanningSerializer, request.query_params)
        return Response(MarginsSerializer(estimate(self.access, **given)).data)


class PilotRoundAPI(StudyAPIView):
    @extend_schema(responses=PilotSerializer)
    def get(self, request: Request, study: str) -> Response:
        """Where the pilot stands."""
        return Response(PilotSerializer(pilot_progress(self.access.study)).data)

    @extend_schema(request=PilotSerializer, responses=DONE_OR_STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Draw the pilot, or change its size or raters."""
        given = valid(PilotSerializer, request.data)
        return done_or_started(
            starting.draw_pilot(self.access, named_raters(self.access, given["raters"]), given["size"])
        )

    @extend_schema(request=PilotSwitchSerializer, responses=DoneSerializer)
    def patch(self, request: Request, study: str) -> Response:
        """Let raters see each other's pilot labels, or stop them."""
        return done_or_started(set_pilot_review(self.access, valid(PilotSwitchSerializer, request.data)["review_open"]))
