"""The Notes tab, a study's pre-annotator and vocabulary, and Try it."""

import secrets

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.adjudication import viewing
from annotator.adjudication.viewing import find_document, reason
from annotator.audit.recording import audit
from annotator.common.pages import refusals_on
from annotator.corpus import browsing, preannotating, vocabularies
from annotator.corpus.concept_list import ConceptList
from annotator.corpus.forms import (
    ConceptSearchForm,
    PreannotatorForm,
    SearchForm,
    SearchPlaceForm,
    TryForm,
    VocabularyForm,
    VocabularyReadingForm,
)
from annotator.corpus.runs import preannotator
from annotator.corpus.try_it import DESCRIPTIONS, ask_slow, compare_algorithms, find_slow_job
from annotator.exchange import correcting, uploading
from annotator.exchange.forms import UploadForm
from annotator.jobs.files import receive
from annotator.jobs.watching import recent_jobs
from annotator.studies import deleting
from annotator.studies.access import Access, Right
from annotator.studies.forms import ConfirmForm
from annotator.studies.web import study_page, study_view, user_of

REMEMBERED_SEARCHES = 20


@study_view(Right.MANAGE)
def delete_document_page(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    document, patient = find_document(access, pk), None
    if "whole_patient" in request.GET:
        patient = deleting.patient_of(document)
    form = ConfirmForm(request, patient or document.name)
    what = f"every note of {access.study.group_by} {patient}" if patient else document.name
    if form.is_valid():
        with refusals_on(form, "confirm"):
            deleting.delete_document(access, document, form.cleaned_data["confirm"], whole_patient=bool(patient))
            messages.success(request, f"Deleted {what}.")
            return redirect("notes", access.study.slug)
    losses = deleting.goes_with_document(document, whole_patient=bool(patient))
    return study_page(request, access, "studies/delete.html", form=form, document=document, what=what, losses=losses)


@study_view(Right.MANAGE)
def notes_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with refusals_on(form, "file"):
            upload = receive(access, "notes", form.cleaned_data["file"])
            preview = "upload-correction" if "correct" in request.POST else "upload"
            return redirect(preview, access.study.slug, upload.token)
    page = Paginator(browsing.document_keys(access), browsing.PAGE_SIZE).get_page(request.GET.get("page"))
    return study_page(
        request,
        access,
        "corpus/notes.html",
        form=form,
        page=page,
        documents=browsing.listed(access, page),
        unfinished=access.study.imports.filter(done__lt=F("total")).last(),
        waiting=uploading.waiting_uploads(access),
        jobs=recent_jobs(access, uploading.import_job, correcting.correction_job),
    )


@study_view(Right.MANAGE)
def search_page(request: HttpRequest, access: Access) -> HttpResponse:
    """The search words may be a patient's name, so they are kept in the session and never put in the address."""
    searches, form = request.session.get("searches", {}), SearchForm(request.POST)
    if form.is_valid() and any(form.cleaned_data.values()):
        key = secrets.token_hex(16)
        request.session["searches"] = dict([*searches.items(), (key, form.cleaned_data)][-REMEMBERED_SEARCHES:])
        return redirect(f"{request.path}?search={key}")
    key, place = request.GET.get("search", ""), SearchPlaceForm(request.GET)
    if key not in searches or not place.is_valid():
        return redirect("notes", access.study.slug)
    found = browsing.search(access, **searches[key], after=place.cleaned_data["after"] or 0)
    return study_page(
        request,
        access,
        "corpus/found_rows.html" if "HX-Request" in request.headers else "corpus/search.html",
        **searches[key],
        documents=browsing.listed(access, found.keys),
        next=found.next,
        shown=(place.cleaned_data["shown"] or 0) + len(found.keys),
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
        audit(access, "viewed document", document.name)
    mentions, concepts = labels.mentions if labels else [], ConceptList(access.study)
    viewing.hide_usual_labels(access.study, mentions)
    questions = {question.name: question.text for question in access.study.schema.questions}
    return study_page(
        request,
        access,
        "corpus/document.html",
        document=document,
        patient=deleting.patient_of(document),
        meta=list(document.meta.items()),
        layer=layer,
        labels=labels,
        mentions=mentions,
        explained=[
            (
                mention,
                document.text[mention.start : mention.end],
                viewing.concept_name(concepts, mention),
                viewing.reason(document.text, mention),
            )
            for mention in mentions
        ],
        answers=[
            (questions[each["question"]], each["answer"], document.text[each["start"] : each["end"]])
            for each in (labels.answers if labels else ())
        ],
        has_gold=viewing.has_gold(access, document),
        unfinished=access.unfinished().filter(item__document=document).exists(),
    )


@study_view(Right.MANAGE)
def preannotation_page(request: HttpRequest, access: Access) -> HttpResponse:
    action = request.POST.get("action")
    choice = PreannotatorForm(access, request.POST if action == "choose" else None)
    upload = VocabularyForm(request.POST, request.FILES) if action == "upload" else VocabularyForm()
    form = choice if action == "choose" else upload
    if form.is_valid():
        given = form.cleaned_data
        with refusals_on(form):
            if form is choice:
                preannotating.change_preannotation(access, given["algorithm"], given["vocabulary"])
                return redirect("preannotation", access.study.slug)
            return redirect("vocabulary-upload", access.study.slug, receive(access, "vocabulary", given["file"]).token)
    jobs = recent_jobs(access, preannotating.refresh, vocabularies.vocabulary_job, most=2)
    return study_page(request, access, "corpus/preannotation.html", choice=choice, upload=upload, jobs=jobs)


@study_view(Right.MANAGE)
def vocabulary_upload_page(request: HttpRequest, access: Access, token: str) -> HttpResponse:
    back, action = redirect("preannotation", access.study.slug), request.POST.get("action")
    try:
        upload = vocabularies.find_upload(access, token)
        name = upload.name
    except Http404:
        messages.info(request, "That vocabulary has been loaded or removed.")
        return back
    if upload.job():
        return back
    if action == "discard":
        upload.remove()
        return back
    given = VocabularyReadingForm.corrections(request.POST)
    options = vocabularies.options_from(given)
    found = vocabularies.preview_upload(upload, options)
    if action == "load" and not found.error:
        vocabularies.start_loading(access, upload, options)
        return back
    form = VocabularyReadingForm(found, given)
    return study_page(request, access, "corpus/vocabulary_upload.html", name=name, found=found, form=form)


@study_view(Right.MANAGE, ("GET",))
def vocabulary_page(request: HttpRequest, access: Access) -> HttpResponse:
    form, vocabulary = ConceptSearchForm(request.GET), preannotator(access.study).vocabulary
    words = form.cleaned_data["words"] if form.is_valid() else ""
    found = vocabularies.concept_index(vocabulary).search(words)
    page = Paginator(found, browsing.PAGE_SIZE).get_page(request.GET.get("page"))
    return study_page(request, access, "corpus/vocabulary.html", vocabulary=vocabulary, words=words, page=page)


@require_http_methods(["GET", "POST"])
def try_page(request: HttpRequest) -> HttpResponse:
    form, user = TryForm(request.POST if request.method == "POST" else None), user_of(request)
    if form.is_valid():
        text = form.cleaned_data["text"].replace("\r\n", "\n")
        with refusals_on(form, "text"):
            job = ask_slow(user, text) if "slow" in request.POST else find_slow_job(user, form.cleaned_data["job"])
            results = compare_algorithms(user, text, job)
            rows = [
                {
                    "words": text[each[0].start : each[0].end],
                    "code": each[0].code,
                    "verdicts": [(mention, reason(text, mention)) for mention in each],
                    "differ": any(len({m.get(name) for m in each} - {None}) > 1 for name in each[0].labels()),
                }
                for each in zip(*results.values(), strict=True)
            ]
            columns = [(name, DESCRIPTIONS[name], mentions) for name, mentions in results.items()]
            shown = {"form": form, "text": text, "rows": rows, "columns": columns, "job": job}
            return render(request, "corpus/try.html", shown)
    return render(request, "corpus/try.html", {"form": form})
