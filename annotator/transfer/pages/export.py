"""The Export tab."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.transfer import downloads
from annotator.transfer.exporting import WRITABLE, layer_choices
from annotator.transfer.layers import Layer
from annotator.transfer.pages.jobs import recent_jobs
from assertion import InputError


class ExportForm(forms.Form):
    def __init__(self, access: Access, data: Any = None) -> None:
        super().__init__(data)
        groups = [(title, list(layers.items())) for title, layers in layer_choices(access).items() if layers]
        self.fields["layer"] = forms.ChoiceField(label="Labels", choices=groups)
        formats = [(name, format.description) for name, format in WRITABLE.items()]
        self.fields["format"] = forms.ChoiceField(choices=formats)


@study_view(Right.MANAGE)
def export_page(request: HttpRequest, access: Access) -> HttpResponse:
    action = request.POST.get("action")
    form = ExportForm(access, request.POST if action == "export" else None)
    try:
        if action == "archive":
            downloads.start_archiving(access)
        elif form.is_valid():
            downloads.start_export(access, Layer.parse(form.cleaned_data["layer"]), form.cleaned_data["format"])
    except InputError as error:
        messages.error(request, str(error))
    if request.method == "POST" and not form.errors:
        return redirect("export", access.study.slug)
    return study_page(
        request,
        access,
        "transfer/export.html",
        form=form,
        jobs=recent_jobs(access, downloads.export_job, downloads.archive_job, most=5),
        has_documents=access.documents().exists(),
        unfinished=access.unfinished().count(),
    )


@study_view(Right.MANAGE, ("GET",))
def download_page(request: HttpRequest, access: Access, token: str) -> HttpResponseBase:
    try:
        return downloads.download(access, token)
    except InputError as error:
        messages.error(request, str(error))
    except Http404:
        messages.error(request, "That export is no longer on the server. Export again.")
    return redirect("export", access.study.slug)
