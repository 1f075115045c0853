from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.common.fields import MentionsField
from annotator.studies.models import Study


class Split(models.TextChoices):
    DEVELOPMENT = "development"
    TEST = "test"


class Document(models.Model):
    """A note. Its text never changes after import."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=255)  # the id that it came with
    group = models.TextField()
    split = models.CharField(max_length=20, choices=Split)
    meta = models.JSONField(default=dict)
    spans = MentionsField(null=True)  # the mentions that came with it, unlabelled
    text = models.TextField()  # last, so that SQLite reads the other columns without passing through it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_document_of_a_name")]

    def __str__(self) -> str:
        return self.name


class Stratum(models.Model):
    """A part of the corpus that was sampled at its own rate."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="strata")
    name = models.CharField(max_length=100)
    population = models.PositiveIntegerField()  # the items that could have been drawn
    size = models.PositiveIntegerField()  # the items that were

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """What a rater gets at once: a document, or a sentence of one. Every layer's offsets are the document's."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    document = models.ForeignKey(Document, models.CASCADE, related_name="items", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    heading = models.TextField(blank=True)  # of a sentence's section
    # False for an item that is fixed and has no mentions: there is nothing to ask a rater.
    ratable = models.BooleanField(default=True)
    stratum = models.ForeignKey(Stratum, models.SET_NULL, null=True, related_name="items")  # set on those drawn
    pilot = models.BooleanField(default=False)
    unaided = models.BooleanField(default=False)
    shown = models.BooleanField(default=False)  # to a rater whose task was then taken back, so `unaided` must stay
    spans = MentionsField(null=True)  # the fixed mentions; None where raters mark their own

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "start"], name="one_item_at_a_place"),
            models.CheckConstraint(condition=models.Q(end__gte=models.F("start")), name="item_bounds"),
        ]
        indexes = [models.Index(fields=["study"], condition=models.Q(pilot=True), name="item_pilot")]

    def __str__(self) -> str:
        return f"Item {self.pk}"

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]


class Vocabulary(models.Model):
    """A study's own list of terms. It never changes: a new upload is a new row."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="vocabularies")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    fingerprint = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()  # as `assertion.concepts.Vocabulary.save` writes it

    def __str__(self) -> str:
        return self.name


class Algorithm(models.Model):
    """One unchanging version of a rule set or model that was made in the study, from its development part."""

    class Kind(models.TextChoices):
        RULES = "rules", "rule set"
        MODEL = "model"

    study = models.ForeignKey(Study, models.CASCADE, related_name="algorithms")
    name = models.CharField(max_length=80)
    version = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, choices=Kind)
    fingerprint = models.CharField(max_length=64)
    details = models.JSONField(default=dict)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    content = models.BinaryField()  # the file that `python -m assertion label` takes

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name", "version"], name="one_algorithm_version")]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"


class Run(models.Model):
    """One algorithm's pass over the study, or another system's imported output."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=100)
    imported = models.BooleanField(default=False)
    suggests = models.BooleanField(default=False)  # the study's pre-annotator
    algorithm = models.ForeignKey(Algorithm, models.CASCADE, null=True, related_name="runs")  # None: built in
    vocabulary = models.ForeignKey(Vocabulary, models.CASCADE, null=True, related_name="runs")  # None: the default
    engine_version = models.CharField(max_length=20, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)  # the hash of its rules or model
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study"], condition=models.Q(suggests=True), name="one_preannotator"),
            models.UniqueConstraint(fields=["study", "name"], condition=models.Q(imported=True), name="one_import"),
        ]

    def __str__(self) -> str:
        return self.name


class Output(models.Model):
    """What a run said of a document."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="outputs", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="outputs")
    mentions = MentionsField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "document"], name="one_output_of_a_run")]

    def __str__(self) -> str:
        return f"Output {self.pk}"


class Exposure(models.Model):
    """A person has been shown other answers to an item, or an algorithm's labels on it. See `Access.saw`."""

    class Kind(models.TextChoices):
        ANSWERS = "answers"
        RUNS = "runs"

    item = models.ForeignKey(Item, models.CASCADE, related_name="exposures", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="exposures")
    kind = models.CharField(max_length=20, choices=Kind)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user", "kind"], name="one_exposure")]

    def __str__(self) -> str:
        return f"Exposure {self.pk}"
