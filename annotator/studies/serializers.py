from typing import Any

from rest_framework import serializers

from annotator.assignment.serializers import PilotSerializer, ProgressSerializer
from annotator.studies import designing
from annotator.studies.guidelines import guidelines_html
from annotator.studies.models import Guidelines, Invitation, Membership, Role, Study
from annotator.studies.presets import GENERAL, PRESETS
from assertion import Schema


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class AttributeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The one named `type` holds the types of mention.")
    values = _names()
    default = serializers.CharField(
        required=False, allow_null=True, help_text="Accepting a mention gives it this value."
    )
    follows = serializers.ListField(
        child=_names(min_length=2, max_length=2),
        required=False,
        help_text="Pairs of a standard label and the value that it implies. The first that fits is suggested.",
    )


class QuestionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    text = serializers.CharField()
    values = _names()


class SchemaSerializer(serializers.Serializer[Any]):
    """Send the whole schema. What is new in it is asked for, unless `attributes` and `questions` say otherwise."""

    attributes = AttributeSerializer(many=True)
    questions = QuestionSerializer(many=True)

    def to_representation(self, instance: Schema) -> dict[str, Any]:
        return instance.to_json()

    def validate(self, attrs: Any) -> Schema:
        return Schema.from_json(attrs)


class UnlabelledSerializer(serializers.Serializer[Any]):
    tasks = serializers.DictField(
        child=serializers.IntegerField(), help_text="Counts of finished tasks, by missing label."
    )
    imported_gold = serializers.DictField(child=serializers.IntegerField(), help_text="Item counts, by missing label.")


class DesignSerializer(serializers.ModelSerializer[Study]):
    preset = serializers.ChoiceField(list(PRESETS), required=False, help_text="Supplies the settings not given.")
    schema = SchemaSerializer(required=False)
    attributes = _names(required=False, help_text="The names of the attributes that raters label.")
    questions = _names(required=False, help_text="The names of the questions that raters answer.")
    not_positive = serializers.DictField(
        child=_names(), required=False, help_text="By attribute, the values that keep a mention from being positive."
    )
    shown_fields = _names(required=False, help_text="The metadata that raters and adjudicators see with each note.")
    locked = serializers.SerializerMethodField(help_text="Why preset, unit, mentions, group_by and seed can't change.")
    reshaping = serializers.BooleanField(read_only=True, help_text="A change of the design is still being applied.")

    class Meta:
        model = Study
        fields = ["slug", "preset", *designing.SETTINGS, "locked", "reshaping"]
        read_only_fields = ["slug"]

    def to_representation(self, instance: Study) -> dict[str, Any]:
        return super().to_representation(instance) | {"preset": instance.preset or GENERAL}

    def get_locked(self, study: Study) -> str | None:
        return designing.why_locked(study)


class MyStudySerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    role = serializers.CharField(allow_null=True, help_text="Null for an administrator who isn't a member.")
    left = serializers.IntegerField(help_text="Your unfinished tasks.")


class StudySummarySerializer(serializers.Serializer[Any]):
    """What your role may not know is left out."""

    slug = serializers.CharField()
    name = serializers.CharField()
    role = serializers.CharField()
    mine = ProgressSerializer(allow_null=True)
    gold = serializers.IntegerField(required=False)
    to_adjudicate = serializers.IntegerField(required=False)
    documents = serializers.IntegerField(required=False)
    members = serializers.IntegerField(required=False)
    items = serializers.IntegerField(required=False)
    unassigned = serializers.IntegerField(required=False)
    pilot = PilotSerializer(required=False)
    raters = ProgressSerializer(many=True, required=False)


class PresetSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    design = serializers.SerializerMethodField()
    sample = serializers.ListField(child=serializers.IntegerField(), help_text="The paper's sample sizes.")

    def get_design(self, preset: dict[str, Any]) -> dict[str, Any]:
        return {**preset["design"], "schema": preset["design"]["schema"].to_json()}


class GuidelinesSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(read_only=True)
    text = serializers.CharField(help_text="Markdown.")
    html = serializers.SerializerMethodField()
    author = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)
    based_on = serializers.IntegerField(write_only=True, required=False, help_text="409 if a later version exists.")

    def get_html(self, guidelines: Guidelines) -> str:
        return guidelines_html(guidelines)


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


class LossesSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    items = serializers.IntegerField()
    tasks = serializers.IntegerField()
    decisions = serializers.IntegerField()
    algorithms = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.CharField(), help_text="Withdrawn, or deleted with the study.")
    copies = serializers.ListField(child=serializers.CharField(), help_text="What may still hold the text afterwards.")


class DeletionSerializer(serializers.Serializer[Any]):
    confirm = serializers.CharField(help_text="The name of the document or study.")
