"""All that a report rests on, in the same shapes whether it comes from the live study or from a release.

Releases store these as JSON, so a field that is added needs a default, and one that is renamed needs a migration.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import orjson
from django.db.models import Count

from annotator.adjudication.fairness import hard_first, made_after_opening
from annotator.adjudication.systems import System, systems_of
from annotator.coaching.counting import coaching_counts
from annotator.common.fields import decode_mentions, encode_mentions
from annotator.studies.models import Study
from annotator.studies.versioning import settings_of
from assertion import Mention, Schema, __version__
from assertion.positivity import PositiveRule
from assertion.records import Span

BLANK = "blank"  # beside `Outcome.State`: its mentions are fixed and it has none, so it is negative without being rated


class Way(StrEnum):
    """How an item came to be gold."""

    SINGLE = "single"
    AGREED = "agreed"
    MAJORITY = "majority"
    RULE = "rule"
    CONFIRMED = "confirmed"  # an adjudicator kept what its only rater, or all its raters, had said
    OVERRULED = "overruled"  # or changed it
    ADJUDICATED = "adjudicated"  # its raters differed
    UNRATED = "unrated"  # all its raters skipped it
    IMPORTED = "imported"


@dataclass(frozen=True)
class StudyRecord:
    """What held for the study as a whole."""

    version: str  # of Pertinent
    schema: Schema
    design: dict[str, Any]  # as `settings_of` gives it
    documents: dict[str, int]  # how many are in each part
    grouped: bool  # whether any document has the field that groups them
    systems: dict[str, System]
    recorded_late: str = ""  # for a release of 0.1, which kept the gold alone: the day on which the rest was added
    # For each listed concept, the versions of the design under which raters were not yet looking for it.
    unlisted_in: dict[str, list[int]] = field(default_factory=dict)
    coaching: dict[str, int] = field(default_factory=dict)
    made_after_opening: list[str] = field(default_factory=list)  # the systems that may be tuned to the test part
    hard_first: str = ""  # a `HardFirst`, if the development part was served least certain first

    @classmethod
    def of(cls, study: Study) -> Self:
        sizes = dict(study.documents.values_list("split").annotate(Count("pk")))
        grouped = study.documents.exclude(group__startswith="document:").exists()
        schema = study.asked if study.attributes else replace(study.asked, attributes=study.schema.attributes)
        return cls(
            __version__,
            schema,
            settings_of(study),
            sizes,
            grouped,
            systems := systems_of(study),
            unlisted_in=_unlisted_in(study),
            coaching=coaching_counts(study),
            made_after_opening=made_after_opening(study, systems.values()),
            hard_first=hard_first(study),
        )

    @property
    def rule(self) -> PositiveRule:
        return PositiveRule.from_json(self.design["not_positive"])

    @property
    def concepts(self) -> dict[str, str]:
        """The name of each, by code, where the study has a short list of its own."""
        return dict(self.design["listed_concepts"])

    @property
    def sampling(self) -> dict[str, Any]:
        """As `Study.sampling`."""
        return dict(self.design["sampling"] or {})

    @property
    def sampled_unit(self) -> str:
        """What the sample's sizes count: item, note or patient."""
        return str(self.sampling.get("unit") or "item")

    def to_json(self) -> dict[str, Any]:
        systems = [asdict(replace(each, slow=False, sources=())) for each in self.systems.values()]
        return {**vars(self), "schema": self.schema.to_json(), "systems": systems}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        systems = {each["name"]: System(**{**each, "sources": ()}) for each in data["systems"]}
        return cls(**{**data, "schema": Schema.from_json(data["schema"]), "systems": systems})


def _unlisted_in(study: Study) -> dict[str, list[int]]:
    designs = study.designs.values_list("version", "settings__listed_concepts") if study.listed_concepts else ()
    listed = {version: dict(concepts or ()) for version, concepts in designs}
    return {code: [version for version in listed if code not in listed[version]] for code, _ in study.listed_concepts}


@dataclass
class FinishedTask:
    rater: str
    day: int  # on which it was first finished, as an ordinal
    seconds: float
    guidelines_version: int | None
    design_version: int | None
    imported: bool
    exposed: bool
    suggested_by: str  # the name of the run that was on screen
    mentions: list[Mention]
    answers: dict[str, str]
    blind: list[Mention] | None
    blind_answers: dict[str, str]
    run: int | None = None
    rejected: list[Span] = field(default_factory=list)  # the fixed mentions that `blind` lacks


@dataclass
class RatedItem:
    """An item that a rater has finished or skipped, or that has a decision; or a BLANK one."""

    start: int
    end: int
    pilot: bool
    unaided: bool
    stratum: str | None
    searched: bool  # people marked its spans, or they were imported, so they can judge a system's
    state: str  # an `Outcome.State`, or empty where a release of 0.1 left it out
    way: str = ""
    excluded_for: str = ""  # one of EXCLUSION_REASONS, or empty for any other
    tasks: list[FinishedTask] = field(default_factory=list)
    rejected: list[Span] = field(default_factory=list)  # the fixed mentions that its gold lacks
    # A release keeps the rest in its `ReleaseItem`.
    key: int = 0
    suggested: bool = False
    design_version: int | None = None
    mentions: list[Mention] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)

    @property
    def rated_under(self) -> int:
        """The latest version of the design that a rater worked to here, or -1 where that is not known."""
        versions = [task.design_version or -1 for task in self.tasks if not task.imported]
        return -1 if self.way == Way.IMPORTED else max(versions, default=-1)


GOLD_FIELDS = ("suggested", "design_version", "mentions", "sources", "answers")


@dataclass
class SystemOutput:
    mentions: list[Mention]
    # If it was run on the gold's spans: the spans that it `finds` by itself, labelled if it has a `vocabulary`.
    found: list[Mention] | None = None
    # Its quotes that are not in the note. Each is among the `mentions` too, at its position past the note's end.
    unplaced: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)
    silent: bool = False  # an imported run that says nothing of this note


@dataclass
class RatedNote:
    key: int
    name: str
    text: str
    meta: dict[str, Any]
    group: str
    split: str
    items: list[RatedItem] = field(default_factory=list)
    unrated: bool = False  # it has an item that needs rating, and that nobody has finished
    # Only a release holds these two: see `gathering.notes_to_rate` and `drawn_together`.
    patient_notes: int = 0
    drawn_notes: int = 0
    # These come from the engine, and so a release keeps them too.
    sections: list[tuple[int, int, str]] = field(default_factory=list)  # start, end and kind
    sentences: list[tuple[int, bool]] = field(default_factory=list)  # start, and whether it has a negation phrase
    outputs: dict[str, SystemOutput] = field(default_factory=dict)  # by system

    @property
    def mentions(self) -> list[Mention]:
        """Its gold."""
        return [mention for item in self.items for mention in item.mentions]

    def to_json(self) -> str:
        """What a release keeps beside the document and its gold. It names no row by key."""

        def plain(part: Any, *left_out: str) -> dict[str, Any]:
            kept = {name: value for name, value in vars(part).items() if name not in left_out}
            return _with_mentions(kept, lambda mentions: orjson.Fragment(encode_mentions(mentions)))

        items = [
            plain(item, "key", *GOLD_FIELDS) | {"tasks": [plain(task, "run") for task in item.tasks]}
            for item in self.items
        ]
        outputs = {name: plain(output) for name, output in self.outputs.items()}
        return orjson.dumps(plain(self, "key", "name", "text") | {"items": items, "outputs": outputs}).decode()

    @classmethod
    def from_json(cls, key: int, name: str, text: str, stored: str) -> Self:
        def typed(part: dict[str, Any]) -> dict[str, Any]:
            return _with_mentions(part, lambda rows: decode_mentions(orjson.dumps(rows).decode()))

        data = orjson.loads(stored)
        data["items"] = [
            RatedItem(**{**item, "tasks": [FinishedTask(**typed(task)) for task in item["tasks"]]})
            for item in data["items"]
        ]
        data["outputs"] = {system: SystemOutput(**typed(output)) for system, output in data["outputs"].items()}
        return cls(key, name, text, **data)


def _with_mentions(part: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    return part | {name: convert(part[name]) for name in ("mentions", "blind", "found") if part.get(name) is not None}
