"""What the coaching API takes and gives."""

from typing import Any

from rest_framework import serializers

from annotator.coaching.comparing import Comparison, Mismatch
from annotator.coaching.models import Feedback, Finding, GoldCheck
from annotator.coaching.qualifying import MOST_ITEMS, USUAL_ITEMS
from annotator.common.serializers import TrueOrFalseField, WholeNumberField
from annotator.rating.checking import MAX_REMARK


class JSONOfField(serializers.DictField):
    """An estimate or a mention, as the library writes it."""

    def to_representation(self, value: Any) -> Any:
        return value.to_json()


class RaterConfusionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="An attribute, a question, or `concept`.")
    given = serializers.CharField()
    gold = serializers.CharField()
    times = serializers.IntegerField()


class AgainstGoldSerializer(serializers.Serializer[Comparison]):
    items = serializers.IntegerField(source="size")
    points = serializers.IntegerField(help_text="The mentions of either side, and the answers, that were compared.")
    matched = serializers.IntegerField(help_text="Those with no difference at all.")
    mismatches = serializers.DictField(child=serializers.IntegerField(), help_text="The rest, by kind.")
    accuracy = serializers.DictField(child=JSONOfField(), help_text="An estimate for each attribute and question.")
    confusions = RaterConfusionSerializer(many=True)


class RaterFiguresSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    finished = serializers.IntegerField()
    hours = serializers.FloatField()
    comparison = AgainstGoldSerializer()


class DifferingLabelsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    given = serializers.CharField(allow_null=True)
    gold = serializers.CharField(allow_null=True)


class DifferenceFromGoldSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=", ".join(Mismatch))
    text = serializers.CharField(help_text="The sentence, or the question.")
    heading = serializers.CharField(allow_blank=True, help_text="Of the sentence's section.")
    start = serializers.IntegerField(help_text="Of the mention in `text`.")
    end = serializers.IntegerField()
    given_words = serializers.CharField(allow_blank=True)
    gold_words = serializers.CharField(allow_blank=True)
    labels = DifferingLabelsSerializer(many=True)


class NewQualificationSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField(max_length=150, help_text="A member's name.")
    items = WholeNumberField(min_value=1, max_value=MOST_ITEMS, default=USUAL_ITEMS)


class QualificationMessageSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()


class QualificationRoundSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    member = serializers.IntegerField(source="rater.pk")
    number = serializers.IntegerField()
    items = serializers.IntegerField(source="size")
    left = serializers.IntegerField()
    unscored = serializers.IntegerField(help_text="Items skipped, now without gold, or answered with the gold known.")
    seconds = serializers.FloatField()
    revealed = serializers.BooleanField(help_text="The rater has seen the results.")
    comparison = AgainstGoldSerializer(allow_null=True, help_text="Null until the round is finished.")


class QualifyingItemSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField()
    document = serializers.CharField()
    text = serializers.CharField(allow_blank=True, help_text="The whole item, where `differences` quotes too little.")
    comment = serializers.CharField(allow_blank=True)
    skip_reason = serializers.CharField(allow_blank=True)
    differences = DifferenceFromGoldSerializer(many=True)


class QualificationResultsSerializer(serializers.Serializer[Any]):
    round = QualificationRoundSerializer()
    items = QualifyingItemSerializer(many=True, help_text="Those with a difference or a remark.")


class QualifyingTaskLineSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.CharField()


class FeedbackChoiceSerializer(serializers.Serializer[Any]):
    open = TrueOrFalseField()
    earlier_reasons = TrueOrFalseField(default=False, help_text="Also show the reasons written before it was opened.")


class FeedbackStateSerializer(serializers.ModelSerializer[Feedback]):
    class Meta:
        model = Feedback
        fields = ["open", "reasons_since"]


class WrittenReasonSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(source="item_id")
    at = serializers.DateTimeField()
    reason = serializers.CharField()


class FeedbackEntrySerializer(QualifyingItemSerializer):
    task = serializers.IntegerField()
    at = serializers.DateTimeField()
    new = serializers.BooleanField()
    excerpt = serializers.CharField()
    excluded = serializers.BooleanField()
    reason = serializers.CharField(allow_blank=True)
    reply = serializers.CharField(allow_blank=True)


class CommentsQuerySerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(required=False, min_value=1, max_value=2**63 - 1)


class RaterCommentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    item = serializers.IntegerField()
    document = serializers.CharField()
    excerpt = serializers.CharField()
    comment = serializers.CharField(allow_blank=True)
    skip_reason = serializers.CharField(allow_blank=True)
    reply = serializers.CharField(allow_blank=True)
    answered = serializers.BooleanField(help_text="There is a reply, and the comment has not changed since.")


class NewReplySerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_REMARK, allow_blank=True, help_text="Empty takes the reply back.")


class NewGoldCheckSerializer(serializers.Serializer[Any]):
    unaided = TrueOrFalseField(default=False, help_text="Check the unaided items too.")
    test_part = TrueOrFalseField(default=False)


class PastGoldCheckSerializer(serializers.ModelSerializer[GoldCheck]):
    author = serializers.CharField(allow_null=True)

    class Meta:
        model = GoldCheck
        fields = ["id", "author", "at", "unaided", "test_part", "items"]


class DoubtedGoldSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(help_text="Correct it by deciding this case.")
    document = serializers.CharField()
    start = serializers.IntegerField(help_text="Of `text`. Every offset is the document's.")
    text = serializers.CharField()
    copies = serializers.IntegerField(help_text="How many places with these words and this gold it stands for.")
    gold = serializers.ListField(child=JSONOfField(), help_text="The mentions, as the check found them.")
    answers = serializers.DictField(child=serializers.CharField())
    suggested = serializers.ListField(child=JSONOfField(), help_text="The labels that neural would give instead.")
    sequel = serializers.CharField(help_text="open, kept or corrected")


class FindingGroupSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text=" or ".join(Finding.Doubt.values))
    findings = DoubtedGoldSerializer(many=True)
    more = serializers.IntegerField(help_text="How many more will be listed as these are decided.")
