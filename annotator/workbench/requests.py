"""What the workbench's pages and API routes take."""

from typing import Any

from rest_framework import serializers

from annotator.workbench.algorithms import LONGEST_NAME, Kind
from annotator.workbench.entries import DIRECTIONS, KINDS
from assertion import DEFAULT_ALGORITHM
from assertion.rules.groups import ATTRIBUTE_OF
from assertion.rules.lexicon import LARGEST_SOURCE

# Each list of sentences that a trial gives, with its title and meaning.
LISTS = {
    "broken": ("Broken", "A label that was right is now wrong."),
    "fixed": ("Fixed", "A label that was wrong is now right."),
    "found": ("Newly found", "Your terms find these mentions, which were not found before."),
    "lost": ("No longer found", "These mentions were found before your changes to the terms."),
    "wrong": ("Still wrong", "With your rules as they stand, a label differs from the gold."),
}


def source_field() -> Any:
    purpose = "A rule set's whole text."
    return serializers.CharField(max_length=LARGEST_SOURCE, trim_whitespace=False, allow_blank=True, help_text=purpose)


def base_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=100, help_text='A built-in algorithm, or a version: "site v2".', **options)


class RulesQuery(serializers.Serializer[Any]):
    algorithm = base_field(default=DEFAULT_ALGORITHM)


class RuleQuery(RulesQuery):
    rule = serializers.CharField(default="", allow_blank=True, help_text="A cue's `rule`, whose line is wanted.")


class NewDraft(serializers.Serializer[Any]):
    source = source_field()
    revision = serializers.CharField(required=False, help_text="Of the copy that was edited; 409 if it has changed.")


class NewEntry(serializers.Serializer[Any]):
    source = source_field()
    kind = serializers.ChoiceField(list(KINDS.items()))
    phrase = serializers.CharField(max_length=200)
    value = serializers.ChoiceField(list(ATTRIBUTE_OF), default="absent", help_text="For a cue or a heading.")
    direction = serializers.ChoiceField(list(DIRECTIONS), default="forward", help_text="For a cue.")


class EditedRules(serializers.Serializer[Any]):
    base = base_field(default=DEFAULT_ALGORITHM)
    source = source_field()


class ListedRules(EditedRules):
    mentions = serializers.ChoiceField(list(LISTS), help_text="Which list of sentences.")


class PagedRules(EditedRules):
    mentions = serializers.ChoiceField(list(LISTS), default="", allow_blank=True)
    page = serializers.IntegerField(default=1)


class NewRules(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME)
    source = source_field()
    base = base_field(required=False)


class AlgorithmUpload(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Kind.choices)
    file = serializers.FileField()
    name = serializers.CharField(max_length=LONGEST_NAME, default="", allow_blank=True, help_text="Or the file's own.")


class NewModel(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=LONGEST_NAME, default="model")
    base = base_field(default=DEFAULT_ALGORITHM)


class Window(serializers.Serializer[Any]):
    limit = serializers.IntegerField(required=False)
    offset = serializers.IntegerField(required=False)
