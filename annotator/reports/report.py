"""One reader's report on a study, at one moment."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from annotator.adjudication.models import Release
from annotator.common.progress import Progress
from annotator.corpus.models import Split
from annotator.reports.derived import kinds, ledger
from annotator.reports.gold import Gold
from annotator.reports.layers import Items
from annotator.reports.options import ALL, Options
from annotator.reports.ratings import Ratings
from annotator.reports.systems import System, suggesting_run, systems_of
from annotator.reports.tabs import Need
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion import ATTRIBUTES, DEFAULT_ALGORITHM, InputError
from assertion.schema import STANDARD
from assertion.scoring import agreement_json, evaluation_json

EVERYTHING = frozenset(Need)


def finders(systems: Iterable[System]) -> list[System]:
    """The built-in algorithms all find their mentions alike, so one stands for them."""
    return [system for system in systems if not isinstance(system.source, str) or system.name == DEFAULT_ALGORITHM]


def kinds_for(study: Study, needs: Collection[Need], systems: Sequence[System]) -> list[kinds.Kind]:
    wanted = [kinds.DOCUMENTS, kinds.ITEMS]
    if Need.GOLD in needs:
        run = suggesting_run(study) if Need.SPANS in needs else None
        finding = [system for system in finders(systems) if system.imported or Need.SPANS in needs]
        wanted += [kinds.GOLD, *map(kinds.answers_of, systems)]
        wanted += [kinds.found_by(system, run.vocabulary if run else None) for system in finding]
    if Need.RATINGS in needs:
        wanted += [kinds.TASKS, kinds.JUDGMENTS]
    if Need.METADATA in needs:
        wanted.append(kinds.METADATA)
    return wanted


class Report:
    """Raises Backlog if there is much to work out first, unless there is a `wait` to tell of its progress.

    `quoting` lets terms and metadata from the notes appear. It is never granted to someone who can't read them.
    """

    def __init__(
        self,
        access: Access,
        options: Options,
        needs: Collection[Need] = EVERYTHING,
        *,
        wait: Progress | None = None,
        quoting: bool = True,
    ) -> None:
        self.access, self.study, self.options, self.needs = access.require(Right.REPORT), access.study, options, needs
        self.quoting = quoting and access.can[Right.READ]
        self.release = self._release(options.release) if Need.GOLD in needs else None
        self.known = systems_of(self.study)
        named = [name for name in (options.algorithm, options.other) if name]
        if unknown := [name for name in named if name not in self.known]:
            raise InputError(f"There is no algorithm named {unknown[0]!r}. Choose from: {', '.join(self.known)}.")
        if options.attribute and options.attribute not in self.study.attributes:
            raise InputError(f"This study doesn't ask for {options.attribute}.")
        self.loaded = [system for system in self.known.values() if system.listed or system.name in named]
        run = suggesting_run(self.study)
        self.preannotator = self.known.get(run.name if run else "") or self.known[DEFAULT_ALGORITHM]

        def read(release: Release | None, needs: Collection[Need]) -> Items:
            tables = ledger.read(self.study, release, kinds_for(self.study, needs, self.loaded), wait)
            return Items(access, tables, quoting=self.quoting)

        # Raters' work is not frozen with the gold, so agreement is always that of today.
        self.items = read(self.release, {*needs} - {Need.RATINGS} if self.release else needs)
        if Need.RATINGS in needs:
            self.ratings = Ratings(read(None, {*needs} - {Need.GOLD}) if self.release else self.items)
        self._golds: dict[str, Gold] = {}

    def _release(self, name: str) -> Release | None:
        if not name:
            return None
        if release := self.study.releases.filter(name=name).first():
            return release
        known = ", ".join(self.study.releases.values_list("name", flat=True)) or "none yet"
        raise InputError(f"There is no release named {name!r}. This study's releases: {known}.")

    def on(self, **options: str) -> "Report":
        """The same data, with other options. Any algorithm that they name must be among those `loaded`."""
        other = copy(self)
        other.options = replace(self.options, **options)
        return other

    @property
    def attribute(self) -> str:
        return self.options.attribute or next(name for name in ATTRIBUTES if name in self.study.attributes)

    @property
    def values(self) -> tuple[str, ...]:
        return ATTRIBUTES[self.attribute]

    @property
    def label(self) -> int | None:
        """The chosen label's code. One that is left over from another attribute is ignored."""
        return self.values.index(self.options.label) if self.options.label in self.values else None

    @property
    def system(self) -> System:
        """The chosen algorithm, or else the pre-annotator if it may be scored on this part."""
        default = self.preannotator if self.preannotator in self.systems else self.known[DEFAULT_ALGORITHM]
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

    @property
    def gold(self) -> Gold:
        return self.gold_of(self.part)

    @property
    def unsettled(self) -> int:
        """How many items have no gold for want of a decision."""
        if self.release:
            return self.release.unsettled_count
        return int((self.items["unsettled"] & self.gold.in_part & ~self.items.hidden).sum())

    def gold_of(self, part: str) -> Gold:
        if part not in self._golds:
            self._golds[part] = Gold(self.items, part)
        return self._golds[part]

    def to_json(self) -> dict[str, Any]:
        """What `python -m assertion agree` and `score` give. A study's own algorithms add a table of the test part."""

        def evaluation(report: Report) -> dict[str, Any]:
            gold = report.gold
            return {
                system.name: evaluation_json(STANDARD, {a: gold.scores(system, a)[ALL] for a in gold.attributes})
                for system in report.systems
            }

        agreements = {name: self.ratings.agreement(name) for name in self.ratings.attributes}
        data = {"agreement": agreement_json(agreements), "evaluation": evaluation(self)}
        if self.systems != self.loaded:
            data["evaluation_on_test_part"] = evaluation(self.on(part=Split.TEST.value))
        return data
