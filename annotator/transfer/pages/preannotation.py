"""The study's pre-annotator and vocabulary."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.common.wording import counted
from annotator.corpus import preannotation
from annotator.corpus.runs import preannotator
from annotator.studies.access import Access, Right
from annotator.studies.web import study_page, study_view
from annotator.transfer import vocabularies
from annotator.transfer.pages.fields import FilesField
from annotator.transfer.pages.jobs import recent_jobs
from annotator.transfer.trial import DESCRIPTIONS
from assertion import InputError


class PreannotatorForm(forms.Form):
    def __init__(self, access: Access, data: Any = None) -> None:
        super().__init__(data)
        run = preannotator(access.study)
        self.fields["algorithm"] = forms.ChoiceField(
            choices=[
                (name, f"{name}: {DESCRIPTIONS.get(name, 'made in the workbench')}")
                for name in preannotation.algorithm_choices(access)
            ],
            initial=run.name,
            help_text="It suggests each mention's labels.",
        )
        own = access.study.vocabularies.defer("content").order_by("-pk")
        self.fields["vocabulary"] = forms.TypedChoiceField(
            choices=[
                ("", "The default: ICD-10-CM and everyday clinical terms"),
                *((each.pk, f"{each.name}: {counted(each.size, 'term')}, {each.created_at:%d %b %Y}") for each in own),
            ],
            coerce=int,
            empty_value=None,
            required=False,
            initial=run.vocabulary_id,
            help_text="Its terms are the mentions that are found, in notes that came without spans.",
        )


class VocabularyForm(forms.Form):
    file = FilesField(
        label="Vocabulary file",
        help_text="A list with a term on each line, a CSV table with a code beside each term, an OBO ontology, "
        "or UMLS's MRCONSO.RRF and MRSTY.RRF (both files, or a zip of them).",
    )

    def __init__(self, *data: Any) -> None:
        super().__init__(*data)
        for name, label in vocabularies.UMLS_FIELDS.items():
            self.fields[name] = forms.CharField(label=label, required=False, initial=vocabularies.UMLS_PRESET[name])


@study_view(Right.MANAGE)
def preannotation_page(request: HttpRequest, access: Access) -> HttpResponse:
    action = request.POST.get("action")
    choice = PreannotatorForm(access, request.POST if action == "choose" else None)
    upload = VocabularyForm(request.POST, request.FILES) if action == "upload" else VocabularyForm()
    form = choice if action == "choose" else upload
    if form.is_valid():
        given = form.cleaned_data
        try:
            if form is choice:
                preannotation.change_preannotation(access, given["algorithm"], given["vocabulary"])
            else:
                vocabularies.start_vocabulary_upload(access, given["file"], vocabularies.umls_filter(given))
            return redirect("preannotation", access.study.slug)
        except InputError as error:
            form.add_error(None, str(error))
    jobs = recent_jobs(access, preannotation.refresh, vocabularies.vocabulary_job, most=2)
    return study_page(request, access, "transfer/preannotation.html", choice=choice, upload=upload, jobs=jobs)
