from typing import Any

from django import forms
from django.conf import settings


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """One or more files, as a list. An empty one is left to the reader, which counts it or says so."""

    def __init__(self, **options: Any) -> None:
        limits = {"data-most-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES, "data-most-bytes": settings.MAX_UPLOAD_SIZE}
        super().__init__(widget=SeveralFilesInput(limits), allow_empty_file=True, **options)

    def clean(self, data: Any, initial: Any = None) -> Any:
        one = super().clean
        return [one(file) for file in data or [None]]
