"""The report API's inputs and outputs. The pages validate their options with these serializers too."""

from typing import Any

from rest_framework import serializers

from annotator.reports.listing import Unit
from annotator.reports.quoting import Example, Verdict
from annotator.reports.reporting import EVERY_ROW, LEVELS, MAIN_ROWS, PARTS, SCORINGS, TODAY
from annotator.reports.scoring import ALL
from annotator.reports.selecting import CELLS, NOTHING
from assertion import InputError


def text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=300, trim_whitespace=False, help_text=help_text
    )


def choice(choices: Any, help_text: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(list(choices), required=False, allow_blank=True, help_text=help_text)


def names(help_text: str, **options: Any) -> serializers.ListField:
    child = serializers.CharField(max_length=300, trim_whitespace=False)
    return serializers.ListField(child=child, help_text=help_text, **options)


class ReleaseQuerySerializer(serializers.Serializer[Any]):
    release = text("A release's name. By default, the live gold.")


class GoldOptionsSerializer(ReleaseQuerySerializer):
    figures = choice([TODAY], "Work out a release's figures by today's formulas, and ignore those that it stored.")
    part = choice(PARTS, "The part of the gold to score on. The study's own algorithms always get the test part.")
    scoring = choice(SCORINGS, "How imported runs are scored. By default, end to end.")
    level = choice(LEVELS, "What is counted. Notes and patients are scored on concepts and answers.")
    concept = text("A concept's code, or QUESTION=ANSWER.")


class OptionsSerializer(GoldOptionsSerializer):
    attribute = text("By default, the study's first.")
    label = text("One label of the attribute, taken against the rest.")  # type: ignore[assignment]
    algorithm = text("A built-in algorithm, a rule set or model with its version, or an imported run.")
    other = text("The algorithm to compare it with.")
    by = text("What to break figures down by: section, concept, or meta.FIELD.")
    rows = choice([MAIN_ROWS, EVERY_ROW], "The API gives every row by default, the unaided and unweighted ones too.")


def read(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    """The values that were given, or an InputError that names the first bad one."""
    reader = serializer(data=data)
    if not reader.is_valid():
        name, faults = next(iter(reader.errors.items()))
        raise InputError(f"{name}: {faults[0]}")
    return {name: value for name, value in reader.validated_data.items() if value != ""}


class SelectionSerializer(OptionsSerializer):
    """Every count in a report carries one of these as its `query`."""

    of = choice(
        ["gold", "ratings", "spans", "units"],
        "Gold mentions (the default), rated mentions, found spans, or what `level` counts for a `concept`.",
    )
    cell = choice(CELLS, "Which count: false positives, errors, disagreements and so on.")
    view = choice([ALL, "unaided", "weighted"], "Which row: all the gold, the unaided gold, or the weighted sample.")
    gold = text(f"The gold's label, or {NOTHING} for the mentions that it lacks.")
    said = text(f"The algorithm's label, or {NOTHING}.")
    match = choice(["exact", "overlapping"], "How spans are matched.")
    by = text("A way to group mentions.")
    key = text("The group, as a count's query gives it.")
    first = text("One rater's label.")
    second = text("Another rater's label.")
    one = serializers.IntegerField(required=False, min_value=0, max_value=2**31, help_text="The first rater.")
    another = serializers.IntegerField(required=False, min_value=0, max_value=2**31, help_text="The second rater.")
    choice = text("For ratings: a question, or code for the mentions' concepts.")


class WaitSerializer(serializers.Serializer[Any]):
    wait = serializers.BooleanField(
        default=True,
        help_text="If there is much to work out first, wait for it. Otherwise the answer is 202: ask again later.",
    )


class ReportFileSerializer(GoldOptionsSerializer):
    with_text = serializers.BooleanField(default=False, help_text="Add terms, and errors in their sentences.")
    word = serializers.BooleanField(default=False, help_text="Give the write-up as Word, which never quotes the notes.")


class ReportSerializer(serializers.Serializer[Any]):
    agreement = serializers.DictField(help_text="As `python -m assertion agree --json` gives it.")
    evaluation = serializers.DictField(help_text="For each algorithm, as `python -m assertion score --json` gives it.")
    evaluation_unweighted = serializers.DictField(
        required=False, help_text="Given where `evaluation` is weighted, since the sample is stratified."
    )
    prevalence = serializers.DictField(required=False, help_text="By note or patient, for each concept and answer.")
    items_with_fixed_mentions = serializers.IntegerField(
        required=False, help_text="In these, the end-to-end scores for labels are among the fixed mentions alone."
    )
    not_judged = serializers.DictField(
        required=False,
        help_text="By algorithm and concept: the positives that were left out, being on no fixed mention.",
    )
    not_weighted = serializers.ListField(
        required=False, help_text="The attributes and concepts for which a stratified sample has no weighted estimates."
    )
    partial_patients = serializers.IntegerField(required=False, help_text="Patients with gold for only some notes.")
    unplaced_quotes = serializers.DictField(required=False, help_text="For each run, its quotes that no note has.")
    evaluation_on_test_part = serializers.DictField(
        required=False, help_text="The same on the test part, where the study has rule sets or models of its own."
    )
    scored_end_to_end = names("The algorithms that were not scored on the gold's spans.", required=False)
    part = serializers.CharField(required=False, help_text="The part that was scored, if it is not the one asked for.")
    made_after_opening_test_part = names("Saved or imported after test sentences were opened.", required=False)
    pending = names("Slow algorithms that a job is still running: ask again for them.", required=False)
    recorded_late = serializers.DateField(required=False, help_text="For a release of 0.1: when the rest was recorded.")
    warning = serializers.CharField(required=False, help_text="Why a release's figures may not be as it was frozen.")


class SharedFieldsSerializer(serializers.Serializer[Any]):
    names = names("The metadata fields that viewers may break figures down by.", max_length=200)


class LineupSerializer(serializers.Serializer[Any]):
    own = serializers.CharField(trim_whitespace=False, help_text="The algorithm that the reports lead with.")
    shown = names("The algorithms that they show. A rule set or model is named without its version.", max_length=1000)
    choices = names("Every algorithm that can be chosen.", read_only=True)


class ExhibitSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="table, chart or remark.")
    key = serializers.CharField()
    title = serializers.CharField()
    meaning = serializers.CharField(help_text="With the title, its caption in a paper.")
    advice = serializers.CharField(allow_blank=True)
    folded = serializers.BooleanField(help_text="A page shows only its title, until that is clicked.")
    formats = names("The suffixes that it downloads with.")
    columns = serializers.ListField(child=serializers.CharField(), required=False)
    rows = serializers.ListField(
        child=serializers.ListField(child=serializers.JSONField(allow_null=True)),
        required=False,
        help_text="A cell is text, a number, null, an estimate, or a `count` with the `query` that lists its mentions.",
    )
    notes = serializers.ListField(child=serializers.CharField(), required=False)


class ReportTabSerializer(serializers.Serializer[Any]):
    caveats = names("What the figures rest on and leave out.")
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
    unplaced = serializers.CharField(allow_blank=True, help_text="A run's quote that is not in the note.")
    verdicts = VerdictSerializer(many=True)


class UnitSerializer(serializers.Serializer[Any]):
    """A mention, note or patient, in a list by concept or answer."""

    name = serializers.CharField(help_text="The patient's, or else the note's.")
    verdicts = VerdictSerializer(many=True, help_text="For a note or patient: positive or negative.")
    documents = names("Its notes that have gold.")
    evidence = ExampleSerializer(many=True)
    more = serializers.IntegerField(help_text="How many pieces of evidence are left out.")


def listed_json(listed: Example | Unit) -> dict[str, Any]:
    if isinstance(listed, Example):
        return example_json(listed)
    return listed._asdict() | {
        "verdicts": _verdicts(listed.verdicts),
        "evidence": [*map(example_json, listed.evidence)],
    }


def _verdicts(verdicts: list[Verdict]) -> list[dict[str, Any]]:
    return [
        {"who": each.who, "label": each.label, "cue": each.cue._asdict() if each.cue else None} for each in verdicts
    ]


def example_json(example: Example) -> dict[str, Any]:
    return {
        "document": example.note.name,
        "item": example.item.key,
        "start": example.span[0],
        "end": example.span[1],
        "sentence": example.text,
        "sentence_start": example.bounds[0],
        "unplaced": example.unplaced,
        "verdicts": _verdicts(example.verdicts),
    }
