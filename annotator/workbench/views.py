"""The workbench's pages."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotator.adjudication.systems import suggesting_run
from annotator.common.pages import refusals_shown
from annotator.corpus.models import Algorithm
from annotator.corpus.preannotating import algorithm_choices, refresh
from annotator.jobs.watching import recent_jobs
from annotator.reports.exhibits.pages import present
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.workbench import drafting, editing, experimenting, forms, proposing, versioning
from annotator.workbench.comparing import LISTS, RuleComparison
from annotator.workbench.ordering import order_tasks, start_ordering
from annotator.workbench.sampling import withheld_gold
from annotator.workbench.training import start_training, train
from assertion import ALGORITHMS, DEFAULT_ALGORITHM, STANDARD, InputError
from assertion.papers.grounding.tables import exhibits_of
from assertion.papers.grounding.tasks import TASKS

GLANCE, PAGE = 5, 25  # sentences shown of each list at first, and on a page of the list that is opened
MISTAKES = 5  # kinds on a page
EARLIER = 10  # runs of the experiment
PAGE_OF = {Algorithm.Kind.RULES.value: "workbench", Algorithm.Kind.MODEL.value: "workbench-models"}


@study_view(Right.MANAGE)
def editor_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST discards the person's draft."""
    base, rule = request.GET.get("algorithm") or DEFAULT_ALGORITHM, request.GET.get("rule", "")
    if not (origin := algorithm_choices(access).get(base)):
        messages.warning(request, "That algorithm has no rules here to edit. Start from one of these.")
        return redirect("workbench", access.study.slug)
    if request.method == "POST":
        drafting.discard_draft(access, base)
        return redirect(request.get_full_path())
    copy = drafting.working_copy(access, base)
    kind = origin.kind if isinstance(origin, Algorithm) else None
    return study_page(
        request,
        access,
        "workbench/editor.html",
        base=base,
        copy=copy,
        rule=rule,
        line=copy.line_of(rule),
        of_model=kind == Algorithm.Kind.MODEL,
        name=base.rpartition(" v")[0] if kind == Algorithm.Kind.RULES else versioning.unused_name(access, f"my {base}"),
        kinds=editing.RULE_KINDS,
        directions=editing.DIRECTIONS,
        sections=editing.SECTIONS,
        attributes=STANDARD.values,
    )


@study_view(Right.MANAGE, ("POST",))
def trial_part(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        asked = _cleaned(forms.RulesForm(request.POST))
        comparison = RuleComparison(access, asked["base"], asked["source"])
    except InputError as error:
        return _fault(request, access, error)
    chosen, lists = asked["mentions"], []
    # Errors that the edit didn't touch are shown only when asked for, since the lead can't rate a seen item blind.
    for name in [chosen] if chosen else [name for name in LISTS if name != "wrong"]:
        page = Paginator(comparison.lists[name], PAGE if chosen else GLANCE).get_page(asked["page"])
        if chosen or page.object_list:
            lists.append((name, *LISTS[name], page, comparison.examples(list(page))))
    context = {"lists": lists, "chosen": chosen, "withheld": withheld_gold(access)}
    return study_page(request, access, "workbench/trial.html", **comparison.summary(), **context)


@study_view(Right.MANAGE, ("POST",))
def mistakes_part(request: HttpRequest, access: Access) -> HttpResponse:
    """A page of the kinds of mistake; or with `mistake`, that one's sentences and fix, which take longer."""
    try:
        asked = _cleaned(forms.RulesForm(request.POST))
        comparison = RuleComparison(access, asked["base"], asked["source"])
        if asked["mistake"] is not None:
            fix, examples = comparison.explain(asked["mistake"])
            kind = comparison.mistakes[asked["mistake"]]
            return study_page(request, access, "workbench/fix.html", kind=kind, fix=fix, examples=examples)
    except InputError as error:
        return _fault(request, access, error)
    page = Paginator(list(enumerate(comparison.mistakes)), MISTAKES).get_page(asked["page"])
    return study_page(request, access, "workbench/mistakes.html", page=page, mentions=len(comparison.gold))


@study_view(Right.MANAGE, ("POST",))
def proposals_part(request: HttpRequest, access: Access) -> HttpResponse:
    """Starts the job, or with `job` says how far it has come: 202 until it ends."""
    try:
        asked = _cleaned(forms.RulesForm(request.POST))
        job = proposing.proposals_job(access, asked["job"]) or proposing.start_proposing(access, asked["source"])
    except InputError as error:
        return _fault(request, access, error)
    rows = [(cue, editing.DIRECTIONS[cue["direction"]]) for cue in (job.result or {}).get("proposals", ())]
    return study_page(request, access, "workbench/proposals.html", 202 if job.active else 200, job=job, proposals=rows)


def _cleaned(form: Form) -> dict[str, Any]:
    for name, errors in form.errors.items():
        raise InputError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


def _fault(request: HttpRequest, access: Access, error: InputError) -> HttpResponse:
    return study_page(request, access, "workbench/fault.html", status=400, error=error)


@study_view(Right.MANAGE)
def rules_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST is an upload."""
    if request.method == "POST":
        return _attempt(request, access, Algorithm.Kind.RULES, lambda: _upload(request, access, Algorithm.Kind.RULES))
    drafts, jobs = (
        drafting.drafts_of(access).defer("source").order_by("-changed_at"),
        recent_jobs(access, refresh, most=1),
    )
    return _listing(request, access, Algorithm.Kind.RULES, "workbench/rules.html", drafts=drafts, jobs=jobs)


@study_view(Right.MANAGE)
def models_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST is an upload."""
    if request.method == "POST":
        return _attempt(request, access, Algorithm.Kind.MODEL, lambda: _upload(request, access, Algorithm.Kind.MODEL))
    bases = [*reversed(ALGORITHMS), *map(str, versioning.versions(access).filter(kind=Algorithm.Kind.RULES))]
    jobs = recent_jobs(access, train, order_tasks, refresh)
    return _listing(request, access, Algorithm.Kind.MODEL, "workbench/models.html", bases=bases, jobs=jobs)


@study_view(Right.MANAGE, ("POST",))
def train_action(request: HttpRequest, access: Access) -> HttpResponse:
    return _attempt(
        request,
        access,
        Algorithm.Kind.MODEL,
        lambda: start_training(access, **_cleaned(forms.TrainingForm(request.POST))),
    )


@study_view(Right.MANAGE, ("POST",))
def preannotator_action(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    algorithm = versioning.version(access, pk)
    return _attempt(request, access, algorithm.kind, lambda: versioning.make_preannotator(access, algorithm))


@study_view(Right.MANAGE, ("POST",))
def ordering_action(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return _attempt(
        request, access, Algorithm.Kind.MODEL, lambda: start_ordering(access, versioning.version(access, pk))
    )


@study_view(Right.MANAGE, ("GET",))
def algorithm_file(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return versioning.download(access, versioning.version(access, pk))


def _upload(request: HttpRequest, access: Access, kind: str) -> None:
    saved = versioning.upload(access, kind=kind, **_cleaned(forms.UploadForm(request.POST, request.FILES)))
    messages.success(request, f"Added {saved}. Raters don't get its suggestions until you give it to them.")


def _attempt(request: HttpRequest, access: Access, kind: str, action: Callable[[], object]) -> HttpResponse:
    with refusals_shown(request):
        action()
    return redirect(PAGE_OF[kind], access.study.slug)


def _listing(request: HttpRequest, access: Access, kind: str, template: str, **context: Any) -> HttpResponse:
    page = Paginator(versioning.versions(access).filter(kind=kind), 20).get_page(request.GET.get("page"))
    listed = versioning.summaries(access, list(page))
    saved = next((each for each in listed if str(each["id"]) == request.GET.get("saved")), None)
    run = suggesting_run(access.study)
    context |= {"saved": saved, "suggesting": run or DEFAULT_ALGORITHM, "default": DEFAULT_ALGORITHM}
    return study_page(request, access, template, page=page, versions=listed, **context)


@study_view(Right.MANAGE)
def experiment_page(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    """The latest result, unless `pk` names another. A POST runs the experiment."""
    slug, stored = access.study.slug, experimenting.experiments_of(access)
    if request.method == "POST":
        with refusals_shown(request):
            experimenting.start_experiment(access)
        return redirect("workbench-experiment", slug)
    jobs = recent_jobs(access, experimenting.run, most=1)
    experiment = stored.first() if pk is None else get_object_or_404(stored, pk=pk)
    if not experiment:
        return study_page(request, access, "workbench/experiment.html", jobs=jobs)

    def file_url(key: str, suffix: str) -> str:
        return reverse("workbench-experiment-file", args=[slug, experiment.pk, key, suffix])

    with refusals_shown(request), experimenting.showing_result():
        tasks = {task.name: experiment.result["tasks"][task.name] for task in TASKS}
        ran = [name for name, task in tasks.items() if not task["lacking"]]
        chosen = asked if (asked := request.GET.get("task", "")) in tasks else ran[0]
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
    return study_page(request, access, "workbench/experiment.html", jobs=jobs)


@study_view(Right.MANAGE, ("GET",))
def experiment_file(request: HttpRequest, access: Access, pk: int, key: str, suffix: str) -> HttpResponse:
    return experimenting.exhibit_file(access, pk, key, suffix)
