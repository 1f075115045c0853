"""Watching and cancelling a background job."""

from django.db.models import QuerySet
from rest_framework import generics, status
from rest_framework.response import Response

from annotator.jobs.models import Job
from annotator.jobs.running import JobOrResult, cancel_job
from annotator.jobs.serializers import DoneSerializer, JobSerializer
from annotator.jobs.watching import find_job, jobs_of
from annotator.studies.web import user_of


class JobsAPI(generics.ListAPIView[Job]):
    """The background jobs that you started, newest first."""

    serializer_class = JobSerializer
    queryset = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return jobs_of(user_of(self.request)).defer("arguments").order_by("-pk")


class JobAPI(generics.RetrieveDestroyAPIView[Job]):
    """A background job that you started. DELETE cancels it, if it is `cancellable`."""

    serializer_class = JobSerializer

    def get_object(self) -> Job:
        return find_job(self.request, self.kwargs["pk"])

    def perform_destroy(self, instance: Job) -> None:
        cancel_job(instance)


def done_or_started(result: JobOrResult) -> Response:
    return Response(DoneSerializer(result).data) if isinstance(result, dict) else started(result)


def started(job: Job | None) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)
