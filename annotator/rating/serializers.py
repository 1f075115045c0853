"""What the rating API takes and gives. Offsets count from the item's start here, and the document's when stored."""

from typing import Any

from rest_framework import serializers

from annotator.assignment.models import Task
from annotator.common.serializers import TrueOrFalseField, WholeNumberField
from annotator.corpus.crowding import MAX_MENTIONS
from annotator.rating.checking import MAX_REMARK
from annotator.rating.reading import LARGEST_ID
from assertion import STANDARD, Mention

MAX_AHEAD = 50
MAX_SECONDS = 86_400
MAX_SAVE_ID = 64


class TaskLabelsSerializer(serializers.Serializer[Any]):
    """A field for each attribute of the study's schema."""

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name, values in self.context.get("schema", STANDARD).values.items():
            wrong: dict[str, Any] = {"invalid_choice": f"It must be one of {', '.join(values)}."}
            fields[name] = serializers.ChoiceField(values, required=False, allow_null=True, error_messages=wrong)
        return fields


class TaskSpanSerializer(serializers.Serializer[Any]):
    """Words of an item."""

    default_error_messages = {"invalid": "It must be an object with `start` and `end`."}

    start = WholeNumberField(min_value=0, help_text="Code points from the start of the item's `text`.")
    end = WholeNumberField(min_value=1, help_text="Exclusive.")
    text = serializers.CharField(
        required=False, allow_null=True, trim_whitespace=False, help_text="If sent, it must be what the offsets select."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Adds `span`, in the document's offsets. The context has the item's `text` and `offset`."""
        start, end, text, offset = attrs["start"], attrs["end"], self.context["text"], self.context["offset"]
        if not start < end <= len(text):
            fault = "must end after it starts" if end <= start else f"is outside the text of {len(text):,} characters"
            raise serializers.ValidationError(f"The span from {start} to {end} {fault}.")
        if attrs.get("text") not in (None, text[start:end]):
            raise serializers.ValidationError(
                f"Its `text` is not what stands from {start} to {end}. Offsets count Unicode code points."
            )
        return {**attrs, "span": (offset + start, offset + end)}


class LabelledSpanSerializer(TaskSpanSerializer, TaskLabelsSerializer):
    """Words of an item, with a label for any of the study's attributes."""

    code = serializers.CharField(
        required=False, allow_null=True, help_text="Its concept, where the study asks. If left out, it stays as it was."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = super().validate(attrs)
        labels = {name: attrs[name] for name in self.context["schema"].names if name in attrs}
        start, end = attrs["span"]
        return {**attrs, "mention": Mention.labelled(start, end, labels, attrs.get("code"))}


def list_of(child: serializers.Serializer[Any], **options: Any) -> serializers.ListSerializer[Any]:
    not_a_list = "It must be a list."
    messages: dict[str, Any] = {
        "null": not_a_list,
        "not_a_list": not_a_list,
        "max_length": f"The limit is {MAX_MENTIONS:,} entries.",
    }
    return serializers.ListSerializer(child=child, max_length=MAX_MENTIONS, error_messages=messages, **options)


def answers_field(**options: Any) -> serializers.DictField:
    help_text = "To the study's questions about the whole item, by the question's name."
    return serializers.DictField(child=serializers.CharField(trim_whitespace=False), help_text=help_text, **options)


def remark_field(**options: Any) -> serializers.CharField:
    messages: dict[str, Any] = {"max_length": f"The limit is {MAX_REMARK:,} characters."}
    return serializers.CharField(
        required=False, allow_blank=True, allow_null=True, max_length=MAX_REMARK, error_messages=messages, **options
    )


class TaskCueSerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    value = serializers.CharField()
    overrules = serializers.BooleanField(help_text="A model overruled the rules. The cue is then the mention itself.")
    start = serializers.IntegerField()
    end = serializers.IntegerField(help_text="Equal to `start` where the cue lies outside the item.")
    scope_start = serializers.IntegerField()
    scope_end = serializers.IntegerField()


class TaskMentionSerializer(LabelledSpanSerializer):
    confirmed = serializers.BooleanField(read_only=True, help_text="The labels are yours, and not a suggestion.")
    concept = serializers.CharField(read_only=True, allow_null=True, help_text="The name that goes with `code`.")
    suggested = TaskLabelsSerializer(
        required=False, allow_null=True, help_text="Send it for a mention that you added, for the record."
    )
    cues = serializers.ListField(child=TaskCueSerializer(), read_only=True)


class TaskSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    text = serializers.CharField()
    mentions = TaskMentionSerializer(many=True)
    highlights = TaskSpanSerializer(many=True, help_text="The study's terms, where it asks questions alone.")
    answers = answers_field()
    rejected = TaskSpanSerializer(many=True)
    offset = serializers.IntegerField(help_text="Where `text` starts in its document.")
    document = serializers.CharField()
    heading = serializers.CharField(allow_blank=True, help_text="Of a sentence's section.")
    attributes = serializers.ListField(child=serializers.CharField(), help_text="Those that the study asks for.")
    questions = serializers.ListField(child=serializers.CharField(), help_text="Those that the study asks.")
    choices_token = serializers.IntegerField(help_text="Changes whenever the labels, answers or concepts on offer do.")
    fixed = serializers.BooleanField(help_text="The mentions are given, and you only label or reject them.")
    aided = serializers.BooleanField(help_text="It comes with suggestions.")
    pilot = serializers.BooleanField()
    state = serializers.CharField(help_text="open, done or skipped")
    comment = serializers.CharField(allow_blank=True)
    skip_reason = serializers.CharField(allow_blank=True)
    save_id = serializers.CharField(allow_blank=True, help_text="As the last save gave it.")
    reopen_reason = serializers.CharField(allow_blank=True, help_text="Why a lead sent it back to you, if one did.")
    exposed = serializers.BooleanField(help_text="You have seen other answers, so a change would be marked.")
    guidelines_version = serializers.IntegerField(allow_null=True)
    metadata = serializers.ListField(
        child=serializers.DictField(), help_text="The `name` and `value` of each field shown."
    )


class TaskSaveSerializer(serializers.Serializer[Any]):
    """Other keys are ignored, so that a client may send back a task as it came."""

    version = WholeNumberField(min_value=0, help_text="The version that you last read or saved.")
    mentions = list_of(TaskMentionSerializer(), help_text="All your judgments, and nothing unconfirmed.")
    answers = answers_field(required=False)
    done = TrueOrFalseField(default=False)
    rejected = list_of(
        TaskSpanSerializer(), required=False, help_text="Suggested or fixed mentions that you turn down."
    )
    skip = remark_field(help_text="Skips the task, for this reason.")
    comment = remark_field()
    seconds = serializers.FloatField(
        required=False, min_value=0, max_value=MAX_SECONDS, help_text="Active time since the last save."
    )
    guidelines_version = WholeNumberField(required=False, min_value=1, help_text="The one you follow; else the latest.")
    save_id = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_SAVE_ID,
        help_text="Unique to this save. It makes sending it again safe.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `save_task`."""
        given = attrs["mentions"]
        attrs["mentions"] = [each["mention"] for each in given]
        attrs["prelabels"] = {
            each["span"]: {name: value for name, value in each["suggested"].items() if value}
            for each in given
            if each.get("suggested")
        }
        if "rejected" in attrs:
            attrs["rejected"] = {each["span"] for each in attrs["rejected"]}
        return attrs


class TaskSavedSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.CharField()
    exposed = serializers.BooleanField()
    latest_guidelines = serializers.IntegerField(help_text="The version of the guidelines that is in force.")


class NextTasksQuerySerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(required=False, min_value=1, max_value=MAX_AHEAD)
    exclude = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_ID),
        required=False,
        max_length=500,
        help_text="Tasks that you hold already.",
    )


class OwnTasksQuerySerializer(serializers.Serializer[Any]):
    state = serializers.ListField(child=serializers.ChoiceField(Task.State.values), required=False)


class TaskSummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.CharField()
    document = serializers.CharField()
    excerpt = serializers.CharField(allow_blank=True)
    comment = serializers.CharField(allow_blank=True)
    skip_reason = serializers.CharField(allow_blank=True)
    served_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class TaskCountsSerializer(serializers.Serializer[Any]):
    open = serializers.IntegerField()
    done = serializers.IntegerField()
    skipped = serializers.IntegerField()


class SurroundingsSerializer(serializers.Serializer[Any]):
    before = serializers.CharField(allow_blank=True)
    after = serializers.CharField(allow_blank=True)
    whole = serializers.BooleanField(help_text="With the item between them, they make the whole document.")
