from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.accounts.models import User
from annotator.demo.loading import load_demo
from annotator.studies.access import may_create_studies
from annotator.studies.web import user_of


def _load_for(user: User) -> str:
    if not may_create_studies(user):
        raise PermissionDenied("Only an administrator or a study's lead may make a study.")
    return load_demo(user).slug


@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    return redirect("study", _load_for(user_of(request)))


class DemoAPI(APIView):
    @extend_schema(request=None, responses={201: inline_serializer("Demo", {"slug": serializers.CharField()})})
    def post(self, request: Request) -> Response:
        """Make a study of synthetic notes with simulated raters, and lead it."""
        return Response({"slug": _load_for(user_of(request))}, status=status.HTTP_201_CREATED)
