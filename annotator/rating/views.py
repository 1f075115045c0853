from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.crypto import salted_hmac

from annotator.assignment.models import Task
from annotator.rating.checking import MAX_REMARK
from annotator.rating.choices import screen_choices
from annotator.rating.listing import summaries, task_counts, task_ids
from annotator.studies.access import Access, Right
from annotator.studies.guidelines import current_guidelines, guidelines_html
from annotator.studies.web import study_page, study_view, user_of

PAGE_SIZE = 50


@study_view(Right.RATE, methods=("GET",))
def rate(request: HttpRequest, access: Access) -> HttpResponse:
    slug = access.study.slug
    urls = {
        "task": reverse("api-task", args=[0]).removesuffix("0/"),
        "next": reverse("api-next", args=[slug]),
        "tasks": reverse("api-my-tasks", args=[slug]),
        "counts": reverse("api-my-task-counts", args=[slug]),
    }
    return rating_screen(request, access, "rating/rate.html", task_counts(access), urls)


def rating_screen(
    request: HttpRequest,
    access: Access,
    template: str,
    counts: dict[str, int],
    urls: dict[str, str],
    reader: str = "the adjudicator",
) -> HttpResponse:
    """The screen's frame. Its script fetches the tasks from `urls`, so this holds no note text.

    `reader` is who reads the rater's comments and reasons for skipping.
    """
    user, guidelines = user_of(request), current_guidelines(access.study)
    rated_under = access.tasks().filter(version__gt=0).aggregate(latest=Max("guidelines_version"))["latest"]
    setup = {
        "guidelinesRatedUnder": rated_under or guidelines.version,
        "counts": counts,
        "reader": reader,
        "rater": user.pk,
        # Ids and addresses repeat between installations, and after a restore an id may be another person's.
        "owner": salted_hmac("unsaved work", f"{user.pk} {user.date_joined} {urls['next']}").hexdigest(),
        "urls": urls | {"guidelines": reverse("api-guidelines", args=[access.study.slug])},
    }
    return study_page(
        request,
        access,
        template,
        setup=setup,
        choices=screen_choices(access.study),
        guidelines=guidelines,
        guidelines_html=guidelines_html(guidelines),
        max_remark=MAX_REMARK,
    )


@study_view(Right.RATE, methods=("GET",))
def own_tasks(request: HttpRequest, access: Access) -> HttpResponse:
    state = request.GET.get("state")
    states = [state] if state in (Task.State.DONE, Task.State.SKIPPED) else [Task.State.DONE, Task.State.SKIPPED]
    page = Paginator(task_ids(access, states), PAGE_SIZE).get_page(request.GET.get("page"))
    return study_page(
        request,
        access,
        "rating/tasks.html",
        page=page,
        tasks=summaries(access, list(page)),
        counts=task_counts(access),
        state=state if len(states) == 1 else "",
    )
