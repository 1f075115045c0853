"""The rule editor, and the parts of it that follow each edit."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.corpus.models import Algorithm
from annotator.corpus.preannotating import algorithm_choices
from annotator.reports.options import read
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.workbench import drafts, entries, requests
from annotator.workbench.algorithms import Kind
from annotator.workbench.trying import try_rules
from assertion import ATTRIBUTES, DEFAULT_ALGORITHM, InputError

GLANCE, PAGE = 5, 25  # sentences of each list at first, and of one that is asked for


@study_view(Right.MANAGE)
def editor_page(request: HttpRequest, access: Access) -> HttpResponse:
    """A POST discards the person's draft."""
    base, rule = request.GET.get("algorithm") or DEFAULT_ALGORITHM, request.GET.get("rule", "")
    if not (origin := algorithm_choices(access).get(base)):
        messages.warning(request, "That algorithm has no rules here to edit. Start from one of these.")
        return redirect("workbench", access.study.slug)
    if request.method == "POST":
        drafts.discard_draft(access, base)
        return redirect(request.get_full_path())
    copy = drafts.working_copy(access, base)
    kind = origin.kind if isinstance(origin, Algorithm) else None
    return study_page(
        request,
        access,
        "workbench/editor.html",
        base=base,
        copy=copy,
        rule=rule,
        line=copy.line_of(rule),
        of_model=kind == Kind.MODEL,
        name=base.rpartition(" v")[0] if kind == Kind.RULES else f"my {base}",
        kinds=entries.KINDS,
        directions=entries.DIRECTIONS,
        sections=entries.SECTIONS,
        attributes=ATTRIBUTES,
    )


@study_view(Right.MANAGE, ("POST",))
def trial_part(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        asked = read(requests.PagedRules, request.POST)
        trial = try_rules(access, asked["base"], asked.get("source", ""))
    except InputError as error:
        return _fault(request, access, error)
    chosen, lists = asked.get("mentions"), []
    # Errors that the edit didn't touch are shown only when asked for, since seeing one ends a rater's blindness to it.
    for name in [chosen] if chosen else [name for name in requests.LISTS if name != "wrong"]:
        page = Paginator(trial.lists[name], PAGE if chosen else GLANCE).get_page(asked["page"])
        if chosen or page.object_list:
            lists.append((name, *requests.LISTS[name], page, trial.examples(list(page))))
    return study_page(request, access, "workbench/trial.html", **trial.summary(), lists=lists, chosen=chosen)


@study_view(Right.MANAGE, ("POST",))
def proposals_part(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        asked = read(requests.EditedRules, request.POST)
        proposals = try_rules(access, asked["base"], asked.get("source", "")).proposals()
    except InputError as error:
        return _fault(request, access, error)
    rows = [(proposal, entries.DIRECTIONS[proposal.direction]) for proposal in proposals]
    return study_page(request, access, "workbench/proposals.html", proposals=rows)


def _fault(request: HttpRequest, access: Access, error: InputError) -> HttpResponse:
    return study_page(request, access, "workbench/fault.html", status=400, error=error)
