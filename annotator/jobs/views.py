from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from annotator.jobs.running import cancel_job
from annotator.jobs.watching import find_job


@require_http_methods(["GET", "POST"])
def job_page(request: HttpRequest, pk: int) -> HttpResponse:
    job = find_job(request, pk)
    if request.method == "POST":
        cancel_job(job)
        return HttpResponseClientRefresh() if "HX-Request" in request.headers else redirect("job", pk)
    if "HX-Request" not in request.headers:
        return render(request, "jobs/job_page.html", {"job": job})
    # When the job ends, reload the whole page, so that it shows the job's result.
    return render(request, "jobs/job.html", {"job": job}) if job.active else HttpResponseClientRefresh()
