"""The 2012 paper's experiment."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.common.serializers import FILE
from annotator.jobs.api import started
from annotator.jobs.serializers import STARTED
from annotator.studies.web import StudyAPIView
from annotator.workbench.api.schema import ExperimentLine, WholeExperiment
from annotator.workbench.experiments import exhibit_file, experiments_of, start_experiment
from assertion.exhibits import as_json
from assertion.papers.grounding.tables import all_exhibits


class ExperimentsAPI(StudyAPIView):
    @extend_schema(responses=ExperimentLine(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The stored runs of the experiment, newest first."""
        page = self.paginate_queryset(experiments_of(self.access).defer("result"))
        return self.get_paginated_response(ExperimentLine(page, many=True).data)

    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Run it. With too little gold, a 400 says what is lacking."""
        return started(start_experiment(self.access))


class ExperimentAPI(StudyAPIView):
    @extend_schema(responses=WholeExperiment)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """One run's whole result."""
        experiment = get_object_or_404(experiments_of(self.access), pk=pk)
        exhibits = [as_json(exhibit) for exhibit in all_exhibits(experiment.result)]
        return Response({**ExperimentLine(experiment).data, "result": experiment.result, "exhibits": exhibits})


class ExperimentFileAPI(StudyAPIView):
    @extend_schema(responses=FILE, operation_id="studies_workbench_experiments_file")
    def get(self, request: Request, study: str, pk: int, key: str, suffix: str) -> HttpResponse:
        """A table as csv or tex, or a chart as svg or csv."""
        return exhibit_file(self.access, pk, key, suffix)
