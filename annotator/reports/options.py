"""What a reader may choose about a report. Pages, API and command read it in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from rest_framework import serializers

from annotator.corpus.models import Split
from assertion import ATTRIBUTES, InputError

ALL = "all"
PARTS = {ALL: "All of it", Split.DEVELOPMENT.value: "Development part", Split.TEST.value: "Test part"}
LABELS = [value for values in ATTRIBUTES.values() for value in values]


@dataclass(frozen=True)
class Options:
    """An empty one takes the default."""

    release: str = ""
    part: str = ""
    attribute: str = ""
    label: str = ""
    algorithm: str = ""
    other: str = ""
    by: str = ""

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Options":
        return Options(**{field.name: values.get(field.name) or "" for field in fields(Options)})


def text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=300, trim_whitespace=False, help_text=help_text
    )


def choice(choices: Any, help_text: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False, allow_blank=True, help_text=help_text)


class GoldOptionsSerializer(serializers.Serializer[Any]):
    release = text("A release's name. By default, the live gold.")
    part = choice(PARTS, "The part of the gold to score on. The study's own algorithms always get the test part.")


class OptionsSerializer(GoldOptionsSerializer):
    attribute = choice(ATTRIBUTES, "By default, the study's first.")
    label = choice(LABELS, "One label of the attribute, taken against the rest.")  # type: ignore[assignment]
    algorithm = text("A built-in algorithm, a rule set or model with its version, or an imported run.")
    other = text("The algorithm to compare it with.")
    by = text("What to break figures down by: section, or meta.FIELD.")


def read(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    """The values that were given, or an InputError that names the first bad one."""
    reader = serializer(data=data)
    if not reader.is_valid():
        name, faults = next(iter(reader.errors.items()))
        raise InputError(f"{name}: {faults[0]}")
    return {name: value for name, value in reader.validated_data.items() if value != ""}
