"""Documents, pre-annotation, vocabularies, and labelling posted text."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.adjudication import viewing
from annotator.audit.recording import audit
from annotator.common.serializers import valid
from annotator.corpus import browsing, labelling, vocabularies
from annotator.corpus.preannotating import change_preannotation, preannotator_choices
from annotator.corpus.runs import preannotator
from annotator.corpus.serializers import (
    ConceptSearchSerializer,
    ConceptSerializer,
    DeletionScopeSerializer,
    DocumentLabelsSerializer,
    FoundSerializer,
    LabelledTextsSerializer,
    ListedDocumentSerializer,
    PostedTextsSerializer,
    PreannotationSerializer,
    SearchSerializer,
    ShownLayerSerializer,
    VocabularyPreviewSerializer,
    VocabularySerializer,
    VocabularyUploadSerializer,
    WholeDocumentSerializer,
)
from annotator.jobs.api import started
from annotator.jobs.files import receive
from annotator.jobs.models import Job
from annotator.jobs.serializers import STARTED
from annotator.studies import deleting
from annotator.studies.access import Right, access_to
from annotator.studies.serializers import DeletionSerializer, LossesSerializer
from annotator.studies.web import StudyAPIView, user_of
from assertion import Mention


class DocumentsAPI(StudyAPIView):
    serializer_class = ListedDocumentSerializer

    @extend_schema(responses=ListedDocumentSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The study's documents, in the order of their import."""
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
        """Show a document's pre-annotation or gold.

        This is recorded. If you rate the document later, your rating may be left out of agreement.
        """
        document = viewing.find_document(self.access, pk)
        labels = viewing.show_labels(self.access, document, **valid(ShownLayerSerializer, request.data))
        return Response(labels._asdict() | {"mentions": [mention.to_json() for mention in labels.mentions]})


class DocumentDeletionAPI(StudyAPIView):
    @extend_schema(parameters=[DeletionScopeSerializer], responses=LossesSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """What deleting this document would also delete."""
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
        upload = receive(self.access, "vocabulary", given["file"])
        return started(vocabularies.start_loading(self.access, upload, vocabularies.options_from(given)))


class VocabularyPreviewAPI(StudyAPIView):
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=VocabularyUploadSerializer, responses=VocabularyPreviewSerializer)
    def post(self, request: Request, study: str) -> Response:
        """How a vocabulary would be read. Nothing is kept."""
        given = valid(VocabularyUploadSerializer, request.data)
        upload = receive(self.access, "vocabulary", given["file"])
        try:
            found = vocabularies.preview_upload(upload, vocabularies.options_from(given))
        finally:
            upload.remove()
        return Response(VocabularyPreviewSerializer(found).data)


class ConceptsAPI(StudyAPIView):
    right = Right.RATE  # raters and adjudicators choose among them

    @extend_schema(parameters=[ConceptSearchSerializer], responses=ConceptSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The concepts of the study's vocabulary, with their terms."""
        words = valid(ConceptSearchSerializer, request.query_params)["words"]
        found: Any = vocabularies.concept_index(preannotator(self.access.study).vocabulary).search(words)
        return self.get_paginated_response(ConceptSerializer(self.paginate_queryset(found), many=True).data)


class LabelAPI(APIView):
    @extend_schema(request=PostedTextsSerializer, responses={200: LabelledTextsSerializer, **STARTED})
    def post(self, request: Request) -> Response:
        """Label one text or many, which are not kept or logged.

        A slow algorithm answers with a job, whose result has the `api_url` of the labels.
        """
        given, user = valid(PostedTextsSerializer, request.data), user_of(request)
        access = access_to(user, given["study"], Right.MANAGE) if "study" in given else None
        texts = [(each["text"], each.get("spans")) for each in given.get("documents", [given])]
        found = labelling.label_texts(access or user, labelling.choose_labeler(access, **given), texts)
        if isinstance(found, Job):
            return started(found)
        return Response(_results(found) if "documents" in given else _results(found)["results"][0])


class LabelledAPI(APIView):
    @extend_schema(responses=LabelledTextsSerializer)
    def get(self, request: Request, token: str) -> Response:
        """The `results` that your job gave within the last day."""
        return Response(_results(labelling.labelled(user_of(request), token)))


def _results(found: list[list[Mention]]) -> dict[str, Any]:
    return {"results": [{"mentions": [mention.to_json() for mention in mentions]} for mentions in found]}
