from django.db import models
from django.utils import timezone

from annotator.assignment.models import Task


class Judgment(models.Model):
    """One change to one mention. Rows are only ever added."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="judgments")
    version = models.PositiveIntegerField()  # of the task
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    labels = models.JSONField(null=True)  # None: the mention was rejected or taken back
    code = models.TextField(blank=True)  # its concept, where the study asks for that
    suggested = models.JSONField(null=True)  # the labels on screen; None where there were none
    exposed = models.BooleanField(default=False)
    design_version = models.PositiveIntegerField(null=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(end__gt=models.F("start")), name="judgment_bounds")]

    def __str__(self) -> str:
        return f"Judgment {self.pk}"


class QuestionJudgment(models.Model):
    """One change to the answer to one question about a whole item. Rows are only ever added."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="question_judgments")
    version = models.PositiveIntegerField()  # of the task
    question = models.CharField(max_length=40)
    answer = models.TextField(blank=True)  # empty: it was taken back
    exposed = models.BooleanField(default=False)
    design_version = models.PositiveIntegerField(null=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Answer to {self.question}"
