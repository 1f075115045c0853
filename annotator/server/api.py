from django.db import Error
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.accounts.models import User
from annotator.server import processes
from annotator.server.serializers import HealthSerializer


class HealthAPI(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(responses={200: HealthSerializer, 503: HealthSerializer})
    def get(self, request: Request) -> Response:
        """Whether the database and a worker are alive: 200 if both are. For monitors, so it needs no sign-in."""
        health = {"database": _database_answers(), "worker": processes.is_alive("worker")}
        return Response(health, status.HTTP_200_OK if all(health.values()) else status.HTTP_503_SERVICE_UNAVAILABLE)


def _database_answers() -> bool:
    try:
        User.objects.exists()
    except Error:
        return False
    return True
