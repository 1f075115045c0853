"""The pilot, the sample, the assignment and its progress. In a large study a change answers 202, with its job."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.overview import actions, standing
from annotator.overview.assign_forms import MOST_ITEMS
from annotator.rating.assignment_checks import Scheme, named_raters, team_of
from annotator.rating.models import Task
from annotator.rating.progress import team_progress
from annotator.rating.sampling import clear_sample
from annotator.rating.sampling_estimate import estimate
from annotator.rating.sampling_pilot import set_pilot_review
from annotator.studies.job_views import JobSerializer
from annotator.studies.web import StudyAPIView, valid
from annotator.transfer.api.shared import started


class DoneSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()


DONE_OR_STARTED = {200: DoneSerializer, 202: JobSerializer}


def answer(outcome: actions.Outcome) -> Response:
    return Response(DoneSerializer(outcome).data) if isinstance(outcome, dict) else started(outcome)


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=1000, **options)


def _sizes(**options: Any) -> serializers.ListField:
    meaning = "One size for a simple sample; or two, for items with a negation phrase and without."
    size = serializers.IntegerField(min_value=1, max_value=MOST_ITEMS)
    return serializers.ListField(child=size, max_length=2, help_text=meaning, **options)


class ProgressSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    done = serializers.IntegerField()
    skipped = serializers.IntegerField()
    left = serializers.IntegerField()
    seconds_per_item = serializers.FloatField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)


class AssignmentSerializer(serializers.Serializer[Any]):
    raters = _names(help_text="Members' names, in the order of the chain. Anyone else's unstarted tasks move to them.")
    scheme = serializers.ChoiceField(Scheme.choices, required=False)
    overlap = serializers.FloatField(required=False, help_text="For the schemes overlap and chain.")
    raters_per_item = serializers.IntegerField(required=False, help_text="For the scheme each.")
    items = serializers.IntegerField(read_only=True)
    unassigned = serializers.IntegerField(read_only=True)
    progress = ProgressSerializer(many=True, read_only=True)


class AssignmentAPI(StudyAPIView):
    @extend_schema(responses=AssignmentSerializer)
    def get(self, request: Request, study: str) -> Response:
        """How the work is shared, and each rater's progress, pace and time left."""
        ours = self.access.study
        plan = {name: getattr(ours, name) for name in ("scheme", "overlap", "raters_per_item")}
        facts = {"raters": team_of(ours), "progress": team_progress(self.access), **plan, **standing.coverage(ours)}
        return Response(AssignmentSerializer(facts).data)

    @extend_schema(request=AssignmentSerializer, responses=DONE_OR_STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Assign. What isn't given stays as it was."""
        given = valid(AssignmentSerializer, request.data)
        return answer(actions.assign(self.access, named_raters(self.access, given.pop("raters")), **given))

    @extend_schema(responses=DONE_OR_STARTED)
    def delete(self, request: Request, study: str) -> Response:
        """Take back every unstarted task."""
        return answer(actions.take_back(self.access))


class AssignedTaskSerializer(serializers.Serializer[Task]):
    id = serializers.IntegerField()
    rater = serializers.CharField(source="rater__username")
    document = serializers.CharField(source="item__document__name")
    start = serializers.IntegerField(source="item__start")
    end = serializers.IntegerField(source="item__end")
    pilot = serializers.BooleanField(source="item__pilot")
    unaided = serializers.BooleanField(source="item__unaided")
    state = serializers.CharField()


class TaskFilterSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField(required=False)
    document = serializers.CharField(required=False)


class AssignedTasksAPI(StudyAPIView):
    @extend_schema(parameters=[TaskFilterSerializer], responses=AssignedTaskSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Who has which item, without their labels."""
        wanted = TaskFilterSerializer(data=request.query_params)
        wanted.is_valid(raise_exception=True)
        ours, given = self.access.study, wanted.validated_data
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


class ReopeningSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    reason = serializers.CharField(help_text="For the audit log.")
    document = serializers.CharField(required=False, help_text="Only the tasks in the document with this id.")
    tasks = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        required=False,
        allow_empty=False,
        max_length=1000,
        help_text="Only these tasks.",
    )


class ReopenAPI(StudyAPIView):
    @extend_schema(request=ReopeningSerializer, responses=DONE_OR_STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Send a rater's finished work back to them: all of it, unless a document or tasks are given."""
        given = valid(ReopeningSerializer, request.data)
        return answer(actions.reopen(self.access, named_raters(self.access, [given.pop("rater")])[0], **given))


class StratumSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    population = serializers.IntegerField()
    size = serializers.IntegerField()


class DrawnSampleSerializer(serializers.Serializer[Any]):
    sizes = _sizes()
    strata = StratumSerializer(many=True, read_only=True)


class SampleAPI(StudyAPIView):
    @extend_schema(responses=DrawnSampleSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The sample's strata. With none, every item is to be rated."""
        strata = list(self.access.study.strata.order_by("pk"))
        return Response(DrawnSampleSerializer({"sizes": [stratum.size for stratum in strata], "strata": strata}).data)

    @extend_schema(request=DrawnSampleSerializer, responses=DONE_OR_STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Draw the sample, or change its size."""
        return answer(actions.draw_sample(self.access, valid(DrawnSampleSerializer, request.data)["sizes"]))

    @extend_schema(responses={200: DoneSerializer})
    def delete(self, request: Request, study: str) -> Response:
        """Drop a sample that nobody has started on."""
        return answer(clear_sample(self.access))


class PlanningSerializer(serializers.Serializer[Any]):
    sizes = _sizes(default=list)
    overlap = serializers.FloatField(default=0.2)


class MarginsSerializer(serializers.Serializer[Any]):
    """Half the width of each 95% interval; null where there would be nothing to estimate from."""

    items = serializers.IntegerField()
    mentions = serializers.IntegerField()
    shared_mentions = serializers.IntegerField()
    of_label = serializers.CharField()
    prevalence = serializers.FloatField()
    sensitivity = serializers.FloatField(allow_null=True)
    specificity = serializers.FloatField(allow_null=True)
    kappa = serializers.FloatField(allow_null=True)


class EstimateAPI(StudyAPIView):
    @extend_schema(parameters=[PlanningSerializer], responses=MarginsSerializer)
    def get(self, request: Request, study: str) -> Response:
        """About how wide the intervals would be at this sample size and overlap."""
        given = PlanningSerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        return Response(MarginsSerializer(estimate(self.access, **given.validated_data)).data)


class PilotSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(help_text="0 drops the pilot.")
    raters = _names(write_only=True, default=list)
    left = serializers.IntegerField(read_only=True, help_text="Unfinished pilot tasks.")
    review_open = serializers.BooleanField(read_only=True)


class PilotSwitchSerializer(serializers.Serializer[Any]):
    review_open = serializers.BooleanField()


class PilotRoundAPI(StudyAPIView):
    @extend_schema(responses=PilotSerializer)
    def get(self, request: Request, study: str) -> Response:
        """Where the pilot stands."""
        return Response(PilotSerializer(standing.pilot_standing(self.access.study)).data)

    @extend_schema(request=PilotSerializer, responses=DONE_OR_STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Draw the pilot, or change its size or raters."""
        given = valid(PilotSerializer, request.data)
        return answer(actions.draw_pilot(self.access, named_raters(self.access, given["raters"]), given["size"]))

    @extend_schema(request=PilotSwitchSerializer, responses=DoneSerializer)
    def patch(self, request: Request, study: str) -> Response:
        """Let raters see each other's pilot labels, or stop them."""
        return answer(set_pilot_review(self.access, valid(PilotSwitchSerializer, request.data)["review_open"]))
