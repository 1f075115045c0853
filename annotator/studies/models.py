from typing import Any

from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.common.fields import SchemaField
from assertion import STANDARD, Schema
from assertion.positivity import POSITIVE_RULE, PositiveRule
from assertion.schema import CODE


def all_attributes() -> list[str]:
    return list(STANDARD.names)


def standard_schema() -> Schema:
    return STANDARD


def standard_exclusions() -> dict[str, list[str]]:
    return POSITIVE_RULE.to_json()


class Study(models.Model):
    class Unit(models.TextChoices):
        DOCUMENT = "document", "Whole documents"
        SENTENCE = "sentence", "Sentences"

    class Mentions(models.TextChoices):
        AUTO = "auto", "Fixed where the file gives spans, otherwise open"
        FIXED = "fixed", "Fixed: raters only label"
        OPEN = "open", "Open: raters also mark spans"

    class GoldPolicy(models.TextChoices):
        ADJUDICATED = "adjudicated", "An adjudicator settles every disagreement"
        MAJORITY = "majority", "The majority decides; ties go to an adjudicator"
        AMBIGUOUS = "ambiguous", "A disagreement on status becomes ambiguous (2001 paper)"

    class Scheme(models.TextChoices):
        OVERLAP = "overlap", "A share of the items goes to two raters"
        EACH = "each", "Every item goes to several raters"
        CHAIN = "chain", "A chain: each rater shares items only with the next"

    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    preset = models.CharField(max_length=20, blank=True)
    unit = models.CharField(max_length=20, choices=Unit, default=Unit.DOCUMENT)
    mentions = models.CharField(max_length=20, choices=Mentions, default=Mentions.AUTO)
    schema = SchemaField(default=standard_schema)
    attributes = models.JSONField(default=all_attributes)  # the names of those in the schema that raters are asked for
    unasked_questions = models.JSONField(default=list)  # the names of those in the schema that are no longer asked
    asks_concepts = models.BooleanField(default=False)  # raters check each mention's concept, and can differ on it
    listed_concepts = models.JSONField(default=list)  # the code and name of each, if its own vocabulary is a short list
    not_positive = models.JSONField(default=standard_exclusions)  # by attribute; see `positive_rule`
    shown_fields = models.JSONField(default=list)  # of a note's metadata, to its raters and adjudicators
    gold_policy = models.CharField(max_length=20, choices=GoldPolicy, default=GoldPolicy.ADJUDICATED)
    unaided_share = models.FloatField(default=0.2)
    # The 2001 paper's scoring: a term repeated in a sentence, and rated differently, counts as ambiguous.
    merge_repeated_terms = models.BooleanField(default=False)
    group_by = models.CharField(max_length=100, default="patient")
    seed = models.PositiveIntegerField(default=2001)
    sampling = models.JSONField(default=dict)  # how the sample was drawn: see `assignment.stratifying.SamplePlan`
    corrections = models.JSONField(default=list)  # of the notes' fields, each as `exchange.correcting` counted it
    pilot_review_open = models.BooleanField(default=False)
    # How the items were last assigned, or are to be. The EACH scheme uses `raters_per_item`; the others, `overlap`.
    scheme = models.CharField(max_length=20, choices=Scheme, default=Scheme.OVERLAP)
    overlap = models.FloatField(default=0.2)
    raters_per_item = models.PositiveSmallIntegerField(default=2)
    # The pending steps of design changes, each with the design version that scheduled it. See `steadying`.
    unapplied = models.JSONField(default=dict)
    design_version = models.PositiveIntegerField(default=0)  # of its latest `Design`
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(unaided_share__range=(0, 1)), name="unaided_share")]

    def __str__(self) -> str:
        return self.name

    @property
    def reshaping(self) -> bool:
        """Whether a change of the design is still being applied."""
        return bool(self.unapplied)

    @property
    def sample_outdated(self) -> bool:
        """Whether the sample drew patients who have since been merged or divided, so that its weights don't hold."""
        return bool(self.sampling.get("outdated"))

    @property
    def questions(self) -> list[str]:
        """The names of the questions about a whole item that raters are asked now."""
        return [question.name for question in self.schema.questions if question.name not in self.unasked_questions]

    @property
    def compared(self) -> list[str]:
        """What raters can differ on in a mention: the asked attributes, and perhaps its concept."""
        return [*self.attributes, CODE] if self.asks_concepts and self.attributes else list(self.attributes)

    def shown_of(self, meta: dict[str, Any]) -> list[dict[str, str]]:
        """What raters and adjudicators see of a note's metadata."""
        return [
            {"name": name, "value": str(meta[name])} for name in self.shown_fields if meta.get(name) not in (None, "")
        ]

    @property
    def positive_rule(self) -> PositiveRule:
        """Which mentions make a note or patient positive for their concept."""
        return PositiveRule.from_json(self.not_positive)

    @property
    def asked(self) -> Schema:
        """The part of the schema that raters are asked for now."""
        questions = tuple(each for each in self.schema.questions if each.name not in self.unasked_questions)
        return Schema(self.schema.only(self.attributes).attributes, questions)


class Design(models.Model):
    """A study's design as it stood from one change to the next. `versioning.record_design` alone writes it.

    Judgments, decisions and gold name the version that they were made under. Those from release 0.1 name none.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="designs", db_index=False)
    version = models.PositiveIntegerField()
    schema = SchemaField()
    settings = models.JSONField()  # `versioning.settings_of` lists them
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="one_design_version")]

    def __str__(self) -> str:
        return f"Design, version {self.version}"


class Role(models.TextChoices):
    LEAD = "lead"
    ADJUDICATOR = "adjudicator"
    RATER = "rater"
    VIEWER = "viewer"


class Membership(models.Model):
    """Removing a member deletes this row alone: their work stays."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    place = models.PositiveIntegerField(null=True)  # among the raters who share the work; None for the others

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_in_a_study")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Guidelines(models.Model):
    """One version of what the raters are told. An edit adds a version."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="one_guidelines_version")]

    def __str__(self) -> str:
        return f"Guidelines, version {self.version}"


class Invitation(models.Model):
    """A one-time link that gives a role in a study. Only the hash of its secret is kept."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    account = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # the one that it claims, if any
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation as {self.role}"
