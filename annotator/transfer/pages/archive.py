"""Adding a study from its archive."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.studies.access import require_creator
from annotator.studies.web import user_of
from annotator.transfer.archive.uploading import start_archive_import
from assertion import InputError


class ArchiveForm(forms.Form):
    file = forms.FileField(label="Archive", help_text="The zip that a study's Export tab made.")
    name = forms.CharField(
        label="Name of the new study", max_length=100, required=False, help_text="Leave it empty to keep its name."
    )
    me = forms.CharField(
        label="Your name in the archive",
        max_length=150,
        required=False,
        help_text="If you took part on another server, this makes that work yours. Everyone else from there gets a "
        "new account, which they claim by an invitation from the Team page.",
    )


@require_http_methods(["GET", "POST"])
def import_archive_page(request: HttpRequest) -> HttpResponse:
    user = require_creator(user_of(request))
    form = ArchiveForm(request.POST, request.FILES) if request.method == "POST" else ArchiveForm()
    if form.is_valid():
        try:
            return redirect("job", start_archive_import(user, **form.cleaned_data).pk)
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "transfer/import_archive.html", {"form": form})
