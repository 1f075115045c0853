"""One reader's report on a study or a release, at one moment."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from annotator.adjudication.evidence import StudyRecord
from annotator.adjudication.fairness import HardFirst
from annotator.adjudication.freezing import record_of
from annotator.adjudication.gold import find_release
from annotator.adjudication.systems import System
from annotator.assignment.stratifying import SampleUnit, StratifyBy
from annotator.common.progress import Progress, no_progress
from annotator.corpus.models import Split
from annotator.reports.agreeing import Ratings
from annotator.reports.caching import read_tables
from annotator.reports.grouping import Facet, Grouping
from annotator.reports.levels import Levels, Target
from annotator.reports.lineup import Lineup
from annotator.reports.scoring import ALL, Gold
from annotator.reports.sharing import shared_fields
from annotator.reports.tabulating import Evidence
from annotator.studies.access import Access, Right
from assertion import DEFAULT_ALGORITHM, InputError
from assertion.scoring import Level

PARTS = {ALL: "All of it", Split.DEVELOPMENT.value: "Development part", Split.TEST.value: "Test part"}
END_TO_END, GOLD_SPANS = "end-to-end", "gold-spans"
SCORINGS = {END_TO_END: "End to end", GOLD_SPANS: "On the gold's spans"}
MAIN_ROWS, EVERY_ROW = "main", "every"
TODAY = "today"  # asks for a release's figures by today's formulas, in place of those that it stored
LEVELS = {level.value: level.capitalize() for level in Level}


class Backlog(Exception):
    """There is more to work out than a request should wait for, so it needs a job."""


@dataclass(frozen=True)
class Options:
    """What a reader may choose about a report. An empty one takes the default."""

    release: str = ""
    figures: str = ""
    part: str = ""
    scoring: str = ""
    level: str = ""
    concept: str = ""
    attribute: str = ""
    label: str = ""
    algorithm: str = ""
    other: str = ""
    by: str = ""
    rows: str = ""

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Options":
        return Options(**{field.name: values.get(field.name) or "" for field in fields(Options)})


class Report:
    """The evidence that one reader may see, with the options that they chose.

    Without `run_slow`, a slow algorithm that still has notes to label is listed in `pending`, and choosing it raises
    Backlog. `quoting` allows terms and metadata from the notes, and `naming` allows concepts that are not on the
    study's own list. Both are false for a reader who may not read the notes.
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
        self.study, self.options = access.require(Right.REPORT).study, options
        self.release = find_release(access, options.release) if options.release else None
        self.record = record_of(self.release, progress) if self.release else StudyRecord.of(self.study)
        self.schema, self.known = self.record.schema, self.record.systems
        self.lineup = Lineup(self.study, self.record, self.release)
        named = self._check_options()
        wanted = [each for each in self.known.values() if each.listed or each.stored or each.name in named]
        tables = read_tables(self.study, self.release, self.record, wanted, progress, run_slow=run_slow)
        evidence = self.evidence = Evidence(
            self.record, tables, access.withheld(), None if self.release else self.study
        )
        self.pending = [each.name for each in wanted if not evidence.has(each)]
        if named.intersection(self.pending):
            raise Backlog
        self.loaded = [each for each in wanted if evidence.has(each) and (each.listed or each.name in named)]
        self._set_reader(access, quoting)
        # Worked out when first needed, and shared with every copy that `on` makes.
        self._ratings = cache(lambda: Ratings(evidence))
        self._gold = cache(lambda part, gold_spans: Gold(evidence, part, gold_spans=gold_spans))
        self._levels = cache(Levels)
        self._codes = cache(lambda levels, systems: levels.codes(systems))

    def _set_reader(self, access: Access, quoting: bool) -> None:
        self.access, self.naming = access, access.can[Right.READ]
        self.quoting = quoting and access.can[Right.READ]
        self.grouping = Grouping(self.evidence, None if self.quoting else shared_fields(self.study))

    def read_by(self, access: Access, *, quoting: bool) -> "Report":
        """The same evidence, for another reader. The same items must be hidden from both."""
        other = copy(self)
        other._set_reader(access, quoting)
        return other

    def _check_options(self) -> set[str]:
        """Refuse unknown names in the options, and return the algorithms that the options name."""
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
        """A copy with other options. Any algorithm that they name must already be `loaded`."""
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
        """The chosen label's code. A label of some other attribute is ignored."""
        return self.values.index(self.options.label) if self.options.label in self.values else None

    def marked_labels(self, attribute: str) -> list[tuple[int, str]]:
        """The attribute's codes and labels, leaving out the default label, on which any algorithm scores high."""
        chosen = self.schema[attribute]
        return [(code, value) for code, value in enumerate(chosen.values) if value != chosen.default]

    @property
    def system(self) -> System:
        """The chosen algorithm, or else the study's own if it may be scored on this part."""
        default = self.lineup.own if self.lineup.own in self.systems else self.known[DEFAULT_ALGORITHM]
        return self.known.get(self.options.algorithm, default)

    def on_own(self) -> "Report":
        """Switch to the study's own algorithm and the test part, if it was tuned here and no other is chosen."""
        own = self.lineup.own
        moves = own.tuned and own in self.loaded and not self.options.algorithm and self.part == ALL
        return self.on(algorithm=own.name) if moves else self

    @property
    def other(self) -> System:
        """The algorithm to compare `system` with. By default ConText, the fullest published one, if it is shown."""
        ranked = sorted(self.shown(self.systems), key=lambda each: each.name != "context")
        default = next(each for each in [*ranked, *self.systems] if each != self.system)
        return self.known.get(self.options.other, default)

    @property
    def part(self) -> str:
        tuned = any(self.known[name].tuned for name in (self.options.algorithm, self.options.other) if name)
        return Split.TEST.value if tuned else self.options.part or self.default_part

    @property
    def default_part(self) -> str:
        """All the gold, unless the development part's is harder than the notes as a whole."""
        return Split.TEST.value if self.record.hard_first == HardFirst.UNFINISHED else ALL

    @property
    def systems(self) -> list[System]:
        """The algorithms that may be scored on this part."""
        return [system for system in self.loaded if self.part == Split.TEST or not system.tuned]

    def shown(self, systems: Iterable[System]) -> list[System]:
        """The systems that the lead shows or this reader asks for, the study's own first."""
        asked = self.options.algorithm, self.options.other
        return self.lineup.ordered(each for each in systems if self.lineup.shows(each) or each.name in asked)

    @property
    def scorings(self) -> list[bool]:
        """The kinds of score that the shown algorithms have: True for end to end, False for on the gold's spans."""
        return list(dict.fromkeys(map(self.gold.end_to_end, self.shown(self.systems))))

    def systems_scored(self, *, end_to_end: bool) -> list[System]:
        """The shown algorithms that have one kind of score, since the two kinds never share a table."""
        return [system for system in self.shown(self.systems) if self.gold.end_to_end(system) == end_to_end]

    @property
    def scorers(self) -> list[System]:
        """The `systems`, and the imported runs that only answer questions."""
        return [*self.systems, *(each for each in self.known.values() if each.answers and each not in self.systems)]

    @property
    def level(self) -> Level:
        """By default, what the study was designed to count."""
        if self.options.level:
            return Level(self.options.level)
        if self.record.sampling.get("by") == StratifyBy.CONCEPT:
            return Level(self.record.sampled_unit)
        return Level.MENTION if self.record.design["attributes"] else Level.NOTE

    @property
    def by_target(self) -> bool:
        """Whether the scores are for concepts and answers, in place of the mentions' labels."""
        return self.level != Level.MENTION or bool(self.options.concept)

    @property
    def offers_levels(self) -> bool:
        """Whether to show the Level menu. A study that only labels mentions has no use for it."""
        record, systems = self.record, self.known.values()
        designed = record.schema.questions or record.sampled_unit != SampleUnit.ITEM
        return bool(designed or self.by_target or any(s.vocabulary or (s.imported and record.grouped) for s in systems))

    @property
    def targets(self) -> list[Target]:
        """The concepts and answers that this reader may see. The concept that made the strata comes first."""
        names, codes = self.record.concepts, []
        if self.record.design["attributes"]:  # otherwise raters only answered questions
            codes = [self.record.sampling.get("concept"), *names, *self.unlisted_concepts]
        return [*(Target(code, names.get(code, code)) for code in dict.fromkeys(codes) if code), *self.levels.answers]

    @property
    def unlisted_concepts(self) -> list[str]:
        """Concepts that were mentioned but are not on the study's list. A rare one could identify a note."""
        if not (self.naming and self.by_target):
            return []
        listed = self.record.concepts
        return [code for code in self._codes(self.levels_of(ALL), tuple(self.loaded)) if code not in listed]

    @property
    def target(self) -> Target:
        """The chosen concept or answer. A concept may be given by its code or its name."""
        targets = self.targets
        known = {each.name: each for each in targets} | {each.key: each for each in targets}
        if self.options.concept not in known:
            some = ", ".join(each.key for each in targets[:20]) or "none yet"
            raise InputError(f"There is no concept or answer “{self.options.concept}” here. Choose from: {some}.")
        return known[self.options.concept]

    @property
    def levels(self) -> Levels:
        return self.levels_of(self.part)

    def levels_of(self, part: str) -> Levels:
        return self._levels(self.gold_of(part))

    @property
    def ratings(self) -> Ratings:
        return self._ratings()

    @property
    def gold(self) -> Gold:
        return self.gold_of(self.part)

    def gold_of(self, part: str) -> Gold:
        return self._gold(part, self.options.scoring == GOLD_SPANS)

    def gold_facet(self, by: str) -> Facet:
        """The group of each row of the chosen algorithm's scores."""
        return self.grouping.facet(self.gold.rows(self.system), by, self.gold.arms)

    def rated_facet(self, by: str) -> Facet:
        return self.grouping.facet(self.ratings.mentions, by, self.ratings.arms)
