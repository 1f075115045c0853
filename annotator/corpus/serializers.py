from typing import Any

from rest_framework import serializers

from annotator.adjudication import viewing
from annotator.common.serializers import files_field
from annotator.corpus.models import Vocabulary
from annotator.corpus.trying import MAX_CHARACTERS, MAX_SPANS
from annotator.corpus.vocabularies import UMLS_PRESET
from assertion import ALGORITHMS, DEFAULT_ALGORITHM


class LabelCueSerializer(serializers.Serializer[Any]):
    attribute = serializers.CharField()
    value = serializers.CharField()
    rule = serializers.CharField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    scope_start = serializers.IntegerField()
    scope_end = serializers.IntegerField()


class ExchangeMentionSerializer(serializers.Serializer[Any]):
    """A mention as the exchange format has it. An attribute that is not labelled is left out."""

    start = serializers.IntegerField()
    end = serializers.IntegerField()
    status = serializers.CharField(required=False)
    temporality = serializers.CharField(required=False)
    experiencer = serializers.CharField(required=False)
    code = serializers.CharField(required=False)
    cues = LabelCueSerializer(many=True, required=False)
    confidence = serializers.DictField(child=serializers.FloatField(), required=False)
    source = serializers.CharField(required=False, help_text="Which way a gold mention came.")  # type: ignore[assignment]


class ListedDocumentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="The id that it came with.")
    group = serializers.CharField()
    split = serializers.CharField()
    opening = serializers.CharField(help_text="How its text begins.")


class WholeDocumentSerializer(ListedDocumentSerializer):
    opening = None  # type: ignore[assignment]
    meta = serializers.DictField()
    text = serializers.CharField()


class SearchSerializer(serializers.Serializer[Any]):
    words = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="All must occur. Double quotes make a phrase."
    )
    patient = serializers.CharField(max_length=200, default="", allow_blank=True, help_text="Only this patient's.")
    after = serializers.IntegerField(min_value=0, default=0, help_text="The `next` of the answer before.")


class FoundSerializer(serializers.Serializer[Any]):
    results = ListedDocumentSerializer(many=True)
    next = serializers.IntegerField(allow_null=True, help_text="Null once the whole study has been searched.")


class DeletionScopeSerializer(serializers.Serializer[Any]):
    whole_patient = serializers.BooleanField(
        default=False, help_text="Every document of this one's patient. Confirm with the patient's id."
    )


class ShownLayerSerializer(serializers.Serializer[Any]):
    layer = serializers.ChoiceField(viewing.LAYERS)


class DocumentLabelsSerializer(serializers.Serializer[Any]):
    mentions = ExchangeMentionSerializer(many=True)
    missing_items = serializers.IntegerField(help_text="Items that are withheld from you, or are not gold yet.")


class PreannotationSerializer(serializers.Serializer[Any]):
    algorithm = serializers.CharField()
    vocabulary = serializers.IntegerField(allow_null=True, help_text="A vocabulary's id, or null for the default.")
    algorithms = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="The choices.")


class VocabularySerializer(serializers.ModelSerializer[Vocabulary]):
    class Meta:
        model = Vocabulary
        fields = ["id", "name", "size", "fingerprint", "created_at"]


def _umls_field(name: str) -> serializers.CharField:
    return serializers.CharField(default=UMLS_PRESET[name], allow_blank=True, help_text="For UMLS. Empty keeps all.")


class VocabularyUploadSerializer(serializers.Serializer[Any]):
    file = files_field()
    sources = _umls_field("sources")
    semantic_types = _umls_field("semantic_types")
    languages = _umls_field("languages")


class PostedTextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_CHARACTERS, allow_blank=True, trim_whitespace=False)
    algorithm = serializers.ChoiceField(ALGORITHMS, default=DEFAULT_ALGORITHM)
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        max_length=MAX_SPANS,
        required=False,
        allow_null=True,
        help_text="Pairs of start and end, in code points. Without them, the default vocabulary finds the mentions.",
    )


class LabelledTextSerializer(serializers.Serializer[Any]):
    mentions = ExchangeMentionSerializer(many=True)
