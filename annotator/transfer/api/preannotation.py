"""The study's pre-annotator and vocabularies."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus.models import Vocabulary
from annotator.corpus.preannotation import algorithm_choices, change_preannotation
from annotator.corpus.runs import preannotator
from annotator.studies.web import StudyAPIView, valid
from annotator.transfer.api.shared import STARTED, files_field, started
from annotator.transfer.vocabularies import UMLS_PRESET, start_vocabulary_upload, umls_filter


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


class PreannotationAPI(StudyAPIView):
    @extend_schema(responses=PreannotationSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The algorithm and vocabulary whose suggestions raters are shown."""
        run, choices = preannotator(self.access.study), list(algorithm_choices(self.access))
        return Response({"algorithm": run.name, "vocabulary": run.vocabulary_id, "algorithms": choices})

    @extend_schema(request=PreannotationSerializer, responses=STARTED)
    def put(self, request: Request, study: str) -> Response:
        """Change them, and pre-annotate afresh. No human work is touched."""
        given = valid(PreannotationSerializer, request.data)
        return started(change_preannotation(self.access, given["algorithm"], given["vocabulary"]))


class VocabulariesAPI(StudyAPIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(responses=VocabularySerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The vocabularies that this study has been given."""
        page = self.paginate_queryset(self.access.study.vocabularies.defer("content").order_by("pk"))
        return self.get_paginated_response(VocabularySerializer(page, many=True).data)

    @extend_schema(request=VocabularyUploadSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Load a list, CSV, OBO or UMLS vocabulary, make it the study's, and pre-annotate afresh."""
        given = valid(VocabularyUploadSerializer, request.data)
        return started(start_vocabulary_upload(self.access, given["file"], umls_filter(given)))
