"""What the workbench's API takes and gives."""

from typing import Any

from rest_framework import serializers

from annotator.adjudication.origins import Origin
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


class RulesQuerySerializer(serializers.Serializer[Any]):
    algorithm = base_field(default=DEFAULT_ALGORITHM)


class RuleQuerySerializer(RulesQuerySerializer):
    rule = serializers.CharField(default="", allow_blank=True, help_text="A cue's `rule`, whose line is wanted.")


class NewDraftSerializer(serializers.Serializer[Any]):
    source = source_field()
    revision = serializers.CharField(required=False, help_text="Of the copy that was edited; 409 if it has changed.")


class NewRuleSerializer(serializers.Serializer[Any]):
    source = source_field()
    kind = serializers.ChoiceField(list(RULE_KINDS.items()))
    phrase = serializers.CharField(max_length=200)
    value = serializers.ChoiceField(list(ATTRIBUTE_OF), default="absent", help_text="For a cue or a heading.")
    direction = serializers.ChoiceField(list(DIRECTIONS), default="forward", help_text="For a cue.")


class EditedRulesSerializer(serializers.Serializer[Any]):
    base = base_field(default=DEFAULT_ALGORITHM)
    source = source_field()


class ListedRulesSerializer(EditedRulesSerializer):
    mentions = serializers.ChoiceField(list(LISTS), help_text="Which list of sentences.")


class ChosenMistakeSerializer(EditedRulesSerializer):
    mistake = serializers.IntegerField(min_value=0, help_text="Its place in the list of mistakes, from 0.")


class NewRulesSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME)
    source = source_field()
    base = base_field(required=False)
    only_after_base = serializers.BooleanField(
        default=False, help_text="409 if this name has a latest version other than `base`, whose rules would be lost."
    )


class AlgorithmUploadSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Algorithm.Kind.choices)
    file = serializers.FileField()
    name = serializers.CharField(max_length=LONGEST_NAME, default="", allow_blank=True, help_text="Or the file's own.")


class NewModelSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME, default="model")
    base = base_field(default=DEFAULT_ALGORITHM)


class WindowSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(required=False)
    offset = serializers.IntegerField(required=False)


class TrainedAttributeSerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    learned = serializers.BooleanField(help_text="If not, it is left to what the model builds on.")
    reason = serializers.CharField()


class TrainingReportSerializer(serializers.Serializer[Any]):
    mentions = serializers.IntegerField()
    groups = serializers.IntegerField()
    attributes = TrainedAttributeSerializer(many=True)


class AlgorithmVersionSerializer(serializers.Serializer[Any]):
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
    origin = serializers.ChoiceField(
        [each.value for each in Origin], help_text='What it was made from. If "test part", reports don\'t score it.'
    )
    split_changed = serializers.BooleanField(help_text="If so, it may have seen what is now the test part.")
    training = TrainingReportSerializer(allow_null=True)


class DraftLineSerializer(serializers.ModelSerializer[Draft]):
    class Meta:
        model = Draft
        fields = ["base", "changed_at"]


class KeptDraftSerializer(serializers.Serializer[Any]):
    edited = serializers.BooleanField(help_text="Whether it differs from the algorithm's own rules.")
    revision = serializers.CharField()


class WorkingCopySerializer(KeptDraftSerializer):
    source = source_field()
    line = serializers.IntegerField(allow_null=True, help_text="Of the rule that was asked for.")


class AddedRuleSerializer(serializers.Serializer[Any]):
    source = source_field()
    line = serializers.IntegerField()


class BeforeAndAfterSerializer(serializers.Serializer[Any]):
    before = serializers.DictField(help_text="An estimate: value, low, high, n, and a reason where one is null.")
    after = serializers.DictField()
    change = serializers.FloatField(allow_null=True)


class TrialMeasuresSerializer(serializers.Serializer[Any]):
    sensitivity = BeforeAndAfterSerializer()
    ppv = BeforeAndAfterSerializer()
    f1 = BeforeAndAfterSerializer()


class TrialLabelSerializer(TrialMeasuresSerializer):
    attribute = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class TrialSummarySerializer(serializers.Serializer[Any]):
    mentions = serializers.IntegerField()
    sampled = serializers.BooleanField(help_text="The development part was too large to use whole.")
    changed = serializers.BooleanField(help_text="Whether anything but comments differs.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="The length of each list of sentences.")
    scores = TrialLabelSerializer(many=True)
    concepts = TrialMeasuresSerializer(allow_null=True, help_text="Null if the gold's spans came from the vocabulary.")


class RuleLineSerializer(serializers.Serializer[Any]):
    rule = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)


class TrialSentenceSerializer(serializers.Serializer[Any]):
    document = serializers.IntegerField()
    item = serializers.IntegerField()
    start = serializers.IntegerField(help_text="Of `text`. Every offset is the document's.")
    text = serializers.CharField()
    gold = ExchangeMentionSerializer(allow_null=True)
    before = ExchangeMentionSerializer()
    after = ExchangeMentionSerializer()
    rules = RuleLineSerializer(many=True)


class MistakeKindSerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    gold = serializers.CharField()
    given = serializers.CharField(help_text="The label that the rules gave.")
    cue = serializers.CharField(allow_blank=True, help_text="The words that caused it; empty where no cue matched.")
    line = serializers.IntegerField(allow_null=True, help_text="Of that cue's rule.")
    count = serializers.IntegerField()
    patients = serializers.IntegerField(help_text="In how many patients' notes it occurs.")


class ProposedFixSerializer(serializers.Serializer[Any]):
    advice = serializers.CharField(help_text="The change, in words.")
    source = source_field()
    fixed = serializers.IntegerField()
    broken = serializers.IntegerField()
    patients = serializers.IntegerField(help_text="How many have more labels fixed than broken.")


class ExplainedMistakeSerializer(serializers.Serializer[Any]):
    fix = ProposedFixSerializer(allow_null=True, help_text="Null if no change clearly helps several patients' notes.")
    sentences = TrialSentenceSerializer(many=True)


class ExperimentLineSerializer(serializers.ModelSerializer[Experiment]):
    author = serializers.CharField(allow_null=True)

    class Meta:
        model = Experiment
        fields = ["id", "author", "created_at", "mentions", "sampled"]


class WholeExperimentSerializer(ExperimentLineSerializer):
    exhibits = serializers.ListField(child=serializers.DictField(), help_text="Its tables and charts, as in reports.")

    class Meta(ExperimentLineSerializer.Meta):
        fields = [*ExperimentLineSerializer.Meta.fields, "result", "exhibits"]
