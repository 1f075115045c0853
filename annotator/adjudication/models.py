from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.common.fields import MentionsField
from annotator.corpus.models import Document, Item
from annotator.studies.models import Study

# Reports name only these reasons, since a reason that an adjudicator typed may quote a note.
EXCLUSION_REASONS = ["Wrong patient", "Not a clinical note", "Unreadable or cut short", "Duplicate of another note"]


class Source(models.TextChoices):
    """How a mention became gold."""

    SINGLE = "single", "one rater"
    AGREED = "agreed", "raters agreed"
    MAJORITY = "majority", "majority of raters"
    RULE = "rule", "made ambiguous by disagreement"
    ADJUDICATED = "adjudicated", "adjudicated"
    IMPORTED = "imported", "imported as gold"


class Decision(models.Model):
    """The whole answer for an item. Rows are only ever added, and the one with the highest number is in force."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="decisions", db_index=False)
    number = models.PositiveIntegerField()
    adjudicator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    imported = models.BooleanField(default=False)
    basis = models.CharField(max_length=64, blank=True)  # a hash of the judgments that it settled
    policy = models.CharField(max_length=20, blank=True)  # the gold policy, which filled in what it could settle
    excluded = models.BooleanField(default=False)  # the item is to have no gold
    reason = models.TextField(blank=True)
    design_version = models.PositiveIntegerField(null=True)
    at = models.DateTimeField(default=timezone.now)
    mentions = MentionsField()
    answers = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="one_decision_at_a_time")]

    def __str__(self) -> str:
        return f"Decision {self.number} on item {self.item_id}"


class GoldItem(models.Model):
    """The gold of one item, live or frozen."""

    suggested = models.BooleanField(default=False)  # some rater had the engine's suggestions on screen
    design_version = models.PositiveIntegerField(null=True)
    sources = models.JSONField(default=list)  # a `Source` for each mention
    mentions = MentionsField(default=list)
    answers = models.JSONField(default=dict)  # to the study's questions about the whole item

    class Meta:
        abstract = True


class Outcome(GoldItem):
    """An item's state and gold, once any rater has finished it or it has a decision. Only `settle` writes it."""

    class State(models.TextChoices):
        WAITING = "waiting", "waiting for a rater"
        DISPUTED = "disputed", "raters disagree"
        SKIPPED = "skipped", "skipped by a rater"
        STALE = "stale", "a judgment changed after the decision"
        EXCLUDED = "excluded", "excluded by an adjudicator"
        GOLD = "gold"

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="outcome")
    study = models.ForeignKey(Study, models.CASCADE, related_name="outcomes", db_index=False)
    state = models.CharField(max_length=20, choices=State)
    queued = models.BooleanField(default=False)  # an adjudicator should look: unsettled, or gold with a comment
    # A random number, drawn again whenever the item's finished judgments or gold change. Caches compare it.
    stamp = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["study", "state", "stamp"], name="outcome_state"),
            # A covering index: counts, lists and stamps are read from it, without loading the mentions.
            models.Index(fields=["study", "state", "item", "queued", "stamp"], name="outcome_listing"),
            # Without the last two fields, SQLite would rather read the whole of the index above.
            models.Index(
                fields=["study", "item", "state", "queued"], condition=models.Q(queued=True), name="outcome_queue"
            ),
        ]

    def __str__(self) -> str:
        return f"Item {self.item_id}: {self.state}"


class Release(models.Model):
    """The gold and the rest of its report's evidence, frozen under a name."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="releases")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, blank=True)  # SHA-256 of the gold
    evidence_digest = models.CharField(max_length=64, blank=True)  # SHA-256 of the gold and everything else in it
    code_digest = models.CharField(max_length=64, blank=True)  # of the Pertinent that froze it, where that is known
    item_count = models.PositiveIntegerField(default=0)
    mention_count = models.PositiveIntegerField(default=0)
    unsettled_count = models.PositiveIntegerField(default=0)  # items left out for want of a decision
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True)  # when a document that it held was deleted
    record = models.JSONField(null=True)  # an `evidence.StudyRecord`. One from 0.1 has none until its first report
    # The algorithms that its report leads with and hides, as in `reports.AlgorithmChoice`. Null: the same as the study.
    lineup = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_release_of_a_name")]

    def __str__(self) -> str:
        return self.name


class ReleaseItem(GoldItem):
    release = models.ForeignKey(Release, models.CASCADE, related_name="entries", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="release_entries")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "item"], name="one_entry_in_a_release")]

    def __str__(self) -> str:
        return f"Item {self.item_id} in release {self.release_id}"


class ReleaseDocument(models.Model):
    """A note's group and split, its ratings, and each system's output on it, as they were when a release was made."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="documents", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="release_documents")
    evidence = models.TextField()  # as `evidence.RatedNote.to_json` writes it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "document"], name="one_document_in_a_release")]

    def __str__(self) -> str:
        return f"Document {self.document_id} in release {self.release_id}"


class ReleaseView(models.Model):
    """A page or file of a release's report, as it was first worked out. It may quote the notes."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="views", db_index=False)
    key = models.CharField(max_length=64)  # a hash of which page it is, its options and the kind of reader
    content = models.TextField()  # as `report_views.ReportView.to_json` writes it
    seal = models.CharField(max_length=64)  # shows that this server worked it out, and that nobody has edited it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "key"], name="one_view_of_a_kind_in_a_release")]

    def __str__(self) -> str:
        return f"View {self.key[:8]} of release {self.release_id}"


class Labelling(models.Model):
    """An algorithm's run on a note's gold spans. Any may be deleted at any time: it is made again when needed."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="labellings", db_index=False)
    system = models.CharField(max_length=100)
    basis = models.CharField(max_length=64)  # a hash of the engine and the spans
    mentions = MentionsField()
    found = MentionsField(null=True)  # the spans that its vocabulary finds

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "system"], name="one_labelling_by_a_system")]

    def __str__(self) -> str:
        return f"{self.system} on document {self.document_id}"
