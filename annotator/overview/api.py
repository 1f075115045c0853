"""Studies, their design and their guidelines."""

from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.overview import design, standing
from annotator.overview.assign_api import DONE_OR_STARTED, PilotSerializer, ProgressSerializer, answer
from annotator.studies.access import Right, require_creator
from annotator.studies.guidelines import (
    current_guidelines,
    guidelines_html,
    guidelines_versions,
    save_guidelines,
    standard_text,
)
from annotator.studies.models import Guidelines, Study
from annotator.studies.presets import GENERAL, PRESETS, preset_design
from annotator.studies.web import StudyAPIView, user_of, valid
from assertion import ATTRIBUTES


class DesignSerializer(serializers.ModelSerializer[Study]):
    preset = serializers.ChoiceField(list(PRESETS), required=False, help_text="Supplies the settings not given.")
    attributes = serializers.ListField(child=serializers.ChoiceField(list(ATTRIBUTES)), required=False)
    locked = serializers.SerializerMethodField(help_text="Why preset, unit, mentions, group_by and seed can't change.")

    class Meta:
        model = Study
        fields = ["slug", "preset", *design.SETTINGS, "locked", "reshaping"]
        read_only_fields = ["slug", "reshaping"]

    def to_representation(self, instance: Study) -> dict[str, Any]:
        return super().to_representation(instance) | {"preset": instance.preset or GENERAL}

    def get_locked(self, study: Study) -> str | None:
        return design.why_locked(study)


class MyStudySerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    role = serializers.CharField(allow_null=True, help_text="Null for an administrator who isn't a member.")
    left = serializers.IntegerField(help_text="Your unfinished tasks.")


class StandingSerializer(serializers.Serializer[Any]):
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
    design = serializers.DictField()
    sample = serializers.ListField(child=serializers.IntegerField(), help_text="The paper's sample sizes.")


class GuidelinesSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(read_only=True)
    text = serializers.CharField(help_text="Markdown.")
    html = serializers.SerializerMethodField()
    author = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)
    based_on = serializers.IntegerField(write_only=True, required=False, help_text="409 if a later version exists.")

    def get_html(self, guidelines: Guidelines) -> str:
        return guidelines_html(guidelines)


class StudiesAPI(generics.GenericAPIView[Study]):
    @extend_schema(operation_id="studies_list", responses=MyStudySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your studies, the newest first."""
        page = self.paginate_queryset(standing.my_studies(user_of(request)))
        return self.get_paginated_response(MyStudySerializer(page, many=True).data)

    @extend_schema(request=DesignSerializer, responses={201: DesignSerializer})
    def post(self, request: Request) -> Response:
        """Create a study, with you as its lead."""
        require_creator(user_of(request))
        access = design.new_study(user_of(request), **{"preset": GENERAL, **valid(DesignSerializer, request.data)})
        return Response(DesignSerializer(access.study).data, status.HTTP_201_CREATED)


class PresetsAPI(APIView):
    @extend_schema(responses=PresetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The designs that a study can start from."""
        rows = [{**preset._asdict(), "name": name, "design": preset_design(name)} for name, preset in PRESETS.items()]
        return Response(PresetSerializer(rows, many=True).data)


class StandingAPI(StudyAPIView):
    right = Right.ENTER

    @extend_schema(responses=StandingSerializer)
    def get(self, request: Request, study: str) -> Response:
        """Where the study stands."""
        names = {"slug": self.access.study.slug, "name": self.access.study.name}
        return Response(StandingSerializer(names | standing.standing(self.access)).data)


class DesignAPI(StudyAPIView):
    @extend_schema(responses=DesignSerializer)
    def get(self, request: Request, study: str) -> Response:
        """The study's settings."""
        return Response(DesignSerializer(self.access.study).data)

    @extend_schema(request=DesignSerializer, responses=DONE_OR_STARTED)
    def patch(self, request: Request, study: str) -> Response:
        """Change some settings. 409 if one is locked."""
        given = DesignSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        return answer(design.change_design(self.access, **given.validated_data))


class GuidelinesAPI(StudyAPIView):
    right = Right.ENTER
    serializer_class = GuidelinesSerializer

    def get(self, request: Request, study: str) -> Response:
        """The guidelines in force."""
        return Response(GuidelinesSerializer(current_guidelines(self.access.study)).data)

    def put(self, request: Request, study: str) -> Response:
        """Add a version."""
        return Response(
            GuidelinesSerializer(save_guidelines(self.access, **valid(GuidelinesSerializer, request.data))).data
        )


class StandardGuidelinesAPI(StudyAPIView):
    @extend_schema(responses=inline_serializer("StandardGuidelines", {"text": serializers.CharField()}))
    def get(self, request: Request, study: str) -> Response:
        """The standard text for the study's design, to start a version from."""
        return Response({"text": standard_text(self.access.study)})


class GuidelinesVersionsAPI(StudyAPIView):
    right = Right.ENTER

    @extend_schema(responses=GuidelinesSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Every version, the latest first."""
        versions: Any = guidelines_versions(self.access.study)  # a list pages as a query does
        page = self.paginate_queryset(versions)
        return self.get_paginated_response(GuidelinesSerializer(page, many=True).data)
