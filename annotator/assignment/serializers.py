from typing import Any

from rest_framework import serializers

from annotator.assignment.checking import Scheme
from annotator.assignment.forms import MOST_ITEMS
from annotator.assignment.models import Task


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=1000, **options)


def _sizes(**options: Any) -> serializers.ListField:
    meaning = "One size for a simple sample; or two, for items with a negation phrase and without."
    size = serializers.IntegerField(min_value=1, max_value=MOST_ITEMS)
    return serializers.ListField(child=size, max_length=2, help_text=meaning, **options)


class ProgressSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    done = serializers.IntegerField()
    skipped = serializers.IntegerField()
    left = serializers.IntegerField()
    seconds_per_item = serializers.FloatField(allow_null=True)
    seconds_left = serializers.FloatField(allow_null=True)


class AssignmentSerializer(serializers.Serializer[Any]):
    raters = _names(help_text="Members' names, in the order of the chain. Anyone else's unstarted tasks move to them.")
    scheme = serializers.ChoiceField(Scheme.choices, required=False)
    overlap = serializers.FloatField(required=False, help_text="For the schemes overlap and chain.")
    raters_per_item = serializers.IntegerField(required=False, help_text="For the scheme each.")
    items = serializers.IntegerField(read_only=True)
    unassigned = serializers.IntegerField(read_only=True)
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


class ReopeningSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    reason = serializers.CharField(help_text="For the audit log.")
    document = serializers.CharField(required=False, help_text="Only the tasks in the document with this id.")
    tasks = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        required=False,
        allow_empty=False,
        max_length=1000,
        help_text="Only these tasks.",
    )


class StratumSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    population = serializers.IntegerField()
    size = serializers.IntegerField()


class DrawnSampleSerializer(serializers.Serializer[Any]):
    sizes = _sizes()
    strata = StratumSerializer(many=True, read_only=True)


class PlanningSerializer(serializers.Serializer[Any]):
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


class PilotSerializer(serializers.Serializer[Any]):
    size = serializers.IntegerField(help_text="0 drops the pilot.")
    raters = _names(write_only=True, default=list)
    left = serializers.IntegerField(read_only=True, help_text="Unfinished pilot tasks.")
    review_open = serializers.BooleanField(read_only=True)


class PilotSwitchSerializer(serializers.Serializer[Any]):
    review_open = serializers.BooleanField()
