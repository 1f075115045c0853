"""Labelling posted text."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.studies.web import valid
from annotator.transfer.api.shared import ExchangeMentionSerializer
from annotator.transfer.trial import MAX_CHARACTERS, MAX_SPANS, label_text
from assertion import ALGORITHMS, DEFAULT_ALGORITHM


class PostedTextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_CHARACTERS, allow_blank=True, trim_whitespace=False)
    algorithm = serializers.ChoiceField(ALGORITHMS, default=DEFAULT_ALGORITHM)
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2),
        max_length=MAX_SPANS,
        required=False,
        allow_null=True,
        help_text="Pairs of start and end, in code points. Without them, the default vocabulary finds the mentions.",
    )


class LabelledTextSerializer(serializers.Serializer[Any]):
    mentions = ExchangeMentionSerializer(many=True)


class LabelAPI(APIView):
    @extend_schema(request=PostedTextSerializer, responses=LabelledTextSerializer)
    def post(self, request: Request) -> Response:
        """Label a text with a built-in algorithm. Nothing of it is stored or logged."""
        mentions = label_text(**valid(PostedTextSerializer, request.data))
        return Response({"mentions": [mention.to_json() for mention in mentions]})
