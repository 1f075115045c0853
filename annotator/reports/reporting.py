"""One reader's report on a study or a release, at one moment."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from annotator.adjudication.evidence import StudyRecord
from annotator.adjudication.freezing import record_of
from annotator.adjudication.gold import find_release
from annotator.adjudication.systems import System
from annotator.common.progress import Progress, no_progress
from annotator.corpus.models import Split
from annotator.reports.agreeing import Ratings
from annotator.reports.caching import read_tables
from annotator.reports.grouping import Facet, Grouping
from annotator.reports.scoring import ALL, Gold
from annotator.reports.sharing import shared_fields
from annotator.reports.tabulating import Evidence
from annotator.studies.access import Access, Right
from assertion import DEFAULT_ALGORITHM, InputError
from assertion.scoring import agreement_json, evaluation_json

PARTS = {ALL: "All of it", Split.DEVELOPMENT.value: "Development part", Split.TEST.value: "Test part"}
END_TO_END, GOLD_SPANS = "end-to-end", "gold-spans"
SCORINGS = {END_TO_END: "End to end", GOLD_SPANS: "On the gold's spans"}


class Backlog(Exception):
    """There is more to work out than a request should wait for, so it needs a job."""


@dataclass(frozen=True)
class Options:
    """What a reader may choose about a report. An empty one takes the default."""

    release: str = ""
    part: str = ""
    scoring: str = ""
    attribute: str = ""
    label: str = ""
    algorithm: str = ""
    other: str = ""
    by: str = ""

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Options":
        return Options(**{field.name: values.get(field.name) or "" for field in fields(Options)})


class Report:
    """Without `run_slow`, a slow algorithm that has notes left to label is `pending`; if it is chosen, a Backlog.

    `quoting` lets terms and metadata from the notes appear. It is never granted to someone who can't read them.
    """

    def __init__(
        self,
        access: Access,
        options: Options,
        progress: Progress = no_progress,
        *,
        run_slow: bool = False,
        quoting: bool = True,
    ) -> None:
        self.access, self.study, self.options = access.require(Right.REPORT), access.study, options
        self.quoting = quoting and access.can[Right.READ]
        self.release = find_release(access, options.release) if options.release else None
        self.record = record_of(self.release, progress) if self.release else StudyRecord.of(self.study)
        self.schema, self.known = self.record.schema, self.record.systems
        named = self._check_options()
        wanted = [each for each in self.known.values() if each.listed or each.stored or each.name in named]
        tables = read_tables(self.study, self.release, self.record, wanted, progress, run_slow=run_slow)
        evidence = self.evidence = Evidence(self.record, tables, access.withheld())
        self.pending = [each.name for each in wanted if not evidence.has(each)]
        if named.intersection(self.pending):
            raise Backlog
        self.loaded = [each for each in wanted if evidence.has(each) and (each.listed or each.name in named)]
        self.grouping = Grouping(evidence, None if self.quoting else shared_fields(self.study))
        # Worked out when first needed, and shared with every copy that `on` makes.
        self._ratings = cache(lambda: Ratings(evidence))
        self._gold = cache(lambda part, gold_spans: Gold(evidence, part, gold_spans=gold_spans))

    def _check_options(self) -> set[str]:
        """Gives the algorithms that they name."""
        options, named = self.options, {self.options.algorithm, self.options.other} - {""}
        for name in sorted(named - self.known.keys()):
            where = f"Release “{self.release}” holds" if self.release else "There is"
            raise InputError(f"{where} no algorithm named {name!r}. Choose from: {', '.join(self.choices)}.")
        if options.attribute and options.attribute not in self.schema.names:
            raise InputError(f"This study doesn't ask for {options.attribute}.")
        if options.label and not any(options.label in each.values for each in self.study.schema.attributes):
            raise InputError(f"This study has no label “{options.label}”.")
        return named

    def on(self, **options: str) -> "Report":
        """The same evidence, with other options. Any algorithm that they name must be in it."""
        other = copy(self)
        other.options = replace(self.options, **options)
        return other

    @property
    def choices(self) -> list[str]:
        """The algorithms that can be chosen."""
        return [name for name, each in self.known.items() if each.imported or not each.stored]

    @property
    def attribute(self) -> str:
        return self.options.attribute or self.schema.names[0]

    @property
    def values(self) -> tuple[str, ...]:
        return self.schema[self.attribute].values

    @property
    def label(self) -> int | None:
        """The chosen label's code. One that is left over from another attribute is ignored."""
        return self.values.index(self.options.label) if self.options.label in self.values else None

    def marked_labels(self, attribute: str) -> list[tuple[int, str]]:
        """Its labels with their codes, but for the default, which scores high regardless."""
        chosen = self.schema[attribute]
        return [(code, value) for code, value in enumerate(chosen.values) if value != chosen.default]

    @property
    def system(self) -> System:
        """The chosen algorithm, or else the pre-annotator if it may be scored on this part."""
        suggesting = self.known.get((self.record.design["preannotator"] or {}).get("name", ""))
        default = suggesting if suggesting and suggesting in self.systems else self.known[DEFAULT_ALGORITHM]
        return self.known.get(self.options.algorithm, default)

    @property
    def other(self) -> System:
        """The algorithm to compare it with. By default, the published one that labels the most."""
        return self.known[self.options.other or ("context" if self.system.name != "context" else DEFAULT_ALGORITHM)]

    @property
    def part(self) -> str:
        tuned = any(self.known[name].tuned for name in (self.options.algorithm, self.options.other) if name)
        return Split.TEST.value if tuned else self.options.part or ALL

    @property
    def systems(self) -> list[System]:
        """Those that may be scored on this part."""
        return [system for system in self.loaded if self.part == Split.TEST or not system.tuned]

    def systems_scored(self, *, end_to_end: bool) -> list[System]:
        """The two kinds of score never share a column."""
        return [system for system in self.systems if self.gold.end_to_end(system) == end_to_end]

    @property
    def ratings(self) -> Ratings:
        return self._ratings()

    @property
    def gold(self) -> Gold:
        return self.gold_of(self.part)

    def gold_of(self, part: str) -> Gold:
        return self._gold(part, self.options.scoring == GOLD_SPANS)

    def gold_facet(self, by: str) -> Facet:
        """For the rows of the chosen algorithm's scores."""
        return self.grouping.facet(self.gold.rows(self.system), by, self.gold.arms)

    def rated_facet(self, by: str) -> Facet:
        return self.grouping.facet(self.ratings.mentions, by, self.ratings.arms)

    def to_json(self) -> dict[str, Any]:
        """What `python -m assertion agree` and `score` give. A study's own algorithms add a table of the test part."""

        def evaluation(report: Report) -> dict[str, Any]:
            scores = {system.name: report.gold.scored(system).attributes for system in report.systems}
            return {name: evaluation_json(self.schema, each) for name, each in scores.items()}

        data = {"agreement": agreement_json(self.ratings.compared.attributes), "evaluation": evaluation(self)}
        if self.systems != self.loaded:
            data["evaluation_on_test_part"] = evaluation(self.on(part=Split.TEST.value))
        notes = {
            "scored_end_to_end": [system.name for system in self.systems_scored(end_to_end=True)],
            "pending": self.pending,
            "recorded_late": self.record.recorded_late,
        }
        return data | {name: value for name, value in notes.items() if value}
