"""What the workbench's API takes and gives."""

from typing import Any

from rest_framework import serializers

from annotator.corpus.models import Algorithm
from annotator.corpus.serializers import ExchangeMentionSerializer
from annotator.workbench.comparing import LISTS
from annotator.workbench.editing import DIRECTIONS, RULE_KINDS
from annotator.workbench.models import Draft, Experiment
from annotator.workbench.versioning import LONGEST_NAME
from assertion import DEFAULT_ALGORITHM
from assertion.rules.lexicon import LARGEST_SOURCE
from assertion.schema import ATTRIBUTE_OF


def source_field() -> Any:
    purpose = "A rule set's whole text."
    return serializers.CharField(max_length=LARGEST_SOURCE, trim_whitespace=False, allow_blank=True, help_text=purpose)


def base_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=100, help_text='A built-in algorithm, or a version: "site v2".', **options)


class RulesQuery(serializers.Serializer[Any]):
    algorithm = base_field(default=DEFAULT_ALGORITHM)


class RuleQuery(RulesQuery):
    rule = serializers.CharField(default="", allow_blank=True, help_text="A cue's `rule`, whose line is wanted.")


class NewDraft(serializers.Serializer[Any]):
    source = source_field()
    revision = serializers.CharField(required=False, help_text="Of the copy that was edited; 409 if it has changed.")


class NewRule(serializers.Serializer[Any]):
    source = source_field()
    kind = serializers.ChoiceField(list(RULE_KINDS.items()))
    phrase = serializers.CharField(max_length=200)
    value = serializers.ChoiceField(list(ATTRIBUTE_OF), default="absent", help_text="For a cue or a heading.")
    direction = serializers.ChoiceField(list(DIRECTIONS), default="forward", help_text="For a cue.")


class EditedRules(serializers.Serializer[Any]):
    base = base_field(default=DEFAULT_ALGORITHM)
    source = source_field()


class ListedRules(EditedRules):
    mentions = serializers.ChoiceField(list(LISTS), help_text="Which list of sentences.")


class ChosenMistake(EditedRules):
    mistake = serializers.IntegerField(min_value=0, help_text="Its place in the list of mistakes, from 0.")


class NewRules(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME)
    source = source_field()
    base = base_field(required=False)
    only_after_base = serializers.BooleanField(
        default=False, help_text="409 if this name has a latest version other than `base`, whose rules would be lost."
    )


class AlgorithmUpload(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Algorithm.Kind.choices)
    file = serializers.FileField()
    name = serializers.CharField(max_length=LONGEST_NAME, default="", allow_blank=True, help_text="Or the file's own.")


class NewModel(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME, default="model")
    base = base_field(default=DEFAULT_ALGORITHM)


class Window(serializers.Serializer[Any]):
    limit = serializers.IntegerField(required=False)
    offset = serializers.IntegerField(required=False)


class TrainedAttribute(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    learned = serializers.BooleanField(help_text="If not, it is left to what the model builds on.")
    reason = serializers.CharField()


class TrainingReport(serializers.Serializer[Any]):
    mentions = serializers.IntegerField()
    groups = serializers.IntegerField()
    attributes = TrainedAttribute(many=True)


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


class AddedRule(serializers.Serializer[Any]):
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


class MistakeKind(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    gold = serializers.CharField()
    given = serializers.CharField(help_text="The label that the rules gave.")
    cue = serializers.CharField(allow_blank=True, help_text="The words that caused it; empty where no cue matched.")
    line = serializers.IntegerField(allow_null=True, help_text="Of that cue's rule.")
    count = serializers.IntegerField()


class ProposedFix(serializers.Serializer[Any]):
    advice = serializers.CharField(help_text="The change, in words.")
    source = source_field()
    fixed = serializers.IntegerField()
    broken = serializers.IntegerField()


class ExplainedMistake(serializers.Serializer[Any]):
    fix = ProposedFix(allow_null=True, help_text="Null if no one change fixes more than it breaks.")
    sentences = TrialSentence(many=True)


class ExperimentLine(serializers.ModelSerializer[Experiment]):
    author = serializers.CharField(allow_null=True)

    class Meta:
        model = Experiment
        fields = ["id", "author", "created_at", "mentions", "sampled"]


class WholeExperiment(ExperimentLine):
    exhibits = serializers.ListField(child=serializers.DictField(), help_text="Its tables and charts, as in reports.")

    class Meta(ExperimentLine.Meta):
        fields = [*ExperimentLine.Meta.fields, "result", "exhibits"]
