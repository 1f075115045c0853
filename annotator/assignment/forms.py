"""The forms of the Assign page."""

from collections.abc import Sequence
from typing import Any

from django import forms

from annotator.accounts.models import User
from annotator.assignment.changing import MOST_REASON
from annotator.assignment.piloting import MOST_PILOT_ITEMS
from annotator.common.forms import PercentField
from annotator.studies.models import Study

Scheme = Study.Scheme
MOST_ITEMS = 10**9
STRATA_FIELDS = ("with_phrase", "without_phrase")


class PeopleForm(forms.Form):
    """Its field of people offers the study's own, by name, and cleans to accounts."""

    def __init__(self, people: Sequence[User], data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        by_name = {person.username: person for person in people}
        for field in self.fields.values():
            if isinstance(field, forms.TypedChoiceField | forms.TypedMultipleChoiceField):
                field.choices, field.coerce = [(name, name) for name in by_name], by_name.__getitem__


def _raters_field(help_text: str) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False, help_text=help_text)


def _size_field(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=MOST_ITEMS, required=False)


def _require(form: forms.Form, *names: str) -> None:
    for name in names:
        if form.cleaned_data.get(name) is None and name not in form.errors:
            form.add_error(name, "Give a number.")


class PilotForm(PeopleForm):
    raters = _raters_field("Each of them rates every pilot item.")
    size = forms.IntegerField(label="Pilot items", min_value=0, max_value=MOST_PILOT_ITEMS)


class SampleForm(forms.Form):
    kind = forms.ChoiceField(
        label="Items to rate",
        choices=[
            ("all", "All of them"),
            ("simple", "A simple random sample"),
            ("stratified", "A sample stratified by whether a negation phrase occurs (2001 paper)"),
        ],
        widget=forms.RadioSelect,
    )
    size = _size_field("Items")
    with_phrase = _size_field("With a negation phrase")
    without_phrase = _size_field("Without one")

    def clean(self) -> None:
        names = {"simple": ("size",), "stratified": STRATA_FIELDS}.get(self.cleaned_data.get("kind", ""), ())
        _require(self, *names)
        self.cleaned_data["sizes"] = [self.cleaned_data.get(name) for name in names]


class AssignForm(PeopleForm):
    raters = _raters_field("Tick or untick someone at any time: only unstarted work moves.")
    scheme = forms.ChoiceField(label="Who shares an item", choices=Scheme.choices, widget=forms.RadioSelect)
    overlap = PercentField(
        label="Overlap (%)", required=False, help_text="Kappa comes from the items that two raters share."
    )
    raters_per_item = forms.IntegerField(label="Raters for each item", min_value=1, max_value=1000, required=False)

    def clean(self) -> None:
        scheme = self.cleaned_data.get("scheme")
        amount = "raters_per_item" if scheme == Scheme.EACH else "overlap"
        _require(self, amount)
        self.cleaned_data["plan"] = {"scheme": scheme, amount: self.cleaned_data.get(amount)}


class ReopenForm(PeopleForm):
    rater = forms.TypedChoiceField()
    document = forms.CharField(label="Note", required=False, max_length=255, help_text="Its id, as on the Notes page.")
    everything = forms.BooleanField(label="Or reopen everything that this rater has finished", required=False)
    reason = forms.CharField(max_length=MOST_REASON, help_text="This goes into the audit log, so quote no note.")

    def clean(self) -> None:
        if bool(self.cleaned_data.get("document")) == bool(self.cleaned_data.get("everything")):
            self.add_error("document", "Either name a note or tick the box below.")
