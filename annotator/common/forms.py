from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ field.as_field_group }}` look the same on every page."""

    form_template_name = "common/form.html"
    field_template_name = "common/field.html"


class PercentField(forms.FloatField):
    """Shown from 0 to 100, and cleaned to a share from 0 to 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:.10g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else round(float(percent) / 100, 12)


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """One or more files, as a list. Empty files are accepted here, and reported when they are parsed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=SeveralFilesInput, allow_empty_file=True, **options)

    def clean(self, data: Any, initial: Any = None) -> Any:
        one = super().clean
        return [one(file) for file in data or [None]]
