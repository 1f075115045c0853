from typing import Any, cast

from django import forms
from django.http import HttpRequest
from django.utils.text import get_text_list

from annotator.common.errors import Conflict
from annotator.common.forms import PercentField
from annotator.studies.models import Study
from annotator.studies.presets import GENERAL, PRESETS
from assertion import Schema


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
        help_text="One that you add later stays unlabelled in finished work, unless you reopen that work.",
        error_messages={"required": "Ask for at least one."},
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
        help_text="Fixed mentions are those in your file, or else those that the vocabulary finds.",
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

    def __init__(self, schema: Schema, data: Any, settings: dict[str, Any]) -> None:
        super().__init__(data, initial={**settings, "shown": settings})
        cast(forms.MultipleChoiceField, self.fields["attributes"]).choices = [
            (name, f"{name.capitalize()}: {get_text_list(list(values), 'or')}")
            for name, values in schema.values.items()
        ]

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
        return changes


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
