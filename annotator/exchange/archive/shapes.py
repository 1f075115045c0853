"""What each JSON column of an archive may hold. Pages rely on these shapes, and the database checks none of them.

An archive must open in every later release, so a key that is added here can't be required.
"""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec

from annotator.assignment.stratifying import SampleUnit, StratifyBy
from annotator.studies.models import Study
from annotator.studies.steadying import DesignStep

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Labels = dict[str, str]
Excluded = dict[str, list[str]]
Concepts = list[tuple[str, str]]


class Sampling(TypedDict, total=False):
    unit: SampleUnit
    by: StratifyBy
    concept: str
    run: str
    field: str
    not_positive: Excluded
    outdated: bool
    field_corrected: bool


class Correction(TypedDict):
    notes: Count
    regrouped: Count
    to_development: Count
    to_test: Count
    after_rating: bool
    outdated_sample: bool


class StratumSize(TypedDict):
    name: str
    population: Count
    size: Count


class Preannotator(TypedDict):
    name: str


class DesignSettings(TypedDict):
    """As `studies.versioning.settings_of` gives them."""

    preset: str
    unit: Study.Unit
    mentions: Study.Mentions
    attributes: list[str]
    unasked_questions: list[str]
    asks_concepts: bool
    listed_concepts: Concepts
    not_positive: Excluded
    shown_fields: list[str]
    gold_policy: Study.GoldPolicy
    unaided_share: Share
    merge_repeated_terms: bool
    group_by: str
    seed: Count
    sampling: Sampling
    corrections: NotRequired[list[Correction]]
    scheme: Study.Scheme
    overlap: Share
    raters_per_item: Count
    sample: list[StratumSize]
    pilot_items: Count
    guidelines_version: Count
    preannotator: Preannotator | None


class TrainedAttribute(TypedDict):
    attribute: str
    learned: bool
    reason: str


class Training(TypedDict):
    mentions: Count
    groups: Count
    attributes: list[TrainedAttribute]


class AlgorithmDetails(TypedDict, total=False):
    base: str | None
    digests: list[int]
    training: Training


class UnplacedQuote(TypedDict):
    text: str
    labels: Labels
    code: str | None


class ReleaseRecord(TypedDict):
    """The rest is checked as an `evidence.StudyRecord`."""

    design: DesignSettings


# The shape of each JSON column, by its name. Columns of one name have the same shape in every table.
SHAPES: dict[str, Any] = DesignSettings.__annotations__ | {
    "answers": Labels,
    "blind_answers": Labels,
    "corrections": list[Correction],
    "details": AlgorithmDetails,
    "labels": Labels,
    "lineup": dict[str, str],
    "meta": dict[str, Any],
    "record": ReleaseRecord,
    "rejected": list[tuple[Count, Count]],
    "result": dict[str, Any],
    "settings": DesignSettings,
    "sources": list[str],
    "suggested": Labels,
    "unapplied": dict[DesignStep, Count],
    "unplaced": list[UnplacedQuote],
}


def has_shape(value: Any, shape: Any) -> bool:
    """`shape` is a type. A dataclass is checked field by field."""
    try:
        msgspec.convert(msgspec.to_builtins(value), shape)
    except (msgspec.ValidationError, TypeError):
        return False
    return True
