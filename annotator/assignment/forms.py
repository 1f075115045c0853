"""The forms of the Assign page."""

from collections.abc import Sequence
from typing import Any, cast

from django import forms

from annotator.accounts.models import User
from annotator.assignment.piloting import MOST_PILOT_ITEMS
from annotator.assignment.reopening import MOST_REASON
from annotator.assignment.stratifying import MOST_STRATA, SamplePlan, SampleUnit, StratifyBy, run_names
from annotator.common.forms import PercentField
from annotator.studies.models import Study

Scheme = Study.Scheme
MOST_ITEMS = 10**9
NO_SAMPLE = "all"


class PeopleForm(forms.Form):
    """A form whose fields of people offer the study's members by name, and clean to their accounts."""

    def __init__(self, people: Sequence[User], data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        by_name = {person.username: person for person in people}
        for field in self.fields.values():
            if isinstance(field, forms.TypedChoiceField | forms.TypedMultipleChoiceField):
                field.choices, field.coerce = [(name, name) for name in by_name], by_name.__getitem__


def _raters_field(help_text: str) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False, help_text=help_text)


class NumbersField(forms.Field):
    """A whole number for each stratum, from inputs that share one name."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> list[int]:
        number = forms.IntegerField(min_value=0, max_value=MOST_ITEMS, error_messages={"required": "Give a number."})
        return [number.clean(each) for each in (value or [])[:MOST_STRATA]]


class PilotForm(PeopleForm):
    raters = _raters_field("Each of them rates every pilot item.")
    size = forms.IntegerField(label="Pilot items", min_value=0, max_value=MOST_PILOT_ITEMS)


class SampleForm(forms.Form):
    by = forms.ChoiceField(
        label="What to rate",
        choices=[
            (NO_SAMPLE, "Everything"),
            (StratifyBy.NOTHING.value, "A simple random sample"),
            (StratifyBy.CONCEPT.value, "A sample by a system's result for one concept, which finds a rare disease"),
            (StratifyBy.FIELD.value, "A sample by a field of the notes, such as the clinic"),
            (StratifyBy.NEGATION.value, "A sample by whether a negation phrase occurs"),
        ],
        widget=forms.RadioSelect,
    )
    unit = forms.ChoiceField(label="Draw", required=False, widget=forms.RadioSelect)
    run = forms.ChoiceField(label="System", required=False)
    concept = forms.CharField(
        required=False,
        max_length=255,
        help_text="Its name or its code.",
        widget=forms.TextInput({"list": "offered", "autocomplete": "off"}),
    )
    field = forms.CharField(
        required=False, max_length=255, widget=forms.TextInput({"list": "offered", "autocomplete": "off"})
    )
    sizes = NumbersField(required=False)
    populations = NumbersField(required=False)  # as the page last counted them, for the expected intervals alone

    def __init__(self, study: Study, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        sentences = study.unit == Study.Unit.SENTENCE
        # Where an item is a note, an empty unit lets `check_plan` choose items or notes to suit the strata.
        units = [(SampleUnit.ITEM.value, "Sentences"), (SampleUnit.NOTE.value, "Whole notes")]
        units = [*(units if sentences else [("", "Notes")]), (SampleUnit.PATIENT.value, "Whole patients")]
        cast(forms.ChoiceField, self.fields["unit"]).choices = units
        cast(forms.ChoiceField, self.fields["run"]).choices = [(name, name) for name in run_names(study)]
        if self.initial.get("unit") not in dict(units):
            self.initial["unit"] = units[0][0]

    @property
    def plan(self) -> SamplePlan | None:
        """None for no sample."""
        given = {name: self.cleaned_data.get(name, "") for name in SamplePlan.__annotations__}
        if given["by"] == StratifyBy.NEGATION:
            given["unit"] = SampleUnit.ITEM.value
        return SamplePlan(**given) if given["by"] in StratifyBy.values else None


class AssignForm(PeopleForm):
    raters = _raters_field("Tick or untick someone at any time: only unstarted work moves.")
    scheme = forms.ChoiceField(label="Who shares an item", choices=Scheme.choices, widget=forms.RadioSelect)
    overlap = PercentField(
        label="Overlap (%)",
        required=False,
        help_text="Kappa comes from the items that two raters share. Raters can't tell which those are.",
    )
    raters_per_item = forms.IntegerField(label="Raters for each item", min_value=1, max_value=1000, required=False)

    def __init__(self, people: Sequence[User], data: Any, **options: Any) -> None:
        super().__init__(people, data, **options)
        for place, person in enumerate(people, 1):
            field = forms.IntegerField(label=person.username, min_value=1, initial=place, required=False)
            self.fields[f"place_{person.pk}"] = field

    def places(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("place_")]

    def clean(self) -> None:
        scheme = self.cleaned_data.get("scheme")
        amount = "raters_per_item" if scheme == Scheme.EACH else "overlap"
        if self.cleaned_data.get(amount) is None and amount not in self.errors:
            self.add_error(amount, "Give a number.")
        if scheme == Scheme.CHAIN and "raters" in self.cleaned_data:
            self.cleaned_data["raters"].sort(key=lambda rater: self.cleaned_data.get(f"place_{rater.pk}") or MOST_ITEMS)
        self.cleaned_data["plan"] = {"scheme": scheme, amount: self.cleaned_data.get(amount)}


class RaterForm(PeopleForm):
    rater = forms.TypedChoiceField()


class ReopenForm(RaterForm):
    document = forms.CharField(label="Note", required=False, max_length=255, help_text="Its id, as on the Notes page.")
    everything = forms.BooleanField(label="Or reopen everything that this rater has finished", required=False)
    reason = forms.CharField(max_length=MOST_REASON, help_text="For the rater and the audit log: quote no note.")

    def clean(self) -> None:
        if bool(self.cleaned_data.get("document")) == bool(self.cleaned_data.get("everything")):
            self.add_error("document", "Either name a note or tick the box below.")
