from typing import Any

from rest_framework import serializers

from annotator.audit.models import Event


class AuditFilterSerializer(serializers.Serializer[Any]):
    actor = serializers.CharField(required=False, max_length=150, help_text="A username")
    search = serializers.CharField(required=False, max_length=150, help_text="Text in the action or the detail")
    since = serializers.DateField(required=False, help_text="The first day, in UTC")
    until = serializers.DateField(required=False, help_text="The last day, in UTC")


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        fields = ["id", "at", "study", "actor", "action", "detail"]
        read_only_fields = fields
