"""Watching and cancelling a background job, from a page or the API."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh
from rest_framework import generics, serializers
from rest_framework.request import Request

from annotator.studies.access import jobs_of
from annotator.studies.jobs import cancel_job
from annotator.studies.models import Job
from annotator.studies.web import user_of


def find_job(request: HttpRequest | Request, pk: int) -> Job:
    return get_object_or_404(jobs_of(user_of(request)), pk=pk)


@require_http_methods(["GET", "POST"])
def job_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = find_job(request, pk)
    if request.method == "POST":
        cancel_job(job)
        return redirect("job", pk)
    if "HX-Request" not in request.headers:
        return render(request, "studies/job_page.html", {"job": job})
    # The page round the progress bar has new things to show once the job ends.
    return render(request, "studies/job.html", {"job": job}) if job.active else HttpResponseClientRefresh()


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "done", "total", "message", "result", "cancellable", "created_at"]
        read_only_fields = fields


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
