from django.db import models
from django.db.models import Q

from annotator.accounts.models import User
from annotator.common.fields import MentionsField
from annotator.corpus.models import Document, Item, Run, Stratum
from annotator.studies.models import Study


class Task(models.Model):
    """An item for one rater, with their judgments as they stand. `Judgment` has the history."""

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        SKIPPED = "skipped"

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="tasks", db_index=False)
    rater = models.ForeignKey(User, models.PROTECT, related_name="tasks")
    position = models.IntegerField(default=0)  # a rater's tasks come in this order
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    version = models.PositiveIntegerField(default=0)  # counts saves, so 0 means unstarted
    save_id = models.CharField(max_length=64, blank=True)  # of the last save, so that a retry is recognised
    imported = models.BooleanField(default=False)
    exposed = models.BooleanField(default=False)  # changed after its rater saw other answers
    run = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="+", db_index=False)  # shown on screen
    guidelines_version = models.PositiveIntegerField(null=True)
    design_version = models.PositiveIntegerField(null=True)  # at its last save
    seconds = models.FloatField(default=0)
    served_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)  # when it was first done
    remarked_at = models.DateTimeField(null=True)  # when the rater last skipped it, or wrote a comment
    comment = models.TextField(blank=True)
    skip_reason = models.TextField(blank=True)
    reopen_reason = models.TextField(blank=True)  # why a lead sent it back, until it is finished again
    reopened_from = models.CharField(max_length=20, choices=State, blank=True)  # the state that cancelling restores
    reopened_version = models.PositiveIntegerField(null=True)  # while `version` is this, the rater has changed nothing
    rejected = models.JSONField(default=list)  # suggested spans that the rater turned down
    mentions = MentionsField(default=list)
    # The judgments as last finished before the rater saw other answers. Agreement uses these alone.
    blind = MentionsField(null=True)
    answers = models.JSONField(default=dict)  # to the study's questions about the whole item
    blind_answers = models.JSONField(default=dict)  # those that went with `blind`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "rater"], name="one_task_for_a_rater")]
        indexes = [models.Index(fields=["study", "rater", "state", "position"], name="task_queue")]

    def __str__(self) -> str:
        return f"Task {self.pk}"


UNSTARTED = Q(version=0, state=Task.State.OPEN)


class StratumNote(models.Model):
    """A note that was in a stratum at the last draw, whether or not it was drawn."""

    stratum = models.ForeignKey(Stratum, models.CASCADE, related_name="frame")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    units = models.PositiveIntegerField()  # its items in the stratum, where items were drawn singly; otherwise 1

    def __str__(self) -> str:
        return f"Note {self.document_id} in stratum {self.stratum_id}"
