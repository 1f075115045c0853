"""A study's rule sets and models."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.common.serializers import FILE, valid
from annotator.corpus.models import Algorithm
from annotator.jobs.api import started
from annotator.jobs.serializers import STARTED
from annotator.studies.access import Access
from annotator.studies.web import StudyAPIView
from annotator.workbench import algorithms, requests
from annotator.workbench.api.schema import AlgorithmVersion
from annotator.workbench.ordering import start_ordering
from annotator.workbench.training import start_training


def created(access: Access, algorithm: Algorithm) -> Response:
    return Response(algorithms.summaries(access, [algorithm])[0], status.HTTP_201_CREATED)


class AlgorithmsAPI(StudyAPIView):
    @extend_schema(responses=AlgorithmVersion(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Every version of the study's rule sets and models, newest first."""
        page = self.paginate_queryset(algorithms.versions(self.access)) or []
        return self.get_paginated_response(algorithms.summaries(self.access, list(page)))

    @extend_schema(request=requests.NewRules, responses={201: AlgorithmVersion})
    def post(self, request: Request, study: str) -> Response:
        """Save a rule set as the next version of this name."""
        return created(self.access, algorithms.save_rules(self.access, **valid(requests.NewRules, request.data)))


class AlgorithmUploadAPI(StudyAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=requests.AlgorithmUpload, responses={201: AlgorithmVersion})
    def post(self, request: Request, study: str) -> Response:
        """Add a rule set or model from a file."""
        return created(self.access, algorithms.upload(self.access, **valid(requests.AlgorithmUpload, request.data)))


class AlgorithmFileAPI(StudyAPIView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, study: str, pk: int) -> HttpResponse:
        """The file that `python -m assertion label` takes as --rules or --model."""
        return algorithms.download(self.access, algorithms.version(self.access, pk))


class PreannotatorAPI(StudyAPIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Make it the study's pre-annotator."""
        return started(algorithms.make_preannotator(self.access, algorithms.version(self.access, pk)))


class OrderingAPI(StudyAPIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Serve first the development part's unstarted tasks that this model is least certain of."""
        return started(start_ordering(self.access, algorithms.version(self.access, pk)))


class TrainingAPI(StudyAPIView):
    @extend_schema(request=requests.NewModel, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Train a model on the development part. With too little gold, a 400 says what is lacking."""
        return started(start_training(self.access, **valid(requests.NewModel, request.data)))
