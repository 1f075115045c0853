import json

from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.common.fields import MentionsField
from annotator.studies.models import Study


class Split(models.TextChoices):
    DEVELOPMENT = "development"
    TEST = "test"


class Import(models.Model):
    """The import of one file: its progress, and what is needed to undo it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="imports")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    file = models.TextField(blank=True)
    layer = models.TextField()  # whose labels it held, as in "rater:ann"
    total = models.PositiveIntegerField()  # the file's records: one for each note and rater
    done = models.PositiveIntegerField(default=0)
    new_documents = models.PositiveIntegerField(default=0)
    labelled = models.PositiveIntegerField(default=0)  # items that gained a rater's labels or gold; a run's documents
    replaced = models.PositiveIntegerField(default=0)  # documents on which it overwrote a run's earlier output
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.file or f"import {self.pk}"

    @property
    def finished(self) -> bool:
        return self.done == self.total


class MetaDecoder(json.JSONDecoder):
    """A whole number too long for 64 bits is an identifier. It is read as text, which no program will round."""

    def __init__(self) -> None:
        super().__init__(parse_int=lambda digits: int(digits) if -(2**63) <= int(digits) < 2**63 else digits)


class Document(models.Model):
    """A note. Its text never changes after import."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=255)  # its id in the imported file
    group = models.TextField()
    split = models.CharField(max_length=20, choices=Split)
    meta = models.JSONField(default=dict, decoder=MetaDecoder)
    spans = MentionsField(null=True)  # the imported file's mentions, without labels
    text_hash = models.BigIntegerField(null=True)  # by which identical texts are found; see `twins`
    from_import = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="documents", db_index=False)
    text = models.TextField()  # last, so that SQLite reads the other columns without passing through it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_document_of_a_name")]
        # An import reads these of every document, and finds them here without going through the texts.
        indexes = [models.Index(fields=["study", "group", "name", "split", "text_hash"], name="document_listing")]

    def __str__(self) -> str:
        return self.name


class Stratum(models.Model):
    """A part of the corpus that was sampled at its own rate."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="strata")
    name = models.CharField(max_length=100)
    population = models.PositiveIntegerField()  # how many items, notes or patients could have been drawn
    size = models.PositiveIntegerField()  # how many were drawn

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """What a rater gets at once: a document, or a sentence of one. Every layer's offsets are the document's."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    document = models.ForeignKey(Document, models.CASCADE, related_name="items", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    heading = models.TextField(blank=True)  # of a sentence's section
    # False if there is nothing to ask: the mentions are fixed, there are none, and the study has no questions.
    ratable = models.BooleanField(default=True)
    stratum = models.ForeignKey(Stratum, models.SET_NULL, null=True, related_name="items")  # set on those drawn
    pilot = models.BooleanField(default=False)
    unaided = models.BooleanField(default=False)
    # A rater saw it before their task was taken back, so `unaided` must not change.
    shown = models.BooleanField(default=False)
    spans = MentionsField(null=True)  # the fixed mentions; None where raters mark their own
    # If the study's list of concepts has changed since the fixed mentions were found: the last design version before.
    fixed_under = models.PositiveIntegerField(null=True)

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


class ImportedLabels(models.Model):
    """An import gave this item a rater's labels or, with no rater, its gold."""

    from_import = models.ForeignKey(Import, models.CASCADE, related_name="labels")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    rater = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    position = models.IntegerField(null=True)  # of the rater's unstarted task, if the import finished one

    def __str__(self) -> str:
        return f"Labels imported for item {self.item_id}"


class EarlierSpans(models.Model):
    """The spans that a document had before an import gave it new ones."""

    from_import = models.ForeignKey(Import, models.CASCADE, related_name="earlier_spans")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    spans = MentionsField(null=True)

    def __str__(self) -> str:
        return f"Earlier spans of document {self.document_id}"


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
    """A run's mentions and answers for one document."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="outputs", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="outputs")
    mentions = MentionsField()
    # Only imported runs use the fields below.
    has_mentions = models.BooleanField(default=True)  # False where it gave only answers
    answers = models.JSONField(default=dict)  # to the study's questions
    unplaced = models.JSONField(default=list)  # its quotes that are not in the note: {"text", "labels", "code"}
    from_import = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="outputs", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "document"], name="one_output_of_a_run")]

    def __str__(self) -> str:
        return f"Output {self.pk}"


class Exposure(models.Model):
    """A person has been shown other answers to an item, or an algorithm's labels on it. See `Access.saw`."""

    class Seen(models.TextChoices):
        ANSWERS = "answers"
        RUNS = "runs"

    item = models.ForeignKey(Item, models.CASCADE, related_name="exposures", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="exposures")
    kind = models.CharField(max_length=20, choices=Seen)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user", "kind"], name="one_exposure")]

    def __str__(self) -> str:
        return f"Exposure {self.pk}"
