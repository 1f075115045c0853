"""Studies: their design, guidelines, team and deletion."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.urls import reverse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics, mixins, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.accounts.users import find_user
from annotator.adjudication.label_use import REOPENING, reopen_unlabelled, unlabelled
from annotator.common.pages import full_link
from annotator.common.serializers import valid
from annotator.jobs.api import done_or_started, started
from annotator.jobs.running import now_or_later
from annotator.jobs.serializers import DONE_OR_STARTED, STARTED
from annotator.studies import deleting, designing, inviting, summarising
from annotator.studies.access import Right, require_creator
from annotator.studies.guidelines import current_guidelines, guidelines_versions, save_guidelines, standard_text
from annotator.studies.models import Invitation, Membership, Study
from annotator.studies.presets import GENERAL, PRESETS, preset_design
from annotator.studies.serializers import (
    AcceptanceSerializer,
    DeletionSerializer,
    DesignSerializer,
    GuidelinesSerializer,
    InvitationSerializer,
    LossesSerializer,
    MemberSerializer,
    MyStudySerializer,
    NewInvitationSerializer,
    PresetSerializer,
    StudySummarySerializer,
    UnlabelledSerializer,
)
from annotator.studies.staffing import change_role, members, remove_member
from annotator.studies.web import StudyAPIView, user_of
from assertion import InputError


class StudiesAPI(generics.GenericAPIView[Study]):
    @extend_schema(operation_id="studies_list", responses=MyStudySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your studies, the newest first."""
        page = self.paginate_queryset(summarising.my_studies(user_of(request)))
        return self.get_paginated_response(MyStudySerializer(page, many=True).data)

    @extend_schema(request=DesignSerializer, responses={201: DesignSerializer})
    def post(self, request: Request) -> Response:
        """Create a study, with you as its lead."""
        require_creator(user_of(request))
        access = designing.new_study(user_of(request), **{"preset": GENERAL, **valid(DesignSerializer, request.data)})
        return Response(DesignSerializer(access.study).data, status.HTTP_201_CREATED)


class PresetsAPI(APIView):
    @extend_schema(responses=PresetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The designs that a study can start from."""
        rows = [{**preset._asdict(), "name": name, "design": preset_design(name)} for name, preset in PRESETS.items()]
        return Response(PresetSerializer(rows, many=True).data)


class StudySummaryAPI(StudyAPIView):
    right = Right.ENTER

    @extend_schema(responses=StudySummarySerializer)
    def get(self, request: Request, study: str) -> Response:
        """Where the study stands."""
        names = {"slug": self.access.study.slug, "name": self.access.study.name}
        return Response(StudySummarySerializer(names | summarising.summarise(self.access)).data)


class DesignAPI(StudyAPIView):
    @extend_schema(responses=DesignSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The study's settings."""
        return Response(DesignSerializer(self.access.study).data)

    @extend_schema(request=DesignSerializer, responses=DONE_OR_STARTED)
    def patch(self, request: Request, study: str) -> Response:
        """Change some settings. 409 if one is locked."""
        given = DesignSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        return done_or_started(designing.change_design(self.access, **given.validated_data))


class UnlabelledAPI(StudyAPIView):
    @extend_schema(responses=UnlabelledSerializer)
    def get(self, request: Request, study: str) -> Response:
        """How much finished work lacks something that is asked for now."""
        found = unlabelled(self.access.study)
        counts = {name: len(keys) for name, keys in found.tasks.items()}
        return Response({"tasks": counts, "imported_gold": found.imported_gold})

    @extend_schema(request=None, responses=DONE_OR_STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Send those tasks back to their raters, with the labels that they have."""
        return done_or_started(now_or_later(self.access, REOPENING, reopen_unlabelled))


class GuidelinesAPI(StudyAPIView):
    right = Right.ENTER
    serializer_class = GuidelinesSerializer

    def get(self, request: Request, study: str) -> Response:
        """The guidelines in force."""
        return Response(GuidelinesSerializer(current_guidelines(self.access.study)).data)

    def put(self, request: Request, study: str) -> Response:
        """Add a version."""
        return Response(
            GuidelinesSerializer(save_guidelines(self.access, **valid(GuidelinesSerializer, request.data))).data
        )


class StandardGuidelinesAPI(StudyAPIView):
    @extend_schema(responses=inline_serializer("StandardGuidelines", {"text": serializers.CharField()}))
    def get(self, request: Request, study: str) -> Response:
        """The standard text for the study's design, to start a version from."""
        return Response({"text": standard_text(self.access.study)})


class GuidelinesVersionsAPI(StudyAPIView):
    right = Right.ENTER

    @extend_schema(responses=GuidelinesSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Every version, the latest first."""
        versions: Any = guidelines_versions(self.access.study)  # the paginator accepts a list too
        page = self.paginate_queryset(versions)
        return self.get_paginated_response(GuidelinesSerializer(page, many=True).data)


class MembersAPI(mixins.ListModelMixin, StudyAPIView):
    serializer_class = MemberSerializer
    queryset = Membership.objects.none()

    def get_queryset(self) -> QuerySet[Membership]:
        return members(self.access)

    def get(self, request: Request, study: str) -> Response:
        """The study's members."""
        return self.list(request)


class MemberAPI(StudyAPIView):
    serializer_class = MemberSerializer

    def put(self, request: Request, study: str, member: int) -> Response:
        """Change a member's role. The last lead stays a lead."""
        given = MemberSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        return Response(MemberSerializer(change_role(self.access, member, given.validated_data["role"])).data)

    def delete(self, request: Request, study: str, member: int) -> Response:
        """Remove a member, keeping their finished work."""
        remove_member(self.access, member)
        return Response(status=204)


class InvitationsAPI(mixins.ListModelMixin, StudyAPIView):
    serializer_class = InvitationSerializer
    queryset = Invitation.objects.none()

    def get_queryset(self) -> QuerySet[Invitation]:
        return inviting.pending(self.access)

    def get(self, request: Request, study: str) -> Response:
        """The invitations that are waiting."""
        return self.list(request)

    @extend_schema(responses={201: NewInvitationSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Make a link that works once, for seven days."""
        given = InvitationSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        account = None
        if name := given.validated_data.get("account"):
            account = find_user(name)
            if not account or not members(self.access).filter(user=account).exists():
                raise InputError(f"This study has no member named {name!r}.")
        invitation, secret = inviting.invite(self.access, given.validated_data["role"], account)
        link = full_link(request, reverse("join", args=[secret]))
        return Response({**InvitationSerializer(invitation).data, "link": link}, status=201)


class InvitationAPI(StudyAPIView):
    serializer_class = InvitationSerializer

    def delete(self, request: Request, study: str, invitation: int) -> Response:
        """Revoke an invitation."""
        inviting.revoke(self.access, invitation)
        return Response(status=204)


class JoinAPI(APIView):
    serializer_class = AcceptanceSerializer

    def post(self, request: Request) -> Response:
        """Accept an invitation with the account that you have."""
        given = AcceptanceSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        invitation = inviting.find_invitation(given.validated_data["link"].rstrip("/").rpartition("/")[2])
        if not invitation:
            raise Http404("This link has been used or revoked, or has expired.")
        inviting.join(invitation, user_of(request))
        return Response({"study": invitation.study.slug})


class StudyDeletionAPI(StudyAPIView):
    @extend_schema(responses=LossesSerializer)
    def get(self, request: Request, study: str) -> Response:
        """What would go with this study."""
        return Response(deleting.goes_with_study(self.access))

    @extend_schema(request=DeletionSerializer, responses=STARTED)
    def post(self, request: Request, study: str) -> Response:
        """Delete the study for good. It is hidden at once, and the job removes its rows."""
        return started(deleting.delete_study(self.access, valid(DeletionSerializer, request.data)["confirm"]))
