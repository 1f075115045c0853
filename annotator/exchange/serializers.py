from typing import Any

from rest_framework import serializers

from annotator.common.serializers import files_field
from annotator.corpus.serializers import ExchangeMentionSerializer
from annotator.exchange.exporting import WRITABLE
from assertion import formats
from assertion.formats.common.registry import READABLE


class ArchiveUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    name = serializers.CharField(default="", allow_blank=True, help_text="If not the one that the study had.")
    me = serializers.CharField(default="", allow_blank=True, help_text="Your name in it, if you took part.")


class ExportSerializer(serializers.Serializer[Any]):
    layer = serializers.CharField(
        default="gold", help_text="gold, gold:RELEASE, rater:NAME, rater (all of them), run:NAME or notes."
    )
    format = serializers.CharField(default="jsonl", help_text=f"One of {', '.join(WRITABLE)}.")


class ExportChoicesSerializer(serializers.Serializer[Any]):
    layers = serializers.DictField(child=serializers.CharField())
    formats = serializers.DictField(child=serializers.CharField())


class ReadingSerializer(serializers.Serializer[Any]):
    """Whatever is left out is guessed."""

    format = serializers.ChoiceField(READABLE, required=False)
    sheet = serializers.CharField(required=False)
    columns = serializers.JSONField(
        required=False, help_text=f"A JSON object from role to column. Roles: {', '.join(formats.COLUMN_ROLES)}."
    )
    label_map = serializers.JSONField(
        required=False,
        help_text=f"A JSON object from the file's label, such as POLARITY=NEG, to {', '.join(formats.LABEL_TARGETS)}.",
    )


class WhoseLabelsSerializer(serializers.Serializer[Any]):
    layer = serializers.CharField(
        default="notes",
        help_text="notes (texts and spans alone), gold, rater:NAME, rater (as the file names them) or run:NAME.",
    )


class UploadSerializer(ReadingSerializer):
    file = files_field()


class ImportSerializer(UploadSerializer, WhoseLabelsSerializer):
    pass


class WaitingUploadSerializer(serializers.Serializer[Any]):
    token = serializers.CharField()
    name = serializers.CharField()


class SampleSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    text = serializers.CharField()
    mentions = ExchangeMentionSerializer(many=True)


class UploadPreviewSerializer(WaitingUploadSerializer):
    ready = serializers.BooleanField(help_text="No fault or unmapped label was met.")
    error = serializers.CharField(allow_null=True)
    format = serializers.CharField(allow_null=True)
    sheets = serializers.ListField(child=serializers.CharField())
    header = serializers.ListField(child=serializers.CharField())
    columns = serializers.DictField(child=serializers.CharField())
    label_map = serializers.DictField(child=serializers.CharField())
    unmapped = serializers.ListField(child=serializers.CharField())
    raters = serializers.ListField(child=serializers.CharField())
    complete = serializers.BooleanField(help_text="Whether the counts are of the whole file.")
    documents = serializers.IntegerField()
    mentions = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())
    samples = SampleSerializer(many=True)
