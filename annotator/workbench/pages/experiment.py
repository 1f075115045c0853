"""The 2012 experiment's button and results."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotator.jobs.watching import recent_jobs
from annotator.reports.exhibits.pages import present
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.workbench import experiments
from assertion import InputError
from assertion.papers.grounding.tables import exhibits_of
from assertion.papers.grounding.tasks import TASKS

EARLIER = 10


@study_view(Right.MANAGE)
def experiment_page(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    """The latest result, unless `pk` names another. A POST runs the experiment."""
    slug, stored = access.study.slug, experiments.experiments_of(access)
    if request.method == "POST":
        try:
            experiments.start_experiment(access)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("workbench-experiment", slug)
    jobs = recent_jobs(access, experiments.run, most=1)
    experiment = stored.first() if pk is None else get_object_or_404(stored, pk=pk)
    if not experiment:
        return study_page(request, access, "workbench/experiment.html", jobs=jobs)

    def file_url(key: str, suffix: str) -> str:
        return reverse("workbench-experiment-file", args=[slug, experiment.pk, key, suffix])

    tasks = {task.name: experiment.result["tasks"][task.name] for task in TASKS}
    ran = next(name for name, task in tasks.items() if not task["lacking"])
    chosen = asked if (asked := request.GET.get("task", "")) in tasks else ran
    *shown, last = [present(exhibit, file_url) for exhibit in exhibits_of(experiment.result, chosen)]
    return study_page(
        request,
        access,
        "workbench/experiment.html",
        jobs=jobs,
        experiment=experiment,
        others=stored.exclude(pk=experiment.pk).defer("result")[:EARLIER],
        tasks=tasks,
        task=tasks[chosen],
        exhibits=shown or [last],
        grid=shown and last,
    )


@study_view(Right.MANAGE, ("GET",))
def experiment_file(request: HttpRequest, access: Access, pk: int, key: str, suffix: str) -> HttpResponse:
    return experiments.exhibit_file(access, pk, key, suffix)
