from django import forms

from annotator.workbench.comparing import LISTS
from annotator.workbench.versioning import LONGEST_NAME
from assertion.rules.lexicon import LARGEST_SOURCE


class RulesForm(forms.Form):
    """What the editor sends with the rules as they stand."""

    base = forms.CharField(max_length=100)
    source = forms.CharField(label="The rules", max_length=LARGEST_SOURCE, strip=False, required=False)
    mentions = forms.ChoiceField(choices=[(name, name) for name in LISTS], required=False)
    page = forms.IntegerField(required=False)
    mistake = forms.IntegerField(required=False, min_value=0)
    job = forms.IntegerField(required=False)


class TrainingForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME)
    base = forms.CharField(label="Build on", max_length=100)


class UploadForm(forms.Form):
    file = forms.FileField()
    name = forms.CharField(max_length=LONGEST_NAME, required=False)
