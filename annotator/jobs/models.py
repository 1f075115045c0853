from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.studies.models import Study


class Job(models.Model):
    """Long work that a worker does: what to call, how far it has come, and how it ended."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    title = models.CharField(max_length=300)
    name = models.CharField(max_length=200)  # see `jobs.names`
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    cancellable = models.BooleanField(default=False)
    attempt = models.PositiveIntegerField(default=0)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    message = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


ACTIVE = (Job.State.QUEUED, Job.State.RUNNING)
