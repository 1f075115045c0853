"""The workbench in the REST API."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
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
from annotator.workbench import drafting, proposing, serializers, versioning
from annotator.workbench.comparing import RuleComparison
from annotator.workbench.editing import add_entry
from annotator.workbench.experimenting import exhibit_file, experiments_of, showing_result, start_experiment
from annotator.workbench.ordering import start_ordering
from annotator.workbench.training import start_training
from assertion.exhibits import as_json
from assertion.papers.grounding.tables import all_exhibits


class DraftsAPI(StudyAPIView):
    @extend_schema(responses=serializers.DraftLineSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The algorithms of which you have a draft."""
        page = self.paginate_queryset(drafting.drafts_of(self.access).defer("source").order_by("pk"))
        return self.get_paginated_response(serializers.DraftLineSerializer(page, many=True).data)


class DraftAPI(StudyAPIView):
    def base(self) -> str:
        return str(valid(serializers.RulesQuerySerializer, self.request.query_params)["algorithm"])

    @extend_schema(parameters=[serializers.RuleQuerySerializer], responses=serializers.WorkingCopySerializer)
    def get(self, request: Request, study: str) -> Response:
        """Your draft of an algorithm's rules, or else the rules themselves."""
        asked = valid(serializers.RuleQuerySerializer, request.query_params)
        copy = drafting.working_copy(self.access, asked["algorithm"])
        return Response({**copy._asdict(), "revision": copy.revision, "line": copy.line_of(asked["rule"])})

    @extend_schema(
        parameters=[serializers.RulesQuerySerializer],
        request=serializers.NewDraftSerializer,
        responses=serializers.KeptDraftSerializer,
    )
    def put(self, request: Request, study: str) -> Response:
        """Keep your edits, faulty or not, without making a version."""
        copy = drafting.keep_draft(self.access, self.base(), **valid(serializers.NewDraftSerializer, request.data))
        return Response(serializers.KeptDraftSerializer(copy).data)

    @extend_schema(parameters=[serializers.RulesQuerySerializer], responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        """Discard your draft."""
        drafting.discard_draft(self.access, self.base())
        return Response(status=status.HTTP_204_NO_CONTENT)


class RuleAPI(StudyAPIView):
    @extend_schema(request=serializers.NewRuleSerializer, responses=serializers.AddedRuleSerializer)
    def post(self, request: Request, study: str) -> Response:
        """A rule set's text with one more cue, terminator, heading or term in the right place. Nothing is stored."""
        return Response(add_entry(**valid(serializers.NewRuleSerializer, request.data))._asdict())


class TrialAPI(StudyAPIView):
    @extend_schema(request=serializers.EditedRulesSerializer, responses=serializers.TrialSummarySerializer)
    def post(self, request: Request, study: str) -> Response:
        """Scores on the development part before and after an edit. Nothing is stored."""
        return Response(RuleComparison(self.access, **valid(serializers.EditedRulesSerializer, request.data)).summary())


class TrialMentionsAPI(StudyAPIView):
    @extend_schema(
        request=serializers.ListedRulesSerializer,
        responses=serializers.TrialSentenceSerializer(many=True),
        parameters=[serializers.WindowSerializer],
    )
    def post(self, request: Request, study: str) -> Response:
        """The sentences that an edit fixes or breaks. Your later ratings of their items won't count as blind."""
        asked = valid(serializers.ListedRulesSerializer, request.data)
        comparison = RuleComparison(self.access, asked["base"], asked["source"])
        page = self.paginate_queryset(comparison.lists[asked["mentions"]]) or []  # type: ignore[arg-type]
        return self.get_paginated_response([example.to_json() for example in comparison.examples(list(page))])


class MistakesAPI(StudyAPIView):
    pagination_class = None

    @extend_schema(request=serializers.EditedRulesSerializer, responses=serializers.MistakeKindSerializer(many=True))
    def post(self, request: Request, study: str) -> Response:
        """The rules' mistakes on the development part, by kind, the commonest first. Nothing is stored."""
        comparison = RuleComparison(self.access, **valid(serializers.EditedRulesSerializer, request.data))
        return Response(serializers.MistakeKindSerializer(comparison.mistakes, many=True).data)


class FixAPI(StudyAPIView):
    @extend_schema(request=serializers.ChosenMistakeSerializer, responses=serializers.ExplainedMistakeSerializer)
    def post(self, request: Request, study: str) -> Response:
        """A proposed fix for one kind of mistake, and a few sentences. Your later ratings there aren't blind."""
        asked = valid(serializers.ChosenMistakeSerializer, request.data)
        comparison = RuleComparison(self.access, asked["base"], asked["source"])
        fix, examples = comparison.explain(asked["mistake"])
        sentences = [example.to_json() for example in examples]
        return Response({"fix": fix and fix._asdict(), "sentences": sentences})


class ProposalsAPI(StudyAPIView):
    @extend_schema(request=serializers.EditedRulesSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Look for cues that would fix errors on the development part. The job's result lists them as `proposals`."""
        return started(
            proposing.start_proposing(self.access, valid(serializers.EditedRulesSerializer, request.data)["source"])
        )


def created(access: Access, algorithm: Algorithm) -> Response:
    return Response(versioning.summaries(access, [algorithm])[0], status.HTTP_201_CREATED)


class AlgorithmsAPI(StudyAPIView):
    @extend_schema(responses=serializers.AlgorithmVersionSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Every version of the study's rule sets and models, newest first."""
        page = self.paginate_queryset(versioning.versions(self.access)) or []
        return self.get_paginated_response(versioning.summaries(self.access, list(page)))

    @extend_schema(request=serializers.NewRulesSerializer, responses={201: serializers.AlgorithmVersionSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Save a rule set as the next version of this name."""
        return created(
            self.access, versioning.save_rules(self.access, **valid(serializers.NewRulesSerializer, request.data))
        )


class AlgorithmUploadAPI(StudyAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=serializers.AlgorithmUploadSerializer, responses={201: serializers.AlgorithmVersionSerializer}
    )
    def post(self, request: Request, study: str) -> Response:
        """Add a rule set or model from a file."""
        return created(
            self.access, versioning.upload(self.access, **valid(serializers.AlgorithmUploadSerializer, request.data))
        )


class AlgorithmFileAPI(StudyAPIView):
    @extend_schema(responses=FILE)
    def get(self, request: Request, study: str, pk: int) -> HttpResponse:
        """The file that `python -m assertion label` takes as --rules or --model."""
        return versioning.download(self.access, versioning.version(self.access, pk))


class PreannotatorAPI(StudyAPIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Make it the study's pre-annotator."""
        return started(versioning.make_preannotator(self.access, versioning.version(self.access, pk)))


class OrderingAPI(StudyAPIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str, pk: int) -> Response:
        """Serve first the development part's unstarted tasks that this model is least certain of."""
        return started(start_ordering(self.access, versioning.version(self.access, pk)))


class TrainingAPI(StudyAPIView):
    @extend_schema(request=serializers.NewModelSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Train a model on the development part. With too little gold, a 400 says what is lacking."""
        return started(start_training(self.access, **valid(serializers.NewModelSerializer, request.data)))


class ExperimentsAPI(StudyAPIView):
    @extend_schema(responses=serializers.ExperimentLineSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The stored runs of the experiment, newest first."""
        page = self.paginate_queryset(experiments_of(self.access).defer("result"))
        return self.get_paginated_response(serializers.ExperimentLineSerializer(page, many=True).data)

    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Run it. With too little gold, a 400 says what is lacking."""
        return started(start_experiment(self.access))


class ExperimentAPI(StudyAPIView):
    @extend_schema(responses=serializers.WholeExperimentSerializer)
    def get(self, request: Request, study: str, pk: int) -> Response:
        """One run's whole result."""
        experiment = get_object_or_404(experiments_of(self.access), pk=pk)
        with showing_result():
            exhibits = [as_json(exhibit) for exhibit in all_exhibits(experiment.result)]
        return Response(
            {**serializers.ExperimentLineSerializer(experiment).data, "result": experiment.result, "exhibits": exhibits}
        )


class ExperimentFileAPI(StudyAPIView):
    @extend_schema(responses=FILE, operation_id="studies_workbench_experiments_file")
    def get(self, request: Request, study: str, pk: int, key: str, suffix: str) -> HttpResponse:
        """A table as csv or tex, or a chart as svg or csv."""
        return exhibit_file(self.access, pk, key, suffix)
