from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.accounts import credentials
from annotator.accounts.models import Token, User
from annotator.accounts.serializers import (
    AccountSerializer,
    NewTokenSerializer,
    PasswordLinkSerializer,
    PasswordSerializer,
    TokenSerializer,
)
from annotator.accounts.tokens import digest
from annotator.common.pages import full_link
from annotator.common.serializers import valid
from annotator.studies.web import user_of


class MyAccountAPI(generics.RetrieveAPIView[User]):
    """Who you are."""

    serializer_class = AccountSerializer

    def get_object(self) -> User:
        return user_of(self.request)


class PasswordAPI(APIView):
    @extend_schema(request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change your password, which ends your browser sessions."""
        me = user_of(request)
        credentials.set_password(me, valid(PasswordSerializer, request.data, account=me)["new_password"])
        return Response(status=204)


class TokensAPI(generics.ListAPIView[Token]):
    """Your API tokens."""

    serializer_class = TokenSerializer
    queryset = Token.objects.none()

    def get_queryset(self) -> QuerySet[Token]:
        return user_of(self.request).tokens.order_by("pk")

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token."""
        me = user_of(request)
        secret = credentials.issue_token(me, me, valid(TokenSerializer, request.data).get("name", ""))
        return Response({**TokenSerializer(me.tokens.get(digest=digest(secret))).data, "token": secret}, status=201)


class TokenAPI(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token: int) -> Response:
        """Revoke one of your tokens."""
        credentials.revoke_token(user_of(request), token)
        return Response(status=204)


class AccountsAPI(generics.ListAPIView[User]):
    """Every account. For administrators."""

    serializer_class = AccountSerializer
    queryset = User.objects.none()

    def get_queryset(self) -> QuerySet[User]:
        return credentials.all_accounts(user_of(self.request))


class AccountAPI(APIView):
    serializer_class = AccountSerializer

    def patch(self, request: Request, account: int) -> Response:
        """Turn an account on or off, or give or take the administrator's role. For administrators."""
        chosen = get_object_or_404(credentials.all_accounts(user_of(request)), pk=account)
        given = AccountSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        changes = given.validated_data
        credentials.change_account(
            user_of(request), chosen, active=changes.get("is_active"), administrator=changes.get("is_superuser")
        )
        return Response(AccountSerializer(chosen).data)


class PasswordLinkAPI(APIView):
    @extend_schema(request=None, responses=PasswordLinkSerializer)
    def post(self, request: Request, account: int) -> Response:
        """Make a link with which the account's owner chooses a new password. For administrators."""
        chosen = get_object_or_404(credentials.all_accounts(user_of(request)), pk=account)
        return Response({"link": full_link(request, credentials.password_path(user_of(request), chosen))})
