"""The rating API's shapes. On the routes that a rater waits for they only document, being too slow to run there."""

from typing import Any

from rest_framework import serializers

from annotator.assignment.models import Task
from annotator.rating.reading import LARGEST_ID
from annotator.rating.submissions import MAX_MENTIONS, MAX_REMARK
from assertion import ATTRIBUTES

MAX_AHEAD = 50
MAX_SECONDS = 86_400
MAX_SAVE_ID = 64

Shape = serializers.Serializer[Any]


class TaskLabelsSerializer(Shape):
    status = serializers.ChoiceField(ATTRIBUTES["status"], required=False)
    temporality = serializers.ChoiceField(ATTRIBUTES["temporality"], required=False)
    experiencer = serializers.ChoiceField(ATTRIBUTES["experiencer"], required=False)


class TaskSpanSerializer(Shape):
    start = serializers.IntegerField(min_value=0, help_text="Code points from the start of the task's `text`.")
    end = serializers.IntegerField(min_value=1, help_text="Exclusive.")
    text = serializers.CharField(required=False, help_text="If sent, it must be what the offsets select.")


class TaskCueSerializer(Shape):
    attribute = serializers.CharField()
    value = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField(help_text="Equal to `start` where the cue lies outside the item.")
    scope_start = serializers.IntegerField()
    scope_end = serializers.IntegerField()


class TaskMentionSerializer(TaskSpanSerializer, TaskLabelsSerializer):
    confirmed = serializers.BooleanField(read_only=True, help_text="The labels are yours, and not a suggestion.")
    suggested = TaskLabelsSerializer(required=False, help_text="Send it for a mention that you added, for the record.")
    cues = serializers.ListField(child=TaskCueSerializer(), required=False, help_text="Ignored when sent.")


class TaskSerializer(Shape):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    text = serializers.CharField()
    mentions = TaskMentionSerializer(many=True)
    rejected = TaskSpanSerializer(many=True)
    offset = serializers.IntegerField(help_text="Where `text` starts in its document.")
    document = serializers.CharField()
    heading = serializers.CharField(allow_blank=True, help_text="Of a sentence's section.")
    attributes = serializers.ListField(child=serializers.CharField(), help_text="Those that the study asks for.")
    fixed = serializers.BooleanField(help_text="The mentions are given, and you only label them.")
    aided = serializers.BooleanField(help_text="It comes with suggestions.")
    pilot = serializers.BooleanField()
    state = serializers.CharField(help_text="open, done or skipped")
    comment = serializers.CharField(allow_blank=True)
    skip_reason = serializers.CharField(allow_blank=True)
    exposed = serializers.BooleanField(help_text="You have seen other answers, so a change would be marked.")
    guidelines_version = serializers.IntegerField(allow_null=True)


class TaskSaveSerializer(Shape):
    version = serializers.IntegerField(min_value=0, help_text="The version that you last read or saved.")
    mentions = serializers.ListField(
        child=TaskMentionSerializer(), max_length=MAX_MENTIONS, help_text="All your judgments, and nothing unconfirmed."
    )
    done = serializers.BooleanField(default=False)
    rejected = TaskSpanSerializer(many=True, required=False, help_text="The suggested mentions that you turn down.")
    skip = serializers.CharField(required=False, max_length=MAX_REMARK, help_text="Skips the task, for this reason.")
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_REMARK)
    seconds = serializers.FloatField(
        required=False, min_value=0, max_value=MAX_SECONDS, help_text="Active time since the last save."
    )
    save_id = serializers.CharField(
        required=False, max_length=MAX_SAVE_ID, help_text="Unique to this save. It makes sending it again safe."
    )


class TaskSavedSerializer(Shape):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.CharField()
    exposed = serializers.BooleanField()


class NextTasksQuerySerializer(Shape):
    limit = serializers.IntegerField(required=False, min_value=1, max_value=MAX_AHEAD)
    exclude = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_ID),
        required=False,
        max_length=500,
        help_text="Tasks that you hold already.",
    )


class OwnTasksQuerySerializer(Shape):
    state = serializers.ListField(child=serializers.ChoiceField(Task.State.values), required=False)


class TaskSummarySerializer(Shape):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    state = serializers.CharField()
    document = serializers.CharField()
    excerpt = serializers.CharField(allow_blank=True)
    comment = serializers.CharField(allow_blank=True)
    skip_reason = serializers.CharField(allow_blank=True)
    served_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


class TaskCountsSerializer(Shape):
    open = serializers.IntegerField()
    done = serializers.IntegerField()
    skipped = serializers.IntegerField()


class SurroundingsSerializer(Shape):
    before = serializers.CharField(allow_blank=True)
    after = serializers.CharField(allow_blank=True)
    whole = serializers.BooleanField(help_text="With the item between them, they make the whole document.")
