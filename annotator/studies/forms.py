import re
from typing import Any, cast

from django import forms
from django.http import HttpRequest
from django.utils.text import get_text_list

from annotator.common.errors import Conflict
from annotator.common.forms import PercentField
from annotator.studies.models import Study
from annotator.studies.presets import GENERAL, PRESETS
from annotator.studies.schemas import LONGEST_QUESTION, Part, exclusions_from
from assertion.schema import ATTRIBUTE_OF, TYPE, Attribute, Question


class PresetForm(forms.Form):
    preset = forms.ChoiceField(choices=[(name, preset.title) for name, preset in PRESETS.items()], initial=GENERAL)

    def changes(self) -> dict[str, Any]:
        return self.cleaned_data


class NewStudyForm(PresetForm):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))


class DesignForm(forms.Form):
    name = forms.CharField(max_length=100)
    attributes = forms.MultipleChoiceField(
        label="Labels to ask for",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="One that you add later stays unlabelled in finished work, unless you reopen that work.",
    )
    questions = forms.MultipleChoiceField(label="Questions to ask", widget=forms.CheckboxSelectMultiple, required=False)
    asks_concepts = forms.BooleanField(
        label="Raters check each mention’s concept",
        required=False,
        help_text="They see it and can change it, and a difference goes to the adjudicator. This is switched on when "
        "you give the study its own list of terms.",
    )
    not_positive = forms.MultipleChoiceField(
        label="A note or patient is positive for a concept if it has a mention with none of these labels",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Reports, exports and new samples use this rule. Frozen releases keep theirs.",
    )
    shown_fields = forms.MultipleChoiceField(
        label="Show with each note",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Raters and adjudicators see these fields of the metadata, such as the note’s date and kind. "
        "Leave out any that gives the answer away.",
    )
    unaided_share = PercentField(
        label="Unaided items (%)",
        help_text="Raters tend to accept what is suggested, which flatters both the engine and kappa. This share of "
        "the items reaches them with no suggestions, and the reports compare the two.",
    )
    gold_policy = forms.ChoiceField(
        label="When raters disagree",
        choices=Study.GoldPolicy.choices,
        widget=forms.RadioSelect,
        help_text="A change works the gold out afresh. Adjudicators' decisions and frozen releases stay.",
    )
    merge_repeated_terms = forms.BooleanField(
        label="Score a term as ambiguous if it is repeated in a sentence with different labels",
        required=False,
        help_text="The 2001 NegEx paper scored so. It changes the reports, and not the gold.",
    )
    unit = forms.ChoiceField(
        label="What a rater gets at once",
        choices=Study.Unit.choices,
        widget=forms.RadioSelect,
        help_text="A sentence comes with its section's heading, and its surroundings on request.",
    )
    mentions = forms.ChoiceField(
        choices=Study.Mentions.choices,
        widget=forms.RadioSelect,
        help_text="Fixed mentions are those in your file, or else those that the vocabulary finds. To measure a "
        "system's sensitivity for a disease, or its prevalence, the mentions must be open.",
    )
    group_by = forms.CharField(
        label="Group notes by",
        max_length=100,
        help_text="A field of the notes' metadata. A group's notes stay together in the split between development and "
        "test, and count as one cluster in the intervals. A note without the field is a group of its own.",
    )
    seed = forms.IntegerField(
        min_value=0, help_text="The same seed and notes give the same split, sample, assignment and order."
    )
    shown = forms.JSONField(widget=forms.HiddenInput, required=False)  # the settings when the page was opened

    def __init__(self, study: Study, data: Any, metadata_fields: list[str]) -> None:
        labels = [(name, value) for name, values in study.schema.values.items() for value in values]
        choices = {
            "attributes": [
                (name, f"{name.capitalize()}: {get_text_list(list(values), 'or')}")
                for name, values in study.schema.values.items()
            ],
            "questions": [(each.name, each.text) for each in study.schema.questions],
            "not_positive": [(f"{name}={value}", f"{name.capitalize()}: {value}") for name, value in labels],
            "shown_fields": [(name, name) for name in dict.fromkeys([*study.shown_fields, *metadata_fields])],
        }
        settings = {name: getattr(study, name) for name in self.base_fields if name != "shown"}
        settings["not_positive"] = ["=".join(label) for label in labels if label in study.positive_rule.excluded]
        super().__init__(data, initial={**settings, "shown": settings})
        for name, offered in choices.items():
            cast(forms.MultipleChoiceField, self.fields[name]).choices = offered

    def changes(self) -> dict[str, Any]:
        """Only what this person changed, so that a page left open does not put old values back."""
        wanted, now = dict(self.cleaned_data), self.initial["shown"]
        shown = now | given if isinstance(given := wanted.pop("shown"), dict) else now
        changes = {
            name: value for name, value in wanted.items() if value != shown[name] and not self.fields[name].disabled
        }
        for name, value in changes.items():
            if now[name] not in (shown[name], value):
                changed = f"“{self[name].label}” has been changed since you opened this page."
                raise Conflict(f"{changed} Nothing was saved: open Design again.")
        if "not_positive" in changes:
            changes["not_positive"] = exclusions_from(changes["not_positive"])
        return changes


class NameField(forms.CharField):
    """Takes "Pain score" for pain_score."""

    def to_python(self, value: Any) -> str:
        return re.sub(r"[\s-]+", "_", (super().to_python(value) or "").lower())


class LinesField(forms.CharField):
    """One entry a line, or all on one line with commas between them."""

    widget = forms.Textarea({"rows": 5})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        lines = super().clean(value).splitlines()
        entries = lines[0].split(",") if len(lines) == 1 else lines
        return tuple(" ".join(entry.split()) for entry in entries if entry.strip())


class PartForm(forms.Form):
    """For one of a study's own attributes or questions."""

    title = about = ""

    def part(self) -> Part:
        raise NotImplementedError


class AttributeForm(PartForm):
    title, about = "Add an attribute", "Raters give each mention one of its values."

    name = NameField(max_length=40, help_text="Such as severity or laterality. It heads a column in exported files.")
    values = LinesField(help_text="One on each line. Include one for “not stated”, if a note may not say.")
    default = forms.CharField(
        label="Usual value",
        required=False,
        help_text="Accepting a mention gives it this value, so raters enter only the others. Leave it empty to make "
        "them choose each time.",
    )
    follows = LinesField(
        label="Values that follow from the engine’s labels",
        required=False,
        help_text="One on each line, as in “absent = negated”. The first line that fits is suggested, or else the "
        f"usual value. The engine’s labels: {', '.join(ATTRIBUTE_OF)}.",
    )

    def part(self) -> Part:
        given = self.cleaned_data
        pairs = (line.partition("=") for line in given["follows"])
        follows = tuple((label.strip().lower(), value.strip()) for label, _, value in pairs)
        return Attribute(given["name"], given["values"], given["default"] or None, follows)


class TypesForm(PartForm):
    title, about = "Add types of mention", "Raters say of each mention what type of thing it names."

    values = LinesField(
        label="Types",
        initial=("finding", "drug", "test"),
        help_text="One on each line. A mention is of the first type unless its rater chooses another.",
    )

    def part(self) -> Part:
        values = self.cleaned_data["values"]
        return Attribute(TYPE, values, next(iter(values), None))


class QuestionForm(PartForm):
    title, about = "Add a question", "Raters choose one answer for each whole item."

    text = forms.CharField(label="Question", max_length=LONGEST_QUESTION, widget=forms.Textarea({"rows": 2}))
    values = LinesField(label="Answers", initial=("yes", "no", "unclear"), help_text="One on each line.")
    name = NameField(label="Short name", max_length=40, help_text="Such as embolism. Reports and files use it.")

    def part(self) -> Part:
        given = self.cleaned_data
        return Question(given["name"], " ".join(given["text"].split()), given["values"])


def part_form(data: Any, kind: str, part: Part | None) -> PartForm:
    """To change a `part`, or else to add one of this `kind`: "attribute", "type" or "question"."""
    if part is None:
        return {TYPE: TypesForm, "question": QuestionForm}.get(kind, AttributeForm)(data)
    if isinstance(part, Question):
        return QuestionForm(data, initial=vars(part))
    initial = vars(part) | {"follows": tuple(map(" = ".join, part.follows))}
    return (TypesForm if part.name == TYPE else AttributeForm)(data, initial=initial)


class GuidelinesForm(forms.Form):
    text = forms.CharField(
        label="Guidelines",
        widget=forms.Textarea({"rows": 28}),
        help_text="In Markdown: ## for a heading, - for a list, **bold**. Viewers read it too, so quote no real note.",
    )
    based_on = forms.IntegerField(widget=forms.HiddenInput)


class ConfirmForm(forms.Form):
    confirm = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, request: HttpRequest, name: str) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.fields["confirm"].label = f"To confirm, type {name}"
