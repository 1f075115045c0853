"""The data that a report is worked out from, in the same shapes whether it comes from the live study or from a release.

Releases store these as JSON, so a field that is added needs a default, and one that is renamed needs a migration.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import orjson
from django.db.models import Count

from annotator.adjudication.fairness import hard_first, made_after_opening, sample_unfinished
from annotator.adjudication.systems import System, systems_of
from annotator.assignment.stratifying import strata_outdated
from annotator.coaching.counting import coaching_counts
from annotator.common.fields import decode_mentions, encode_mentions
from annotator.corpus.concept_list import Lists, lists_by_version, shared_codes
from annotator.studies.models import Study
from annotator.studies.versioning import settings_of
from assertion import Mention, Schema, __version__
from assertion.positivity import PositiveRule
from assertion.records import Span

# One more state than `Outcome.State` has: the study's mentions are fixed and this item has none, so nobody rates it
# and it counts as negative.
BLANK = "blank"


class Way(StrEnum):
    """How an item came to be gold."""

    SINGLE = "single"
    AGREED = "agreed"
    MAJORITY = "majority"
    RULE = "rule"
    CONFIRMED = "confirmed"  # an adjudicator kept what its only rater, or all its raters, had said
    OVERRULED = "overruled"  # an adjudicator changed what they had said
    ADJUDICATED = "adjudicated"  # its raters differed
    UNRATED = "unrated"  # all its raters skipped it
    IMPORTED = "imported"


@dataclass(frozen=True)
class StudyRecord:
    """The facts about the study as a whole: its schema, design, size and algorithms."""

    version: str  # of Pertinent
    schema: Schema
    design: dict[str, Any]  # as `settings_of` gives it
    documents: dict[str, int]  # how many are in each part
    grouped: bool  # whether any document has the field that groups them
    systems: dict[str, System]
    recorded_late: str = ""  # for a release of 0.1, which kept the gold alone: the day on which the rest was added
    # For each concept that was ever listed, the versions of the design under which raters were not looking for it.
    unlisted_in: dict[str, list[int]] = field(default_factory=dict)
    coaching: dict[str, int] = field(default_factory=dict)
    made_after_opening: list[str] = field(default_factory=list)  # the systems that may be tuned to the test part
    hard_first: str = ""  # a `HardFirst`, if the development part was served least certain first
    versions_with_list: list[int] = field(default_factory=list)  # under these, raters marked only listed concepts
    # For each concept of today's list, the versions that listed it under another code.
    recoded_in: dict[str, list[int]] = field(default_factory=dict)
    strata_outdated: bool = False  # the sample was stratified by a run's results, and those may have changed since
    sample_unfinished: bool = False  # a drawn item still waits for a rater

    @classmethod
    def of(cls, study: Study) -> Self:
        sizes = dict(study.documents.values_list("split").annotate(Count("pk")))
        grouped = study.documents.exclude(group__startswith="document:").exists()
        schema = study.asked if study.attributes else replace(study.asked, attributes=study.schema.attributes)
        lists = lists_by_version(study)
        return cls(
            __version__,
            schema,
            settings_of(study),
            sizes,
            grouped,
            systems := systems_of(study),
            unlisted_in=_unlisted_in(study, lists),
            versions_with_list=[version for version, codes in lists.items() if codes],
            recoded_in=_recoded_in(study, lists),
            strata_outdated=strata_outdated(study),
            sample_unfinished=sample_unfinished(study),
            coaching=coaching_counts(study),
            made_after_opening=made_after_opening(study, systems.values()),
            hard_first=hard_first(study),
        )

    @property
    def rule(self) -> PositiveRule:
        return PositiveRule.from_json(self.design["not_positive"])

    @property
    def concepts(self) -> dict[str, str]:
        """Each listed concept's name, by code. Empty unless the study has a short list of its own."""
        return dict(self.design["listed_concepts"])

    def unasked_in(self, code: str) -> list[int]:
        """The versions of the design under which raters were not looking for this concept."""
        return self.unlisted_in.get(code, self.versions_with_list)

    def unfound_in(self, code: str) -> list[int]:
        """The versions under which the fixed mentions were found without this concept."""
        return [version for version in self.unasked_in(code) if version not in self.recoded_in.get(code, ())]

    @property
    def sampling(self) -> dict[str, Any]:
        """As `Study.sampling`."""
        return dict(self.design["sampling"] or {})

    @property
    def sampled_unit(self) -> str:
        """What the sample's sizes count: item, note or patient."""
        return str(self.sampling.get("unit") or "item")

    @property
    def sample_replaced(self) -> bool:
        """Whether a correction of the patients has outdated a sample, so that some gold may be from that one."""
        return bool(self.sampling) and any(each["outdated_sample"] for each in self.design.get("corrections", ()))

    @property
    def needs_weights(self) -> bool:
        """Whether only the sample's weighted units can stand for the corpus, and not the gold as a whole."""
        return len(self.design["sample"]) > 1 or self.sample_replaced

    def to_json(self) -> dict[str, Any]:
        systems = [asdict(replace(each, slow=False, sources=())) for each in self.systems.values()]
        return {**vars(self), "schema": self.schema.to_json(), "systems": systems}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        systems = {each["name"]: System(**{**each, "sources": ()}) for each in data["systems"]}
        return cls(**{**data, "schema": Schema.from_json(data["schema"]), "systems": systems})


def _unlisted_in(study: Study, lists: Lists) -> dict[str, list[int]]:
    """With no list, raters mark every finding. That serves for any concept but those of today's list."""
    today = dict(study.listed_concepts)
    return {
        code: [version for version, codes in lists.items() if code not in codes and (codes or code in today)]
        for code in sorted(set().union(*lists.values()))
    }


def _recoded_in(study: Study, lists: Lists) -> dict[str, list[int]]:
    versions: dict[str, list[int]] = {}
    for version, earlier in lists.items():
        for code in sorted(shared_codes(dict(study.listed_concepts), earlier) - earlier.keys()):
            versions.setdefault(code, []).append(version)
    return versions


@dataclass
class FinishedTask:
    rater: str
    day: int  # the day on which it was first finished, as `date.toordinal` gives it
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
    searched: bool  # its spans were marked by raters or imported, so a system's spans can be scored against them
    state: str  # an `Outcome.State` or BLANK; empty for an item that was not gold in a release of 0.1
    way: str = ""
    excluded_for: str = ""  # one of EXCLUSION_REASONS, or empty for any other
    tasks: list[FinishedTask] = field(default_factory=list)
    rejected: list[Span] = field(default_factory=list)  # the fixed mentions that its gold lacks
    fixed_under: int = -1  # as `Item.fixed_under`
    decided_under: int = -1  # the design version of an adjudicator's decision, where every rater skipped
    # A release stores the fields below in its `ReleaseItem`, not in its JSON.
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
        return -1 if self.way == Way.IMPORTED else max(versions, default=self.decided_under)


GOLD_FIELDS = ("suggested", "design_version", "mentions", "sources", "answers")


@dataclass
class SystemOutput:
    mentions: list[Mention]
    # For a system that was run on the gold's spans: the spans that it finds by itself. They have labels only if it
    # uses the study's vocabulary.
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
    # A later engine may give these differently, so a release stores them too.
    sections: list[tuple[int, int, str]] = field(default_factory=list)  # start, end and kind
    sentences: list[tuple[int, bool]] = field(default_factory=list)  # start, and whether it has a negation phrase
    outputs: dict[str, SystemOutput] = field(default_factory=dict)  # by system

    @property
    def mentions(self) -> list[Mention]:
        """Its gold."""
        return [mention for item in self.items for mention in item.mentions]

    def to_json(self) -> str:
        """What a release stores beside the document and its gold. It has no database keys, which archives change."""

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
