from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.assignment.models import Task
from annotator.common.fields import MentionsField
from annotator.corpus.models import Item
from annotator.studies.models import Study


class QualifyingTask(models.Model):
    """An item with gold, given to a rater to learn on. It is not a `Task`, so agreement and gold can't count it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="qualifying_tasks")
    item = models.ForeignKey(Item, models.CASCADE, related_name="qualifying_tasks", db_index=False)
    rater = models.ForeignKey(User, models.PROTECT, related_name="+")
    round = models.PositiveIntegerField()  # 1 for the rater's first qualification, and so on
    state = models.CharField(max_length=20, choices=Task.State, default=Task.State.OPEN)
    version = models.PositiveIntegerField(default=0)
    save_id = models.CharField(max_length=64, blank=True)
    seconds = models.FloatField(default=0)
    comment = models.TextField(blank=True)
    skip_reason = models.TextField(blank=True)
    spans = MentionsField(null=True)  # the fixed mentions; None where its rater marks their own
    rejected = models.JSONField(default=list)
    mentions = MentionsField(default=list)
    answers = models.JSONField(default=dict)
    exposed = models.BooleanField(default=False)  # answered after its rater saw the gold elsewhere, so not scored
    revealed_at = models.DateTimeField(null=True)  # when its rater was shown the gold, after which it can't change

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "rater"], name="one_qualifying_task_for_a_rater")]

    def __str__(self) -> str:
        return f"Qualifying task {self.pk}"


class Feedback(models.Model):
    """Whether raters may see where they were overruled. With no row, they may not."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    open = models.BooleanField(default=False)
    opened_at = models.DateTimeField(null=True)  # the first time
    reasons_since = models.DateTimeField(null=True)  # adjudicators' earlier reasons are kept back; None shows all

    def __str__(self) -> str:
        return f"Feedback in study {self.study_id}"


class FeedbackSeen(models.Model):
    task = models.OneToOneField(Task, models.CASCADE, related_name="feedback_seen")
    first_at = models.DateTimeField(default=timezone.now)
    last_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Feedback seen on task {self.task_id}"


class Reply(models.Model):
    """A reply to a rater's comment or reason for skipping."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="reply")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Reply on task {self.task_id}"


class GoldCheck(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="gold_checks")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)  # when it began to read the gold
    unaided = models.BooleanField(default=False)  # it included the unaided items
    test_part = models.BooleanField(default=False)
    attributes = models.JSONField(default=list)  # those that were compared
    items = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Check {self.pk} of the gold"


class Finding(models.Model):
    """A sentence whose gold is in doubt, or a whole item whose answers are, with that gold as the check found it."""

    class Doubt(models.TextChoices):
        REPEATED = "repeated", "the same words have other gold elsewhere"
        DISPUTED = "disputed", "neural disputes it"

    gold_check = models.ForeignKey(GoldCheck, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=20, choices=Doubt)
    group = models.PositiveIntegerField()  # findings about the same words share one; the lowest is listed first
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    copies = models.PositiveIntegerField(default=1)  # the copies that it stands for; 0 if another stands for it
    mentions = MentionsField(default=list)
    answers = models.JSONField(default=dict)
    suggested = MentionsField(default=list)  # the labels that neural would give instead, with its confidence

    def __str__(self) -> str:
        return f"Finding {self.pk}"
