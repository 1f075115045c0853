"""Documents, pre-annotation, vocabularies, and labelling posted text."""

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.adjudication import viewing
from annotator.audit.recording import audit
from annotator.common.serializers import valid
from annotator.corpus import browsing
from annotator.corpus.preannotating import change_preannotation, preannotator_choices
from annotator.corpus.runs import preannotator
from annotator.corpus.serializers import (
    DeletionScopeSerializer,
    DocumentLabelsSerializer,
    FoundSerializer,
    LabelledTextSerializer,
    ListedDocumentSerializer,
    PostedTextSerializer,
    PreannotationSerializer,
    SearchSerializer,
    ShownLayerSerializer,
    VocabularySerializer,
    VocabularyUploadSerializer,
    WholeDocumentSerializer,
)
from annotator.corpus.trying import label_text
from annotator.corpus.vocabularies import start_vocabulary_upload, umls_filter
from annotator.jobs.api import started
from annotator.jobs.serializers import STARTED
from annotator.studies import deleting
from annotator.studies.access import Right
from annotator.studies.serializers import DeletionSerializer, LossesSerializer
from annotator.studies.web import StudyAPIView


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
        """Documents whose id or text holds every word. Ask again while `next` is not null."""
        found = browsing.search(self.access, **valid(SearchSerializer, request.data))
        return Response(FoundSerializer({"results": browsing.listed(self.access, found.keys), "next": found.next}).data)


class DocumentAPI(StudyAPIView):
    right = Right.READ

    @extend_schema(responses=WholeDocumentSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """A document's text and meta, without labels."""
        document = viewing.find_document(self.access, pk)
        audit(self.access, "viewed document", document.name)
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
    @extend_schema(parameters=[DeletionScopeSerializer], responses=LossesSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """What would go with this document."""
        scope = valid(DeletionScopeSerializer, request.query_params)
        return Response(deleting.goes_with_document(viewing.find_document(self.access, pk), **scope))

    @extend_schema(parameters=[DeletionScopeSerializer], request=DeletionSerializer, responses={204: None})
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Delete the document for good."""
        document, scope = viewing.find_document(self.access, pk), valid(DeletionScopeSerializer, request.query_params)
        deleting.delete_document(self.access, document, valid(DeletionSerializer, request.data)["confirm"], **scope)
        return Response(status=status.HTTP_204_NO_CONTENT)


class PreannotationAPI(StudyAPIView):
    @extend_schema(responses=PreannotationSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The algorithm and vocabulary whose suggestions raters are shown."""
        run, choices = preannotator(self.access.study), list(preannotator_choices(self.access))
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


class LabelAPI(APIView):
    @extend_schema(request=PostedTextSerializer, responses=LabelledTextSerializer)
    def post(self, request: Request) -> Response:
        """Label a text with a built-in algorithm. Nothing of it is stored or logged."""
        mentions = label_text(**valid(PostedTextSerializer, request.data))
        return Response({"mentions": [mention.to_json() for mention in mentions]})
