from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.studies.models import Study


class Draft(models.Model):
    """A person's edits to a rule set that are not yet a version. It need not be a valid rule set."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="drafts", db_index=False)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    base = models.CharField(max_length=100)  # the name of the algorithm that it was copied from
    changed_at = models.DateTimeField(default=timezone.now)
    source = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "author", "base"], name="one_draft_of_a_rule_set")]

    def __str__(self) -> str:
        return f"Draft of {self.base}"


class Experiment(models.Model):
    """One run of the 2012 paper's experiment. It holds figures alone."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="experiments")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    mentions = models.PositiveIntegerField()  # of the development part
    sampled = models.BooleanField(default=False)  # the gold was too large to use whole
    result = models.JSONField()  # as `assertion.learning.run_experiment` gives it, with its version

    def __str__(self) -> str:
        return f"Experiment {self.pk}"
