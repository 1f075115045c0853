"""Editing a rule set, and trying it on the development part."""

from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.common.serializers import valid
from annotator.studies.web import StudyAPIView
from annotator.workbench import drafts, requests
from annotator.workbench.api import schema
from annotator.workbench.entries import add_entry
from annotator.workbench.trying import try_rules


class DraftsAPI(StudyAPIView):
    @extend_schema(responses=schema.DraftLine(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The algorithms of which you have a draft."""
        page = self.paginate_queryset(drafts.drafts_of(self.access).defer("source").order_by("pk"))
        return self.get_paginated_response(schema.DraftLine(page, many=True).data)


class DraftAPI(StudyAPIView):
    def base(self) -> str:
        return str(valid(requests.RulesQuery, self.request.query_params)["algorithm"])

    @extend_schema(parameters=[requests.RuleQuery], responses=schema.WorkingCopy)
    def get(self, request: Request, study: str) -> Response:
        """Your draft of an algorithm's rules, or else the rules themselves."""
        asked = valid(requests.RuleQuery, request.query_params)
        copy = drafts.working_copy(self.access, asked["algorithm"])
        return Response({**copy._asdict(), "revision": copy.revision, "line": copy.line_of(asked["rule"])})

    @extend_schema(parameters=[requests.RulesQuery], request=requests.NewDraft, responses=schema.KeptDraft)
    def put(self, request: Request, study: str) -> Response:
        """Keep your edits, faulty or not, without making a version."""
        copy = drafts.keep_draft(self.access, self.base(), **valid(requests.NewDraft, request.data))
        return Response(schema.KeptDraft(copy).data)

    @extend_schema(parameters=[requests.RulesQuery], responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        """Discard your draft."""
        drafts.discard_draft(self.access, self.base())
        return Response(status=status.HTTP_204_NO_CONTENT)


class EntryAPI(StudyAPIView):
    @extend_schema(request=requests.NewEntry, responses=schema.AddedEntry)
    def post(self, request: Request, study: str) -> Response:
        """A rule set's text with one more cue, terminator, heading or term in the right place. Nothing is stored."""
        return Response(add_entry(**valid(requests.NewEntry, request.data))._asdict())


class TrialAPI(StudyAPIView):
    @extend_schema(request=requests.EditedRules, responses=schema.TrialSummary)
    def post(self, request: Request, study: str) -> Response:
        """Scores on the development part before and after an edit. Nothing is stored."""
        return Response(try_rules(self.access, **valid(requests.EditedRules, request.data)).summary())


class TrialMentionsAPI(StudyAPIView):
    @extend_schema(
        request=requests.ListedRules,
        responses=schema.TrialSentence(many=True),
        parameters=[requests.Window],
    )
    def post(self, request: Request, study: str) -> Response:
        """The sentences that an edit fixes or breaks. What you judge on their items afterwards is not blind."""
        asked = valid(requests.ListedRules, request.data)
        trial = try_rules(self.access, asked["base"], asked["source"])
        page = self.paginate_queryset(trial.lists[asked["mentions"]]) or []  # type: ignore[arg-type]
        return self.get_paginated_response([example.to_json() for example in trial.examples(list(page))])


class ProposalsAPI(StudyAPIView):
    @extend_schema(request=requests.EditedRules, responses=schema.ProposedCues)
    def post(self, request: Request, study: str) -> Response:
        """Cues mined from the rules' errors on the development part, the greatest net gain first."""
        proposals = try_rules(self.access, **valid(requests.EditedRules, request.data)).proposals()
        return Response(schema.ProposedCues({"proposals": proposals}).data)
