"""Coaching in the REST API."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotator.assignment.checking import named_raters
from annotator.assignment.models import Task
from annotator.coaching import checking, feedback, listing, practising, qualifying, replying, serializers
from annotator.coaching.measuring import rater_figures
from annotator.common.serializers import valid
from annotator.jobs.api import started
from annotator.jobs.serializers import STARTED
from annotator.rating import serializers as rating
from annotator.rating.api import SameRater
from annotator.rating.presenting import Presenter
from annotator.rating.reading import OwnTask
from annotator.rating.serving import surroundings
from annotator.studies.access import Right
from annotator.studies.web import StudyAPIView, user_of


@extend_schema(tags=["coaching"])
class CoachingAPIView(StudyAPIView):
    def page(self, rows: Any) -> list[Any]:
        return list(self.paginate_queryset(rows) or ())


class RaterFiguresAPI(CoachingAPIView):
    pagination_class = None

    @extend_schema(responses=serializers.RaterFiguresSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Each rater's hours, and their latest blind work against gold that an adjudicator or second rater checked."""
        return Response(serializers.RaterFiguresSerializer(rater_figures(self.access), many=True).data)


class FeedbackAPI(CoachingAPIView):
    @extend_schema(responses=serializers.FeedbackStateSerializer)
    def get(self, request: Request, study: str) -> Response:
        """Whether raters may see where they were overruled, and since when reasons are shown (null: all)."""
        return Response(serializers.FeedbackStateSerializer(feedback.feedback_of(self.access.study)).data)

    @extend_schema(request=serializers.FeedbackChoiceSerializer, responses=serializers.FeedbackStateSerializer)
    def put(self, request: Request, study: str) -> Response:
        """Open or close it. Read `reasons/` before you set `earlier_reasons`."""
        chosen = feedback.set_feedback(self.access, **valid(serializers.FeedbackChoiceSerializer, request.data))
        return Response(serializers.FeedbackStateSerializer(chosen).data)


class ReasonsAPI(CoachingAPIView):
    @extend_schema(responses=serializers.WrittenReasonSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The adjudicators' reasons that feedback could show."""
        shown = feedback.show_reasons(self.access, self.page(feedback.written_reasons(self.access)))
        return self.get_paginated_response(serializers.WrittenReasonSerializer(shown, many=True).data)


class OwnFeedbackAPI(CoachingAPIView):
    right = Right.RATE

    @extend_schema(responses=serializers.FeedbackEntrySerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Where you were overruled, and replies to your comments. 403 until the lead opens feedback."""
        own = feedback.OwnFeedback(self.access)
        return self.get_paginated_response(
            serializers.FeedbackEntrySerializer(own.show(self.page(own.entries)), many=True).data
        )


class CommentsAPI(CoachingAPIView):
    right = Right.ADJUDICATE

    @extend_schema(
        parameters=[serializers.CommentsQuerySerializer], responses=serializers.RaterCommentSerializer(many=True)
    )
    def get(self, request: Request, study: str) -> Response:
        """Raters' comments and reasons for skipping, the unanswered first."""
        tasks = replying.commented_tasks(
            self.access, **valid(serializers.CommentsQuerySerializer, request.query_params)
        )
        shown = replying.show_comments(self.access, self.page(tasks))
        return self.get_paginated_response(serializers.RaterCommentSerializer(shown, many=True).data)


class ReplyAPI(CoachingAPIView):
    right = write_right = Right.ADJUDICATE

    @extend_schema(request=serializers.NewReplySerializer, responses={204: None})
    def put(self, request: Request, study: str, pk: int) -> Response:
        """Its rater sees the reply while feedback is open."""
        replying.reply_to(self.access, pk, **valid(serializers.NewReplySerializer, request.data))
        return Response(status=status.HTTP_204_NO_CONTENT)


class CheckAPI(CoachingAPIView):
    right = Right.ADJUDICATE

    @extend_schema(responses=serializers.PastGoldCheckSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The checks of the gold that have been made, newest first."""
        page = self.page(self.access.study.gold_checks.select_related("author").order_by("-pk"))
        return self.get_paginated_response(serializers.PastGoldCheckSerializer(page, many=True).data)

    @extend_schema(request=serializers.NewGoldCheckSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Start one. The methods will say that it was made."""
        return started(checking.start_check(self.access, **valid(serializers.NewGoldCheckSerializer, request.data)))


class FindingsAPI(CoachingAPIView):
    right = Right.ADJUDICATE

    @extend_schema(responses=serializers.FindingGroupSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """What the latest check found. What you judge on these items afterwards is not blind."""
        findings = listing.visible_findings(self.access, listing.latest_check(self.access))
        groups = listing.show_groups(self.access, findings, self.page(listing.group_numbers(findings)))
        return self.get_paginated_response(serializers.FindingGroupSerializer(groups, many=True).data)


class RoundsAPI(CoachingAPIView):
    pagination_class = None

    @extend_schema(responses=serializers.QualificationRoundSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Every rater's rounds of qualification."""
        return Response(serializers.QualificationRoundSerializer(qualifying.team_rounds(self.access), many=True).data)

    @extend_schema(
        request=serializers.NewQualificationSerializer, responses={201: serializers.QualificationMessageSerializer}
    )
    def post(self, request: Request, study: str) -> Response:
        """Give a rater items that have gold already. 409 while they have a round to finish."""
        asked = valid(serializers.NewQualificationSerializer, request.data)
        [rater] = named_raters(self.access, [asked["rater"]])
        return Response(qualifying.give_qualification(self.access, rater, asked["items"]), status.HTTP_201_CREATED)


class QualificationAPI(CoachingAPIView):
    pagination_class = None

    @extend_schema(
        responses=serializers.QualificationResultsSerializer(many=True), operation_id="studies_coaching_results"
    )
    def get(self, request: Request, study: str, member: int) -> Response:
        """Where a rater differed from the gold, in the rounds that they have finished."""
        results = qualifying.show_results(self.access, qualifying.qualified_rater(self.access, member))
        return Response(serializers.QualificationResultsSerializer(results, many=True).data)

    @extend_schema(responses={200: serializers.QualificationMessageSerializer})
    def delete(self, request: Request, study: str, member: int) -> Response:
        """Take back the items that they have not finished."""
        rater = qualifying.qualified_rater(self.access, member)
        return Response(qualifying.take_back_qualification(self.access, rater))


@extend_schema(tags=["coaching"])
class QualifyingAPIView(SameRater, CoachingAPIView):
    """The rating API's routes, for one's own qualifying tasks."""

    right = write_right = Right.RATE

    def read(self, shape: type[Serializer[Any]], task: OwnTask) -> dict[str, Any]:
        return valid(shape, self.request.data, schema=self.access.study.schema, text=task.text, offset=task.start)


class OwnResultsAPI(QualifyingAPIView):
    pagination_class = None

    @extend_schema(responses=serializers.QualificationResultsSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Where you differed from the gold, in the rounds that you have finished. They can't be changed after this."""
        results = qualifying.show_results(self.access, user_of(request))
        return Response(serializers.QualificationResultsSerializer(results, many=True).data)


class NextAPI(QualifyingAPIView):
    pagination_class = None

    @extend_schema(parameters=[rating.NextTasksQuerySerializer], responses=rating.TaskSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Your next few qualifying tasks."""
        tasks = practising.next_tasks(self.access, **valid(rating.NextTasksQuerySerializer, request.query_params))
        return Response(list(map(Presenter(self.access).task, tasks)))


class CountsAPI(QualifyingAPIView):
    @extend_schema(responses=rating.TaskCountsSerializer)
    def get(self, request: Request, study: str) -> Response:
        """How many of your qualifying tasks are open, done and skipped, until you see their results."""
        return Response(practising.task_counts(self.access))


class TasksAPI(QualifyingAPIView):
    @extend_schema(
        parameters=[rating.OwnTasksQuerySerializer], responses=serializers.QualifyingTaskLineSerializer(many=True)
    )
    def get(self, request: Request, study: str) -> Response:
        """The qualifying tasks that you can still change, the last first."""
        states = valid(rating.OwnTasksQuerySerializer, request.query_params).get("state") or Task.State.values
        tasks = practising.tasks_in_hand(self.access).filter(state__in=states).reverse()
        return self.get_paginated_response(self.page(tasks.values("id", "state")))


class TaskAPI(QualifyingAPIView):
    @extend_schema(responses=rating.TaskSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """One of your qualifying tasks."""
        [task] = practising.logged(self.access, [practising.own_task(self.access, pk)])
        return Response(Presenter(self.access).task(task))

    @extend_schema(
        request=rating.TaskSaveSerializer,
        responses={200: rating.TaskSavedSerializer, 409: OpenApiResponse(description="Another save came between.")},
    )
    def put(self, request: Request, study: str, pk: int) -> Response:
        """Replace your judgments, as on any task."""
        task = practising.own_task(self.access, pk)
        return Response(practising.save_task(self.access, task, **self.read(rating.TaskSaveSerializer, task))._asdict())


class PrelabelAPI(QualifyingAPIView):
    @extend_schema(request=rating.TaskSpanSerializer, responses=rating.TaskMentionSerializer)
    def post(self, request: Request, study: str, pk: int) -> Response:
        """The concept of a span that you mean to add. No labels are suggested, and nothing is saved."""
        task = practising.own_task(self.access, pk)
        span = self.read(rating.TaskSpanSerializer, task)["span"]
        return Response(Presenter(self.access).marked_span(task, span, None))


class SurroundingsAPI(QualifyingAPIView):
    @extend_schema(responses=rating.SurroundingsSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """The text on either side of a sentence."""
        return Response(surroundings(self.access, practising.own_task(self.access, pk))._asdict())
