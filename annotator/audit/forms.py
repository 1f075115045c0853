from django import forms


class AuditFilter(forms.Form):
    actor = forms.CharField(label="Who", required=False, max_length=150, widget=forms.TextInput({"list": "actors"}))
    search = forms.CharField(label="What", required=False, max_length=150)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))


class PositionForm(forms.Form):
    """Paging is by id, so that a late page is as quick as the first, and new lines don't shift the pages."""

    before = forms.IntegerField(min_value=0, max_value=2**62)
