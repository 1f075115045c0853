from typing import Any

from rest_framework import serializers

from annotator.assignment.checking import Scheme
from annotator.assignment.forms import MOST_ITEMS
from annotator.assignment.models import Task
from annotator.assignment.stratifying import MOST_STRATA, SamplePlan, SampleUnit, StratifyBy


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=1000, **options)


def _sizes(**options: Any) -> serializers.ListField:
    meaning = "One for each stratum, or one for all. With no plan, two stratify items by negation."
    size = serializers.IntegerField(min_value=0, max_value=MOST_ITEMS)
    return serializers.ListField(child=size, max_length=MOST_STRATA, help_text=meaning, **options)


class ProgressSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    done = serializers.IntegerField()
    skipped = serializers.IntegerField()
    left = serializers.IntegerField()
    reopened = serializers.IntegerField(help_text="Of those left, the ones whose reopening can be cancelled.")
    seconds_per_item = serializers.FloatField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)


class AssignmentSerializer(serializers.Serializer[Any]):
    raters = _names(help_text="Members' names, in the order of the chain. Anyone else's unstarted tasks move to them.")
    scheme = serializers.ChoiceField(Scheme.choices, required=False)
    overlap = serializers.FloatField(required=False, help_text="For the schemes overlap and chain.")
    raters_per_item = serializers.IntegerField(required=False, help_text="For the scheme each.")
    items = serializers.IntegerField(read_only=True)
    unassigned = serializers.IntegerField(read_only=True)
    warning = serializers.CharField(
        read_only=True, help_text="Empty unless overlap is missing, or the mentions are fixed."
    )
    progress = ProgressSerializer(many=True, read_only=True)


class AssignedTaskSerializer(serializers.Serializer[Task]):
    id = serializers.IntegerField()
    rater = serializers.CharField(source="rater__username")
    document = serializers.CharField(source="item__document__name")
    start = serializers.IntegerField(source="item__start")
    end = serializers.IntegerField(source="item__end")
    pilot = serializers.BooleanField(source="item__pilot")
    unaided = serializers.BooleanField(source="item__unaided")
    state = serializers.CharField()


class TaskFilterSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField(required=False)
    document = serializers.CharField(required=False)


class RatersWorkSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    document = serializers.CharField(required=False, help_text="Only the tasks in the document with this id.")
    tasks = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        required=False,
        allow_empty=False,
        max_length=1000,
        help_text="Only these tasks.",
    )


class ReopeningSerializer(RatersWorkSerializer):
    reason = serializers.CharField(help_text="For the rater, and the audit log.")


class SamplePlanSerializer(serializers.Serializer[Any]):
    """With none of these, a sample of notes or patients keeps its plan."""

    unit = serializers.ChoiceField(SampleUnit.values, required=False, help_text="What is drawn.")
    by = serializers.ChoiceField(StratifyBy.values, required=False, help_text="What makes the strata.")
    concept = serializers.CharField(required=False, allow_blank=True, max_length=255, help_text="A mention's code.")
    run = serializers.CharField(
        required=False, allow_blank=True, help_text="With a concept. Default: the pre-annotator."
    )
    field = serializers.CharField(required=False, allow_blank=True, max_length=255, help_text="A metadata field.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Gathers them as `plan`. Naming a concept or a field says what makes the strata."""
        given = {name: value for name in SamplePlan.__annotations__ if (value := attrs.pop(name, ""))}
        named = [name for name in ("concept", "field") if name in given]
        if named and named != [given.setdefault("by", named[0])]:
            raise serializers.ValidationError("Stratify by one thing: a concept, a field or negation.")
        return {**attrs, "plan": SamplePlan(**given) if given else None}


class PossibleStratumSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    population = serializers.IntegerField(help_text="The items, notes or patients to draw from.")


class StratumSerializer(PossibleStratumSerializer):
    size = serializers.IntegerField()
    weight = serializers.FloatField(allow_null=True, help_text="How many of its population each drawn one stands for.")


class DrawnSampleSerializer(SamplePlanSerializer):
    sizes = _sizes()
    strata = StratumSerializer(many=True, read_only=True)


class PlanningSerializer(SamplePlanSerializer):
    sizes = _sizes(default=list)
    overlap = serializers.FloatField(default=0.2)


class MarginsSerializer(serializers.Serializer[Any]):
    """Half the width of each 95% interval; null where there would be nothing to estimate from."""

    items = serializers.IntegerField()
    mentions = serializers.IntegerField()
    shared_mentions = serializers.IntegerField()
    of_label = serializers.CharField()
    prevalence = serializers.FloatField()
    sensitivity = serializers.FloatField(allow_null=True)
    specificity = serializers.FloatField(allow_null=True)
    kappa = serializers.FloatField(allow_null=True)
    concept = serializers.DictField(
        allow_null=True,
        help_text="For strata by a concept: the ppv, sensitivity and prevalence to expect.",
    )


class PilotSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(help_text="0 drops the pilot.")
    raters = _names(write_only=True, default=list)
    left = serializers.IntegerField(read_only=True, help_text="Unfinished pilot tasks.")
    finished = serializers.BooleanField(read_only=True)
    review_open = serializers.BooleanField(read_only=True)


class PilotSwitchSerializer(serializers.Serializer[Any]):
    review_open = serializers.BooleanField()
