from django.db import models

from annotator.adjudication.models import Release
from annotator.studies.models import Study


class Segment(models.Model):
    """Rows that were worked out from some documents. Any may be deleted at any time: they are made again on demand."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="segments", db_index=False)
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="+")  # None: the live study
    source = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=64)  # of all that the rows depend on, beside their documents' stamps
    stamps = models.BinaryField()  # each document's key, and its stamp when the rows were made
    words = models.BinaryField()  # JSON: the strings that the rows' codes stand for
    rows = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["study", "source", "release", "fingerprint"], name="segment_source")]

    def __str__(self) -> str:
        return f"Segment {self.pk} of {self.source}"
