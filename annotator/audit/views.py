from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET

from annotator.accounts.models import User
from annotator.audit.forms import AuditFilter, PositionForm
from annotator.audit.reading import events, export_events, study_names
from annotator.studies.access import Access, Right
from annotator.studies.web import study_view, user_of

PAGE_SIZE = 100


@study_view(Right.MANAGE, methods=("GET",))
def study_audit(request: HttpRequest, access: Access) -> HttpResponseBase:
    actors = access.study.memberships.values_list("user__username", flat=True)
    return _audit_page(request, access, access=access, study=access.study, actors=actors)


@require_GET
def server_audit(request: HttpRequest) -> HttpResponseBase:
    return _audit_page(request, user_of(request), actors=User.objects.values_list("username", flat=True))


def _audit_page(request: HttpRequest, who: Access | User, **context: object) -> HttpResponseBase:
    form, position = AuditFilter(request.GET), PositionForm(request.GET)
    found = events(who, **form.cleaned_data) if form.is_valid() else events(who).none()
    if "export" in request.GET and form.is_valid():
        return export_events(who, **form.cleaned_data)
    if position.is_valid():
        found = found.filter(pk__lt=position.cleaned_data["before"])
    page, names = list(found[: PAGE_SIZE + 1]), study_names()
    context |= {
        "form": form,
        "lines": [
            (event, names.get(event.study_id, f"(deleted study {event.study_id})")) for event in page[:PAGE_SIZE]
        ],
        "older": page[-2].pk if len(page) > PAGE_SIZE else None,
        "is_later_page": position.is_valid(),
    }
    return render(request, "audit/audit.html", context)
