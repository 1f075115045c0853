"""Previewing an upload, correcting fields, the list of imports, the Export tab, and adding a study from its archive."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from annotator.common.pages import refusals_on, refusals_shown
from annotator.exchange import correcting, downloading, runs, undoing, uploading
from annotator.exchange.archive.uploading import start_archive_import
from annotator.exchange.corrected_fields import CorrectedFields, fields_reading
from annotator.exchange.forms import (
    ArchiveForm,
    CorrectionForm,
    ExportForm,
    ReadingForm,
    TakingBackForm,
    WhoseForm,
    reading_from,
)
from annotator.exchange.layers import Layer
from annotator.jobs.files import Folder
from annotator.jobs.watching import recent_jobs
from annotator.studies.access import Access, Right, require_creator
from annotator.studies.web import study_page, study_view, user_of
from assertion import InputError, formats

IMPORTS_A_PAGE = 50


@require_http_methods(["GET", "POST"])
def import_archive_page(request: HttpRequest) -> HttpResponse:
    user = require_creator(user_of(request))
    form = ArchiveForm(request.POST, request.FILES) if request.method == "POST" else ArchiveForm()
    if form.is_valid():
        with refusals_on(form):
            return redirect("job", start_archive_import(user, **form.cleaned_data).pk)
    return render(request, "exchange/import_archive.html", {"form": form})


@study_view(Right.MANAGE)
def export_page(request: HttpRequest, access: Access) -> HttpResponse:
    action = request.POST.get("action")
    form = ExportForm(access, request.POST if action == "export" else None, initial=request.GET.dict())
    with refusals_shown(request):
        if action == "archive":
            downloading.start_archiving(access)
        elif form.is_valid():
            layer, level = Layer.parse(form.cleaned_data["layer"]), form.cleaned_data.get("level") or "mention"
            downloading.start_export(access, layer, form.cleaned_data["format"], level)
    if request.method == "POST" and not form.errors:
        chosen = form.cleaned_data if form.is_bound else {}  # so that the menus stay as they were
        return redirect(reverse("export", args=[access.study.slug], query=chosen))
    return study_page(
        request,
        access,
        "exchange/export.html",
        form=form,
        jobs=recent_jobs(access, downloading.export_job, downloading.archive_job, most=5),
        has_documents=access.documents().exists(),
        unfinished=access.unfinished().count(),
    )


@study_view(Right.MANAGE, ("GET",))
def download_page(request: HttpRequest, access: Access, token: str) -> HttpResponseBase:
    try:
        return downloading.download(access, token)
    except InputError as error:
        messages.error(request, str(error))
    except Http404:
        messages.error(request, "That export is no longer on the server. Export again.")
    return redirect("export", access.study.slug)


@study_view(Right.MANAGE)
def upload_page(request: HttpRequest, access: Access, token: str) -> HttpResponse:
    return _with_upload(_preview, request, access, token)


@study_view(Right.MANAGE)
def correction_page(request: HttpRequest, access: Access, token: str = "") -> HttpResponse:
    return _with_upload(_correction, request, access, token) if token else _correction(request, access, None)


def _with_upload(
    page: Callable[[HttpRequest, Access, Folder], HttpResponse], request: HttpRequest, access: Access, token: str
) -> HttpResponse:
    try:
        upload = uploading.find_upload(access, token)
        if not upload.job():
            return page(request, access, upload)
    except Http404:
        messages.info(request, "That upload has been imported or removed.")
    return redirect("notes", access.study.slug)


@study_view(Right.MANAGE)
def imports_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = TakingBackForm(request.POST)
    if request.method == "POST" and form.is_valid():
        with refusals_shown(request):
            if run := form.cleaned_data["run"]:
                runs.delete_run(access, run)
                messages.success(request, f"Deleted the run {run}.")
            elif isinstance(result := undoing.start_undoing(access, form.cleaned_data["undo"] or 0), dict):
                messages.success(request, result["message"])
        return redirect("imports", access.study.slug)
    imports = access.study.imports.select_related("author").order_by("-pk")
    return study_page(
        request,
        access,
        "exchange/imports.html",
        page=Paginator(imports, IMPORTS_A_PAGE).get_page(request.GET.get("page")),
        runs=runs.imported_runs(access),
        jobs=recent_jobs(access, undoing.undo_import, uploading.import_job, most=1),
    )


@study_view(Right.MANAGE, ("GET",))
def unplaced_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    run = get_object_or_404(runs.imported_runs(access), pk=pk)
    page = Paginator(runs.with_unplaced(access, run), IMPORTS_A_PAGE).get_page(request.GET.get("page"))
    return study_page(
        request, access, "exchange/unplaced.html", run=run, page=page, rows=runs.show_unplaced(access, page)
    )


def _take_reading(request: HttpRequest, access: Access, upload: Folder) -> str | None:
    """Keep the posted changes to how the upload is read. Returns the fault, if they make no sense."""
    if request.method == "POST":
        try:
            uploading.correct(upload, reading_from(request.POST, uploading.reading_of(access, upload)))
        except ValueError:
            return "That correction was not understood, and has been left out."
    return None


def _correction(request: HttpRequest, access: Access, upload: Folder | None) -> HttpResponse:
    study, fields = access.study, CorrectedFields()
    shown: dict[str, Any] = {"upload": upload}
    if upload:
        shown["fault"], reading = _take_reading(request, access, upload), uploading.reading_of(access, upload)
        start = formats.preview(upload.content, reading.format, fields_reading(study, reading.options), limit=1)
        shown["reading"] = ReadingForm(start, reading.options)
    try:
        fields = correcting.fields_of(access, upload)
    except InputError as error:
        shown["fault"] = str(error)
    form = CorrectionForm(study, fields.names, request.POST)
    if not shown.get("fault") and form.is_valid():
        with refusals_on(form):
            if request.POST.get("action") == "correct":
                correcting.start_correcting(access, upload, **form.cleaned_data)
                return redirect("notes", study.slug)
            shown["found"] = correcting.preview_correction(access, fields, **form.cleaned_data)
    return study_page(request, access, "exchange/correction.html", form=form, **shown)


def _preview(request: HttpRequest, access: Access, upload: Folder) -> HttpResponse:
    action = request.POST.get("action")
    if action == "discard":
        uploading.discard(upload)
        return redirect("notes", access.study.slug)
    fault = _take_reading(request, access, upload)
    found, counts, faults = uploading.preview_upload(access, upload)
    options, labelled = uploading.reading_of(access, upload).options, found.summary.mentions or found.summary.labelled
    if action == "import":
        # Nobody was asked whose labels they are if none were found, but a correction may have just found some.
        whose = WhoseForm(access.study, found, ({} if labelled else {"whose": "notes"}) | request.POST.dict())
        if whose.is_valid() and found.ready and not fault and (options.skip_faulty or not faults):
            with refusals_on(whose, "name"):
                take = whose.cleaned_data.get("take_attributes", False)
                uploading.start_import(access, upload, whose.layer(), take_attributes=take)
                return redirect("notes", access.study.slug)
    else:
        whose = WhoseForm(access.study, found, chosen=request.POST.dict() if "whose" in request.POST else None)
    only_labels = labelled and not counts.in_other_groups and not any(each.meta for each in found.documents)
    may_be_known = counts.known or ((counts.repeated or not counts.new) and access.documents().exists())
    return study_page(
        request,
        access,
        "exchange/upload.html",
        upload=upload,
        found=found,
        fault=fault or found.error,
        counts=counts,
        faults=faults,
        may_correct=may_be_known and not only_labels,
        has_labels=labelled or not (found.complete or found.error),
        samples=[(each, each.meta.get(access.study.group_by)) for each in uploading.samples(access, found)],
        sample_length=uploading.SAMPLE_CHARACTERS,
        reading=ReadingForm(found, options),
        whose=whose,
    )
