from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.common.serializers import valid
from annotator.demo.loading import MENTIONS, NAMES, load_demo
from annotator.studies.access import require_creator
from annotator.studies.web import user_of


class DemoSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(list(NAMES), default=MENTIONS, write_only=True, help_text="What the study scores.")
    slug = serializers.CharField(read_only=True)


class DemoAPI(APIView):
    @extend_schema(request=DemoSerializer, responses={201: DemoSerializer})
    def post(self, request: Request) -> Response:
        """Make a study of synthetic notes with simulated raters, and lead it."""
        study = load_demo(require_creator(user_of(request)), **valid(DemoSerializer, request.data))
        return Response({"slug": study.slug}, status=status.HTTP_201_CREATED)
