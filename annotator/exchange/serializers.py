from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annotator.common.serializers import files_field
from annotator.corpus.models import Import
from annotator.corpus.serializers import ExchangeMentionSerializer
from annotator.exchange.exporting import LEVELS, WRITABLE
from annotator.exchange.layers import Layer
from assertion import InputError, formats
from assertion.formats.common.registry import READABLE


class ArchiveUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    name = serializers.CharField(default="", allow_blank=True, help_text="If not the one that the study had.")
    me = serializers.CharField(default="", allow_blank=True, help_text="Your name in it, if you took part.")


class LayerField(serializers.CharField):
    def run_validation(self, *data: Any) -> Any:
        try:
            return Layer.parse(super().run_validation(*data))
        except InputError as error:
            raise serializers.ValidationError(str(error)) from None


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class PairsField(serializers.JSONField):
    """Names paired with names. In a multipart request it comes as JSON text."""

    def to_internal_value(self, data: Any) -> Any:
        pairs = serializers.DictField(child=serializers.CharField(allow_blank=True, trim_whitespace=False))
        return pairs.run_validation(super().to_internal_value(data))


class ExportSerializer(serializers.Serializer[Any]):
    layer = LayerField(
        default="gold", help_text="gold, gold:RELEASE, rater:NAME, rater (all of them), run:NAME or notes."
    )
    format = serializers.CharField(default="jsonl", help_text=f"One of {', '.join(WRITABLE)}.")
    level = serializers.ChoiceField(
        list(LEVELS), default="mention", help_text="With note or patient, a table of those by concept."
    )

    def validate_format(self, format: str) -> str:
        return str(serializers.ChoiceField(list(WRITABLE)).run_validation(format))


class ExportChoicesSerializer(serializers.Serializer[Any]):
    layers = serializers.DictField(child=serializers.CharField())
    formats = serializers.DictField(child=serializers.CharField())


class ReadingSerializer(serializers.Serializer[Any]):
    """Whatever is left out is guessed."""

    format = serializers.ChoiceField(READABLE, required=False)
    sheet = serializers.CharField(required=False)
    columns = PairsField(
        required=False, help_text=f"A JSON object from role to column. Roles: {', '.join(formats.COLUMN_ROLES)}."
    )
    label_map = PairsField(
        required=False,
        help_text=f"A JSON object from the file's label, such as POLARITY=NEG, to {', '.join(formats.LABEL_TARGETS)}.",
    )
    skip_faulty = serializers.BooleanField(default=False, help_text="Leave out faulty documents, and take the others.")


class WhoseLabelsSerializer(serializers.Serializer[Any]):
    layer = LayerField(
        default="notes",
        help_text="notes (texts and spans alone), gold, rater:NAME, rater (as the file names them) or run:NAME.",
    )
    take_attributes = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Ask raters only for the attributes that the file has labels for. Default: if the study is empty.",
    )


class UploadSerializer(ReadingSerializer):
    file = files_field()


class ImportSerializer(UploadSerializer, WhoseLabelsSerializer):
    pass


class PastImportSerializer(serializers.ModelSerializer[Import]):
    author = serializers.CharField(allow_null=True, help_text="Null for the command line.")

    class Meta:
        model = Import
        fields = ["id", "file", "layer", "author", "created_at", "done", "total", "new_documents", "labelled"]


class ImportedRunSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    suggests = serializers.BooleanField(help_text="It is the pre-annotator.")
    documents = serializers.IntegerField()
    with_unplaced = serializers.IntegerField(help_text="Documents on which it quoted words that are not there.")


class QuoteSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    labels = serializers.DictField(child=serializers.CharField())
    code = serializers.CharField(allow_null=True)


class UnplacedSerializer(serializers.Serializer[Any]):
    document = serializers.IntegerField()
    name = serializers.CharField()
    quotes = QuoteSerializer(many=True)


class WaitingUploadSerializer(serializers.Serializer[Any]):
    token = serializers.CharField()
    name = serializers.CharField()


class SampleSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    text = serializers.CharField()
    mentions = ExchangeMentionSerializer(many=True)


class NoteCountsSerializer(serializers.Serializer[Any]):
    new = serializers.IntegerField()
    known = serializers.IntegerField()
    clashing = serializers.IntegerField(help_text="Their id is in the study with another text.")
    repeated = serializers.IntegerField(help_text="New, with a text that another id has too.")
    without_group = serializers.IntegerField(help_text="New, with no patient.")
    in_other_groups = serializers.IntegerField(help_text="Known, and another patient's in the study.")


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
    faults = serializers.ListField(child=serializers.CharField())
    counts = NoteCountsSerializer()
    samples = SampleSerializer(many=True)


class CorrectionSerializer(serializers.Serializer[Any]):
    group_by = serializers.CharField(default="", max_length=100, help_text="Group the notes by this field from now on.")
    afresh = serializers.BooleanField(
        default=False,
        help_text="Let notes that this study has not tuned on leave the development part, to refill the test part.",
    )


class FieldChangeSerializer(serializers.Serializer[Any]):
    note = serializers.CharField()
    field = serializers.CharField()
    old = serializers.CharField()
    new = serializers.CharField()


class CorrectionPreviewSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField(help_text="Those whose fields, group or part would change.")
    groups_before = serializers.IntegerField()
    groups_after = serializers.IntegerField()
    test_part_before = serializers.IntegerField(help_text="In documents.")
    test_part_after = serializers.IntegerField()
    sample_outdated = serializers.BooleanField(help_text="The sample of patients would have to be drawn again.")
    notes = serializers.ListField(child=serializers.CharField())
    examples = FieldChangeSerializer(many=True)
