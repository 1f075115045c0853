from django.db import models
from django.utils import timezone

from annotator.studies.models import Study


class Event(models.Model):
    """A line of the audit log. It outlives the study and the account that it names, and holds no note text."""

    study = models.ForeignKey(Study, models.DO_NOTHING, null=True, db_constraint=False, related_name="events")
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=50)
    detail = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.actor} {self.action}"
