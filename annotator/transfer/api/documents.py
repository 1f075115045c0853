"""Listing, reading and deleting documents, and deleting a study."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.corpus import browsing
from annotator.studies import audit
from annotator.studies.access import Right
from annotator.studies.web import StudyAPIView, valid
from annotator.transfer import deletion, viewing
from annotator.transfer.api.shared import STARTED, ExchangeMentionSerializer, started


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
    words = serializers.CharField(max_length=200)
    after = serializers.IntegerField(min_value=0, default=0, help_text="The `next` of the answer before.")


class FoundSerializer(serializers.Serializer[Any]):
    results = ListedDocumentSerializer(many=True)
    next = serializers.IntegerField(allow_null=True, help_text="Null once the whole study has been searched.")


class ShownLayerSerializer(serializers.Serializer[Any]):
    layer = serializers.ChoiceField(viewing.LAYERS)


class DocumentLabelsSerializer(serializers.Serializer[Any]):
    mentions = ExchangeMentionSerializer(many=True)
    missing_items = serializers.IntegerField(help_text="Items that are withheld from you, or are not gold yet.")


class LossesSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    items = serializers.IntegerField()
    tasks = serializers.IntegerField()
    decisions = serializers.IntegerField()
    algorithms = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.CharField(), help_text="Withdrawn, or deleted with the study.")


class DeletionSerializer(serializers.Serializer[Any]):
    confirm = serializers.CharField(help_text="The name of the document or study.")


class DocumentsAPI(StudyAPIView):
    serializer_class = ListedDocumentSerializer

    @extend_schema(responses=ListedDocumentSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The study's documents, in the order that they came."""
        keys = self.paginate_queryset(browsing.document_keys(self.access)) or []
        return self.get_paginated_response(ListedDocumentSerializer(browsing.listed(self.access, keys), many=True).data)


class SearchAPI(StudyAPIView):
    @extend_schema(request=SearchSerializer, responses=FoundSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Documents whose id, group or text holds the words. Ask again while `next` is not null."""
        found = browsing.search(self.access, **valid(SearchSerializer, request.data))
        return Response(FoundSerializer({"results": browsing.listed(self.access, found.keys), "next": found.next}).data)


class DocumentAPI(StudyAPIView):
    right = Right.READ

    @extend_schema(responses=WholeDocumentSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """A document's text and meta, without labels."""
        document = viewing.find_document(self.access, pk)
        audit.log(self.access, "viewed document", document.name)
        return Response(WholeDocumentSerializer(document).data)


class LabelsAPI(StudyAPIView):
    right = write_right = Right.READ

    @extend_schema(request=ShownLayerSerializer, responses=DocumentLabelsSerializer)
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Show a document's pre-annotation or gold. That is recorded, and bears on whether you can rate it blind."""
        document = viewing.find_document(self.access, pk)
        mentions, missing = viewing.show_labels(self.access, document, **valid(ShownLayerSerializer, request.data))
        return Response({"mentions": [mention.to_json() for mention in mentions], "missing_items": missing})


class DocumentDeletionAPI(StudyAPIView):
    @extend_schema(responses=LossesSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """What would go with this document."""
        return Response(deletion.goes_with_document(viewing.find_document(self.access, pk)))

    @extend_schema(request=DeletionSerializer, responses={204: None})
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Delete the document for good."""
        document = viewing.find_document(self.access, pk)
        deletion.delete_document(self.access, document, valid(DeletionSerializer, request.data)["confirm"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class StudyDeletionAPI(StudyAPIView):
    @extend_schema(responses=LossesSerializer)
    def get(self, request: Request, study: str) -> Response:
        """What would go with this study."""
        return Response(deletion.goes_with_study(self.access))

    @extend_schema(request=DeletionSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Delete the study for good. It is out of reach at once, and the job removes its rows."""
        return started(deletion.delete_study(self.access, valid(DeletionSerializer, request.data)["confirm"]))
