from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.accounts.links import full_link
from annotator.accounts.users import find_user
from annotator.ops.people.members import change_role, members, remove_member
from annotator.studies import invitations
from annotator.studies.models import Invitation, Membership, Role
from annotator.studies.web import StudyAPIView, user_of
from assertion import InputError


class MemberSerializer(serializers.Serializer[Membership]):
    id = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    has_password = serializers.BooleanField(source="user.has_usable_password", read_only=True)
    role = serializers.ChoiceField(Role.choices)


class InvitationSerializer(serializers.Serializer[Invitation]):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Role.choices, default=Role.RATER)
    account = serializers.CharField(
        required=False, allow_null=True, help_text="A member without a password, whose account the link will claim"
    )
    expires_at = serializers.DateTimeField(read_only=True)


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(read_only=True, help_text="Shown this once")


class AcceptanceSerializer(serializers.Serializer[Any]):
    link = serializers.CharField(write_only=True, help_text="The invitation's link")
    study = serializers.CharField(read_only=True)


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
        return invitations.pending(self.access)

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
        invitation, secret = invitations.invite(self.access, given.validated_data["role"], account)
        link = full_link(request, reverse("join", args=[secret]))
        return Response({**InvitationSerializer(invitation).data, "link": link}, status=201)


class InvitationAPI(StudyAPIView):
    serializer_class = InvitationSerializer

    def delete(self, request: Request, study: str, invitation: int) -> Response:
        """Revoke an invitation."""
        invitations.revoke(self.access, invitation)
        return Response(status=204)


class JoinAPI(APIView):
    serializer_class = AcceptanceSerializer

    def post(self, request: Request) -> Response:
        """Accept an invitation with the account that you have."""
        given = AcceptanceSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        invitation = invitations.find_invitation(given.validated_data["link"].rstrip("/").rpartition("/")[2])
        if not invitation:
            raise Http404("This link has been used or revoked, or has expired.")
        invitations.join(invitation, user_of(request))
        return Response({"study": invitation.study.slug})
