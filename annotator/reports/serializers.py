"""What the report's API takes and gives."""

from typing import TYPE_CHECKING, Any

from rest_framework import serializers

from annotator.reports.options import GoldOptionsSerializer

if TYPE_CHECKING:
    from annotator.reports.evidence import Example


class WaitSerializer(serializers.Serializer[Any]):
    wait = serializers.BooleanField(
        default=True,
        help_text="If there is much to work out first, wait for it. Otherwise the answer is 202: ask again later.",
    )


class ReportFileSerializer(GoldOptionsSerializer):
    with_text = serializers.BooleanField(default=False, help_text="Add terms, and errors in their sentences.")


class ReportSerializer(serializers.Serializer[Any]):
    agreement = serializers.DictField(help_text="As `python -m assertion agree --json` gives it.")
    evaluation = serializers.DictField(help_text="For each algorithm, as `python -m assertion score --json` gives it.")
    evaluation_on_test_part = serializers.DictField(
        required=False, help_text="The same on the test part, where the study has rule sets or models of its own."
    )


class ExhibitSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="table, chart or remark.")
    key = serializers.CharField()
    title = serializers.CharField()
    meaning = serializers.CharField()
    formats = serializers.ListField(child=serializers.CharField(), help_text="The suffixes that it downloads with.")
    columns = serializers.ListField(child=serializers.CharField(), required=False)
    rows = serializers.ListField(
        child=serializers.ListField(child=serializers.JSONField(allow_null=True)),
        required=False,
        help_text="A cell is text, a number, null, an estimate, or a `count` with the `query` that lists its mentions.",
    )
    notes = serializers.ListField(child=serializers.CharField(), required=False)


class ReportTabSerializer(serializers.Serializer[Any]):
    caveats = serializers.ListField(child=serializers.CharField(), help_text="What the figures rest on and leave out.")
    choices = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True)), help_text="Each option's values."
    )
    exhibits = ExhibitSerializer(many=True)


class VerdictSerializer(serializers.Serializer[Any]):
    who = serializers.CharField(help_text="The gold, an algorithm or a rater.")
    label = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    cue = serializers.DictField(allow_null=True, help_text="As the exchange format has it.")


class ExampleSerializer(serializers.Serializer[Any]):
    """Offsets are the document's."""

    document = serializers.CharField()
    item = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    sentence = serializers.CharField()
    sentence_start = serializers.IntegerField()
    verdicts = VerdictSerializer(many=True)


def example_json(example: "Example") -> dict[str, Any]:
    return {
        "document": example.item.document.name,
        "item": example.item.pk,
        "start": example.span[0],
        "end": example.span[1],
        "sentence": example.text,
        "sentence_start": example.bounds[0],
        "verdicts": [
            {"who": each.who, "label": each.label, "cue": each.cue._asdict() if each.cue else None}
            for each in example.verdicts
        ],
    }
