from typing import Any

from rest_framework import serializers

from annotator.adjudication import viewing
from annotator.common.serializers import files_field
from annotator.corpus.labelling import MAX_CHARACTERS, MAX_SPANS, MAX_TEXTS
from annotator.corpus.models import Vocabulary
from annotator.corpus.vocabularies import UMLS_PRESET
from assertion import ALGORITHMS
from assertion.concepts import TERM_COLUMNS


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
    answers = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each with its `question`, its `answer`, and the `start` and `end` of its item.",
    )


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


def _column_field(role: str) -> serializers.CharField:
    about = f"The heading of the column with {TERM_COLUMNS[role]}. Empty is none; left out, it is guessed."
    return serializers.CharField(required=False, allow_blank=True, max_length=200, help_text=about)


class VocabularyUploadSerializer(serializers.Serializer[Any]):
    file = files_field()
    sheet = serializers.CharField(required=False, max_length=200, help_text="By default, every sheet of terms.")
    sources = _umls_field("sources")
    semantic_types = _umls_field("semantic_types")
    languages = _umls_field("languages")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {f"{role}_column": _column_field(role) for role in TERM_COLUMNS}


class TermSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    match_case = serializers.BooleanField()


class ConceptSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(allow_null=True)
    name = serializers.CharField()
    terms = TermSerializer(many=True)


class ConceptSearchSerializer(serializers.Serializer[Any]):
    words = serializers.CharField(
        max_length=200, default="", allow_blank=True, help_text="Each must begin a word of a name, code or term."
    )


class VocabularyPreviewSerializer(serializers.Serializer[Any]):
    format = serializers.CharField(source="reading.summary.format", allow_null=True, help_text="UMLS is not read here.")
    sheets = serializers.ListField(source="reading.sheets", child=serializers.CharField())
    header = serializers.ListField(source="reading.header", child=serializers.CharField())
    roles = serializers.DictField(source="reading.roles", child=serializers.CharField(), help_text="By heading.")
    notes = serializers.ListField(source="reading.notes", child=serializers.CharField())
    terms = serializers.IntegerField()
    concepts = serializers.IntegerField()
    complete = serializers.BooleanField(help_text="Whether the counts are of the whole file.")
    first = ConceptSerializer(many=True)
    error = serializers.CharField(allow_null=True, help_text="Why it would be refused.")


class PostedTextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_CHARACTERS, allow_blank=True, trim_whitespace=False)
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        max_length=MAX_SPANS,
        required=False,
        allow_null=True,
        help_text="Pairs of start and end, in code points. Without them, the vocabulary finds the mentions.",
    )


class PostedTextsSerializer(PostedTextSerializer):
    text = serializers.CharField(max_length=MAX_CHARACTERS, allow_blank=True, trim_whitespace=False, required=False)
    documents = serializers.ListSerializer[Any](
        child=PostedTextSerializer(), max_length=MAX_TEXTS, required=False, help_text="Many texts, in place of `text`."
    )
    study = serializers.SlugField(required=False, help_text="One that you lead. Its pre-annotator is then the default.")
    algorithm = serializers.CharField(
        required=False, help_text=f"{', '.join(ALGORITHMS)}; or one of the study's, as `preannotation/` lists them."
    )
    vocabulary = serializers.IntegerField(
        min_value=0, max_value=2**31, required=False, allow_null=True, help_text="The id of one of the study's."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("text" in attrs) == ("documents" in attrs) or ("documents" in attrs and attrs.get("spans")):
            raise serializers.ValidationError("Give either `text`, with any `spans`, or `documents`.")
        return attrs


class LabelledTextSerializer(serializers.Serializer[Any]):
    mentions = ExchangeMentionSerializer(many=True)


class LabelledTextsSerializer(serializers.Serializer[Any]):
    mentions = ExchangeMentionSerializer(many=True, required=False, help_text="For `text`.")
    results = LabelledTextSerializer(many=True, required=False, help_text="For `documents` in order, and from a job.")
