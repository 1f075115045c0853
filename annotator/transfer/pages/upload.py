"""An upload's preview: how it would be read, corrections to that, and the start of its import."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.transfer import uploads
from annotator.transfer.pages.upload_form import ReadingForm, WhoseForm, reading_from
from annotator.transfer.storage import Folder
from assertion import InputError


@study_view(Right.MANAGE)
def upload_page(request: HttpRequest, access: Access, token: str) -> HttpResponse:
    try:
        upload = uploads.find_upload(access, token)
        if not upload.job():
            return _preview(request, access, upload)
    except Http404:
        messages.info(request, "That upload has been imported or removed.")
    return redirect("notes", access.study.slug)


def _preview(request: HttpRequest, access: Access, upload: Folder) -> HttpResponse:
    action, fault = request.POST.get("action"), None
    if action == "discard":
        uploads.discard(upload)
        return redirect("notes", access.study.slug)
    if request.method == "POST":
        try:
            uploads.correct(upload, reading_from(request.POST, uploads.reading_of(upload)))
        except ValueError:
            fault = "That correction was not understood, and has been left out."
    found = uploads.preview_upload(access, upload)
    if action == "import":
        # Nobody was asked whose labels they are if none were found, but a correction may have just found some.
        unasked = {"whose": "notes"} if not found.summary.mentions else {}
        whose = WhoseForm(found, unasked | request.POST.dict())
        if whose.is_valid() and found.ready and not fault:
            try:
                uploads.start_import(access, upload, whose.layer())
                return redirect("notes", access.study.slug)
            except InputError as error:
                whose.add_error("name", str(error))
    else:
        chosen = {name: request.POST.get(name) for name in ("whose", "name")} if "whose" in request.POST else None
        whose = WhoseForm(found, chosen=chosen)
    return study_page(
        request,
        access,
        "transfer/upload.html",
        upload=upload,
        found=found,
        fault=fault or found.error,
        has_labels=found.summary.mentions or not (found.complete or found.error),
        samples=[(each, each.meta.get(access.study.group_by)) for each in uploads.samples(access, found)],
        sample_length=uploads.SAMPLE_CHARACTERS,
        reading=ReadingForm(found, uploads.reading_of(upload).options.sheet),
        whose=whose,
    )
