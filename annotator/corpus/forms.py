from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.common.forms import FilesField
from annotator.common.wording import counted
from annotator.corpus import preannotating, vocabularies
from annotator.corpus.labelling import MAX_CHARACTERS
from annotator.corpus.models import Run
from annotator.corpus.runs import preannotator
from annotator.corpus.try_it import DESCRIPTIONS
from annotator.studies.access import Access
from assertion.concepts import TERM_COLUMNS
from assertion.concepts.previewing import VocabularyPreview

GUESS = "(guess)"
EXAMPLE = """\
She denies fever, chills, night sweats, weight loss or hemoptysis, but has a cough.
Pneumonia cannot be excluded. No change in her back pain.
Her mother had breast cancer.

PAST MEDICAL HISTORY:
Asthma, gout.

Return if chest pain develops."""


class SearchForm(forms.Form):
    words = forms.CharField(max_length=200, required=False)
    patient = forms.CharField(max_length=200, required=False)


class SearchPlaceForm(forms.Form):
    after = forms.IntegerField(min_value=0, max_value=2**63 - 1, required=False)
    shown = forms.IntegerField(min_value=0, required=False)


class PreannotatorForm(forms.Form):
    def __init__(self, access: Access, data: Any = None) -> None:
        super().__init__(data)
        run = preannotator(access.study)
        self.fields["algorithm"] = forms.ChoiceField(
            choices=[
                (name, f"{name}: an imported run")
                if isinstance(choice, Run)
                else (name, f"{name}: {DESCRIPTIONS.get(name, 'made in the workbench')}")
                for name, choice in preannotating.preannotator_choices(access).items()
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
        help_text="A list with a term on each line; a CSV or Excel table of terms, which may have a concept or a code "
        "beside each; an OBO ontology; or UMLS's MRCONSO.RRF and MRSTY.RRF (both files, or a zip of them).",
    )


class VocabularyReadingForm(forms.Form):
    """The user's corrections to how a vocabulary is read. A field left at its first choice is guessed."""

    def __init__(self, found: VocabularyPreview, given: Mapping[str, str]) -> None:
        super().__init__(initial=dict(given))
        reading = found.reading
        if reading.summary.format == "umls":
            for name, label in vocabularies.UMLS_FIELDS.items():
                self.fields[name] = forms.CharField(label=label, required=False, initial=vocabularies.UMLS_PRESET[name])
        if len(reading.sheets) > 1:
            sheets = [("", "Every sheet of terms"), *((name, name) for name in reading.sheets)]
            self.fields["sheet"] = forms.ChoiceField(choices=sheets, required=False)
        for role, meaning in TERM_COLUMNS.items() if reading.header else ():
            guess = ", ".join(heading for heading, played in reading.roles.items() if played == role) or "none"
            columns = [(GUESS, "Guess" if role in reading.options.columns else f"Guessed: {guess}"), ("", "No column")]
            self.fields[f"{role}_column"] = forms.ChoiceField(
                label=role.replace("_", " ").capitalize(),
                choices=[*columns, *((name, name[:60]) for name in reading.header)],
                required=False,
                initial=GUESS,
                help_text=f"{meaning[0].upper()}{meaning[1:]}.",
            )

    @staticmethod
    def corrections(posted: QueryDict) -> dict[str, str]:
        return {name: str(value) for name, value in posted.items() if value != GUESS and "\0" not in value}


class ConceptSearchForm(forms.Form):
    words = forms.CharField(max_length=200, required=False)


class TryForm(forms.Form):
    job = forms.IntegerField(min_value=0, max_value=2**31, required=False, widget=forms.HiddenInput)
    # No maxlength, since a browser would silently cut a long note. No spellcheck, which may send it to a server.
    text = forms.CharField(
        label="Note",
        initial=EXAMPLE,
        help_text=f"Up to {MAX_CHARACTERS:,} characters. It stays on this server, and is neither kept nor logged.",
        widget=forms.Textarea({"rows": 9, "spellcheck": "false", "autocomplete": "off"}),
    )
