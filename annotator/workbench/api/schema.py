"""What the workbench's API routes give."""

from typing import Any

from rest_framework import serializers

from annotator.corpus.serializers import ExchangeMentionSerializer
from annotator.workbench.models import Draft, Experiment
from annotator.workbench.requests import source_field


class AttributeOutcome(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    learned = serializers.BooleanField(help_text="If not, it is left to the rules.")
    reason = serializers.CharField()


class TrainingReport(serializers.Serializer[Any]):
    mentions = serializers.IntegerField()
    groups = serializers.IntegerField()
    attributes = AttributeOutcome(many=True)


class AlgorithmVersion(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    title = serializers.CharField(help_text="How reports, pre-annotation and the workbench name it.")
    name = serializers.CharField()
    version = serializers.IntegerField()
    kind = serializers.CharField(help_text="rules or model")
    fingerprint = serializers.CharField()
    author = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    base = serializers.CharField(allow_null=True, help_text="What it was copied from or builds on.")
    preannotator = serializers.BooleanField()
    split_changed = serializers.BooleanField(help_text="If so, it may have seen what is now the test part.")
    training = TrainingReport(allow_null=True)


class DraftLine(serializers.ModelSerializer[Draft]):
    class Meta:
        model = Draft
        fields = ["base", "changed_at"]


class KeptDraft(serializers.Serializer[Any]):
    edited = serializers.BooleanField(help_text="Whether it differs from the algorithm's own rules.")
    revision = serializers.CharField()


class WorkingCopy(KeptDraft):
    source = source_field()
    line = serializers.IntegerField(allow_null=True, help_text="Of the rule that was asked for.")


class AddedEntry(serializers.Serializer[Any]):
    source = source_field()
    line = serializers.IntegerField()


class BeforeAndAfter(serializers.Serializer[Any]):
    before = serializers.DictField(help_text="An estimate: value, low, high, n, and a reason where one is null.")
    after = serializers.DictField()
    change = serializers.FloatField(allow_null=True)


class TrialMeasures(serializers.Serializer[Any]):
    sensitivity = BeforeAndAfter()
    ppv = BeforeAndAfter()
    f1 = BeforeAndAfter()


class TrialLabel(TrialMeasures):
    attribute = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class TrialSummary(serializers.Serializer[Any]):
    mentions = serializers.IntegerField()
    sampled = serializers.BooleanField(help_text="The development part was too large to use whole.")
    changed = serializers.BooleanField(help_text="Whether anything but comments differs.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="The length of each list of sentences.")
    scores = TrialLabel(many=True)
    concepts = TrialMeasures(allow_null=True, help_text="Null where the gold's spans came from the vocabulary.")


class RuleLine(serializers.Serializer[Any]):
    rule = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)


class TrialSentence(serializers.Serializer[Any]):
    document = serializers.IntegerField()
    item = serializers.IntegerField()
    start = serializers.IntegerField(help_text="Of `text`. Every offset is the document's.")
    text = serializers.CharField()
    gold = ExchangeMentionSerializer(allow_null=True)
    before = ExchangeMentionSerializer()
    after = ExchangeMentionSerializer()
    rules = RuleLine(many=True)


class ProposedCue(serializers.Serializer[Any]):
    phrase = serializers.CharField()
    attribute = serializers.CharField()
    value = serializers.CharField()
    direction = serializers.CharField()
    fixed = serializers.IntegerField()
    broken = serializers.IntegerField()
    gain = serializers.IntegerField()


class ProposedCues(serializers.Serializer[Any]):
    proposals = ProposedCue(many=True)


class ExperimentLine(serializers.ModelSerializer[Experiment]):
    author = serializers.CharField(allow_null=True)

    class Meta:
        model = Experiment
        fields = ["id", "author", "created_at", "mentions", "sampled"]


class WholeExperiment(ExperimentLine):
    exhibits = serializers.ListField(child=serializers.DictField(), help_text="Its tables and charts, as in reports.")

    class Meta(ExperimentLine.Meta):
        fields = [*ExperimentLine.Meta.fields, "result", "exhibits"]
