"""The confirmations before a document or a study is deleted."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.transfer import deletion
from annotator.transfer.viewing import find_document
from assertion import InputError


class ConfirmForm(forms.Form):
    confirm = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, request: HttpRequest, name: str) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.fields["confirm"].label = f"To confirm, type {name}"


@study_view(Right.MANAGE)
def delete_document_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    document = find_document(access, pk)
    form = ConfirmForm(request, document.name)
    if form.is_valid():
        try:
            deletion.delete_document(access, document, form.cleaned_data["confirm"])
            messages.success(request, f"Deleted {document.name}.")
            return redirect("notes", access.study.slug)
        except InputError as error:
            form.add_error("confirm", str(error))
    losses = deletion.goes_with_document(document)
    return study_page(request, access, "transfer/delete.html", form=form, document=document, losses=losses)


@study_view(Right.MANAGE)
def delete_study_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = ConfirmForm(request, access.study.name)
    if form.is_valid():
        try:
            job = deletion.delete_study(access, form.cleaned_data["confirm"])
            return redirect("job", job.pk) if job else redirect("home")
        except InputError as error:
            form.add_error("confirm", str(error))
    return study_page(request, access, "transfer/delete.html", form=form, losses=deletion.goes_with_study(access))
