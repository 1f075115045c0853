from typing import Any

from django import forms

from annotator.accounts.models import User
from annotator.assignment.checking import possible_raters
from annotator.coaching.qualifying import MOST_ITEMS, USUAL_ITEMS
from annotator.studies.models import Study


class QualificationForm(forms.Form):
    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        team = User.objects.filter(pk__in=possible_raters(study).values("user")).order_by("username")
        self.fields["rater"] = forms.ModelChoiceField(team, empty_label="Choose…")
        self.fields["items"] = forms.IntegerField(min_value=1, max_value=MOST_ITEMS, initial=USUAL_ITEMS)
