"""The Notes tab: adding notes, the list of documents, and one document."""

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.corpus import browsing
from annotator.studies import audit
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.transfer import uploads, viewing
from annotator.transfer.pages.fields import FilesField
from annotator.transfer.pages.jobs import recent_jobs
from annotator.transfer.storage import receive
from assertion import InputError


class UploadForm(forms.Form):
    file = FilesField(
        label="Files of notes or labels to add",
        help_text="Text or Word files, a zip of them, a spreadsheet, or another tool's export. "
        "You will see how they are read before anything is imported.",
    )


class SearchForm(forms.Form):
    words = forms.CharField(max_length=200)
    after = forms.IntegerField(min_value=0, required=False)
    shown = forms.IntegerField(min_value=0, required=False)


@study_view(Right.MANAGE)
def notes_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            return redirect("upload", access.study.slug, receive(access, "notes", form.cleaned_data["file"]).token)
        except InputError as error:
            form.add_error("file", str(error))
    page = Paginator(browsing.document_keys(access), browsing.PAGE_SIZE).get_page(request.GET.get("page"))
    return study_page(
        request,
        access,
        "transfer/notes.html",
        form=form,
        page=page,
        documents=browsing.listed(access, page),
        waiting=uploads.waiting_uploads(access),
        jobs=recent_jobs(access, uploads.import_job),
    )


@study_view(Right.MANAGE)
def search_page(request: HttpRequest, access: Access) -> HttpResponse:
    """The words are posted, since they may be a patient's name, and an address is kept in histories and logs."""
    form = SearchForm(request.POST)
    if not form.is_valid():
        return redirect("notes", access.study.slug)
    words = form.cleaned_data["words"]
    found = browsing.search(access, words, form.cleaned_data["after"] or 0)
    return study_page(
        request,
        access,
        "transfer/found_rows.html" if "HX-Request" in request.headers else "transfer/search.html",
        words=words,
        documents=browsing.listed(access, found.keys),
        next=found.next,
        shown=(form.cleaned_data["shown"] or 0) + len(found.keys),
        full=len(found.keys) == browsing.PAGE_SIZE,
    )


@study_view(Right.READ)
def document_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """Labels are shown only on a POST, so that following a link never costs anyone their blindness."""
    document, layer = viewing.find_document(access, pk), request.POST.get("layer")
    if layer is not None and layer not in viewing.LAYERS:
        raise BadRequest
    labels = viewing.show_labels(access, document, layer) if layer else None
    if not labels:
        audit.log(access, "viewed document", document.name)
    mentions = labels.mentions if labels else []
    return study_page(
        request,
        access,
        "transfer/document.html",
        document=document,
        meta=list(document.meta.items()),
        layer=layer,
        labels=labels,
        mentions=mentions,
        explained=[
            (mention, document.text[mention.start : mention.end], viewing.reason(document.text, mention))
            for mention in mentions
        ],
        has_gold=bool(viewing.items_with_gold(access, document)),
        unfinished=access.unfinished().filter(item__document=document).exists(),
    )
