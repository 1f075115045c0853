from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.demo.loading import load_demo
from annotator.studies.access import require_creator
from annotator.studies.web import user_of


class DemoAPI(APIView):
    @extend_schema(request=None, responses={201: inline_serializer("Demo", {"slug": serializers.CharField()})})
    def post(self, request: Request) -> Response:
        """Make a study of synthetic notes with simulated raters, and lead it."""
        return Response({"slug": load_demo(require_creator(user_of(request))).slug}, status=status.HTTP_201_CREATED)
