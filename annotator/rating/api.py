"""The rating loop's API. Every route reaches the caller's own tasks alone."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from annotator.common.serializers import valid
from annotator.rating import serializers
from annotator.rating.listing import summaries, task_counts, task_ids
from annotator.rating.presenting import Presenter
from annotator.rating.reading import OwnTask, access_to_task, own_task
from annotator.rating.saving import save_task
from annotator.rating.serving import next_tasks, prelabel, serve_task, surroundings
from annotator.studies.access import Access, Right
from annotator.studies.web import StudyAPIView, user_of


def _query(request: Request, shape: type[Serializer[Any]]) -> dict[str, Any]:
    return valid(shape, request.query_params) if request.query_params else {}


@extend_schema(tags=["rating"])
class SameRater(APIView):
    """The screen sends its rater's id, so that it stops if someone else has signed in from another tab."""

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if request.META.get("HTTP_X_RATER") not in (None, str(request.user.pk)):
            raise NotAuthenticated("Someone else is signed in now.")


class RaterAPIView(SameRater, StudyAPIView):
    right = write_right = Right.RATE


class NextTasksAPI(RaterAPIView):
    """Your next few open tasks, in order. The list is empty when none is left."""

    pagination_class = None

    @extend_schema(parameters=[serializers.NextTasksQuerySerializer], responses=serializers.TaskSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        tasks = next_tasks(self.access, **_query(request, serializers.NextTasksQuerySerializer))
        return Response(list(map(Presenter(self.access).task, tasks)))


class OwnTasksAPI(RaterAPIView):
    """Your own tasks, the latest that you were given first."""

    @extend_schema(
        parameters=[serializers.OwnTasksQuerySerializer], responses=serializers.TaskSummarySerializer(many=True)
    )
    def get(self, request: Request, study: str) -> Response:
        query = _query(request, serializers.OwnTasksQuerySerializer)
        ids = self.paginate_queryset(task_ids(self.access, query.get("state", ())))
        return self.get_paginated_response(summaries(self.access, ids or []))


class TaskCountsAPI(RaterAPIView):
    """How many of your tasks are open, done and skipped."""

    @extend_schema(responses=serializers.TaskCountsSerializer)
    def get(self, request: Request, study: str) -> Response:
        return Response(task_counts(self.access))


class TaskAPIView(SameRater):
    access: Access

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.access = access_to_task(user_of(request), kwargs["task"])

    def read(self, shape: type[Serializer[Any]], task: OwnTask) -> dict[str, Any]:
        return valid(shape, self.request.data, schema=self.access.study.schema, text=task.text, offset=task.start)


class TaskAPI(TaskAPIView):
    @extend_schema(responses=serializers.TaskSerializer)
    def get(self, request: Request, task: int) -> Response:
        """One of your tasks, be it open, done or skipped."""
        return Response(Presenter(self.access).task(serve_task(self.access, task)))

    @extend_schema(
        request=serializers.TaskSaveSerializer,
        responses={
            200: serializers.TaskSavedSerializer,
            409: OpenApiResponse(description="Another save came between."),
        },
    )
    def put(self, request: Request, task: int) -> Response:
        """Replace your judgments. `done` needs all that is asked, and each fixed mention labelled or rejected."""
        own = own_task(self.access, task)
        return Response(save_task(self.access, own, **self.read(serializers.TaskSaveSerializer, own))._asdict())


class PrelabelAPI(TaskAPIView):
    """The engine's labels for a span that you mean to add (none if unaided), and its concept. This saves nothing."""

    @extend_schema(request=serializers.TaskSpanSerializer, responses=serializers.TaskMentionSerializer)
    def post(self, request: Request, task: int) -> Response:
        own = own_task(self.access, task)
        span = self.read(serializers.TaskSpanSerializer, own)["span"]
        return Response(Presenter(self.access).marked_span(own, span, prelabel(self.access, own, span)))


class SurroundingsAPI(TaskAPIView):
    """The text on either side of a sentence."""

    @extend_schema(responses=serializers.SurroundingsSerializer)
    def get(self, request: Request, task: int) -> Response:
        return Response(surroundings(self.access, own_task(self.access, task))._asdict())
