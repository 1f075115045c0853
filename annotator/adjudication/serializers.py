"""The shapes of the adjudication API."""

from typing import Any

from rest_framework import serializers

from annotator.adjudication.cases import LISTS
from annotator.adjudication.freezing import MAX_NAME_LENGTH
from annotator.adjudication.models import Release
from annotator.rating.checking import MAX_REMARK
from annotator.rating.serializers import LabelledSpanSerializer, TaskSpanSerializer, answers_field, list_of


def objects(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=help_text)


class CaseQuerySerializer(serializers.Serializer[Any]):
    list = serializers.ChoiceField([*LISTS], default="queue", help_text="`agreed` is the gold that needed no decision.")
    document = serializers.CharField(
        default="", allow_blank=True, help_text="Only the items of the document with this id."
    )


class NamesQuerySerializer(serializers.Serializer[Any]):
    names = serializers.BooleanField(default=False, help_text="Name the raters. This is logged.")


class CaseLineSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="The item.")
    document = serializers.CharField()
    heading = serializers.CharField(allow_blank=True)
    pilot = serializers.BooleanField()
    state = serializers.CharField()
    label_differences = serializers.IntegerField()
    span_differences = serializers.IntegerField()
    commented = serializers.BooleanField()
    excluded_for = serializers.CharField(allow_blank=True, help_text="The adjudicator's reason, if it is excluded.")


class WholeCaseSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    document = serializers.CharField()
    text = serializers.CharField(help_text="The item. Offsets count from its start.")
    metadata = objects("The `name` and `value` of each field that the study shows with a note.")
    highlights = objects("The study's terms, where it asks questions alone.")
    concepts = serializers.DictField(
        child=serializers.CharField(), help_text="The name for each `code`, where the study asks for concepts."
    )
    fixed = serializers.BooleanField()
    attributes = serializers.ListField(child=serializers.CharField())
    state = serializers.CharField()
    number = serializers.IntegerField(help_text="Of the latest decision; 0 if there is none.")
    basis = serializers.CharField(help_text="A hash of the raters' judgments and remarks, and of what the study asks.")
    raters = objects("Those who finished come first, in the order of each point's `sides`.")
    points = objects(
        "Each place that a rater marked: its `difference`, the `sides`, the `answer` so far, whether that is "
        "`by_policy`, and whether the place has `changed` since the latest decision."
    )
    questions = objects("Each question about the whole item: its `name`, the `sides`, and the `answer` so far.")
    decisions = objects("The earlier decisions: who, when and why.")


class NewDecisionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(min_value=0, help_text="The `number` that you read with the item.")
    basis = serializers.CharField(help_text="The `basis` that you read with the item.")
    mentions = list_of(LabelledSpanSerializer(), help_text="The item's whole gold, with every attribute asked for.")
    rejected = list_of(TaskSpanSerializer(), required=False, help_text="Fixed mentions that are the wrong concept.")
    answers = answers_field(required=False)
    exclude = serializers.BooleanField(default=False, help_text="Leave the item out of the gold. This needs a reason.")
    reason = serializers.CharField(default="", allow_blank=True, max_length=MAX_REMARK)


class DecidedSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    next = serializers.IntegerField(allow_null=True, help_text="The next item in the queue.")


class NewReleaseSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    class Meta:
        model = Release
        fields = [
            "name",
            "digest",
            "evidence_digest",
            "item_count",
            "mention_count",
            "unsettled_count",
            "created_at",
            "withdrawn_at",
        ]


class PilotItemSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="item.pk")
    document = serializers.CharField(source="item.document.name")
    text = serializers.CharField(source="item.text")
    offset = serializers.IntegerField(
        source="item.start", help_text="Where `text` starts. Mentions have the document's offsets."
    )
    raters = serializers.ListField(child=serializers.CharField())
    agreed = serializers.IntegerField()
    differences = objects("Each with its `sides`, in the order of `raters`.")
    questions = objects("Each question, with the raters' answers as its `sides`, and whether they `differ`.")
