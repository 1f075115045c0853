from rest_framework import serializers

from annotator.audit.models import Event


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        fields = ["id", "at", "study", "actor", "action", "detail"]
        read_only_fields = fields
