"""Which algorithms a study's reports show, and which one leads them. No figure depends on it."""

from collections.abc import Collection, Iterable

from django.db import transaction

from annotator.adjudication.evidence import StudyRecord
from annotator.adjudication.freezing import record_of
from annotator.adjudication.gold import find_release
from annotator.adjudication.models import Release
from annotator.adjudication.systems import System, SystemKind
from annotator.audit.recording import audit
from annotator.common.progress import no_progress
from annotator.reports.models import AlgorithmChoice
from annotator.studies.access import Access, Right
from annotator.studies.models import Study
from assertion import DEFAULT_ALGORITHM, InputError

Place = AlgorithmChoice.Place


def family(system: System) -> str:
    """A system's name without its version, so that the lead's choice holds for later versions too."""
    return system.name.rpartition(" v")[0] if system.kind in (SystemKind.RULES, SystemKind.MODEL) else system.name


class Lineup:
    """Until a lead chooses, all are shown, and the study's own is an imported run or else its pre-annotator."""

    def __init__(self, study: Study, record: StudyRecord, release: Release | None = None) -> None:
        places = release.lineup if release and release.lineup is not None else _places(study)
        # Systems are in order of version, so each name ends up with its latest.
        offered = {family(each): each for each in record.systems.values() if each.kind != SystemKind.SUGGESTED}
        chosen = [offered.get(name) for name, place in places.items() if place == Place.OWN]
        runs = [each for each in offered.values() if each.imported]
        sampled_by = record.sampling.get("run")
        runs.sort(key=lambda each: each.name != sampled_by)
        suggesting = record.systems.get((record.design["preannotator"] or {}).get("name", ""))
        self.own: System = next(filter(None, [*chosen, *runs, suggesting]), offered[DEFAULT_ALGORITHM])
        self.own_name = family(self.own)
        self._hidden = {name for name, place in places.items() if place == Place.HIDDEN} - {self.own_name}
        self.choices = [family(each) for each in self.ordered(offered.values())]

    @property
    def shown(self) -> list[str]:
        return [name for name in self.choices if name not in self._hidden]

    def shows(self, system: System) -> bool:
        return family(system) not in self._hidden

    def ordered(self, systems: Iterable[System]) -> list[System]:
        """The study's own algorithm comes first. The built-in ones come last, from the newest method to the oldest."""
        systems = list(systems)
        built_in = [each for each in reversed(systems) if each.kind == SystemKind.BUILT_IN]
        rest = [each for each in systems if each not in built_in]
        return sorted(rest + built_in, key=lambda each: family(each) != self.own_name)


def _places(study: Study) -> dict[str, str]:
    return dict(study.algorithm_choices.values_list("name", "place"))


def lineup_of(access: Access, release: str = "") -> Lineup:
    found = find_release(access, release) if release else None
    return Lineup(access.study, record_of(found, no_progress) if found else StudyRecord.of(access.study), found)


def choose_algorithms(access: Access, own: str, shown: Collection[str], release: str = "") -> None:
    """For one release, or else for the study as it stands and the releases to come.

    The study's own algorithm is always shown, as is any that is added later.
    """
    study = access.require(Right.MANAGE).study
    choices = lineup_of(access, release).choices
    for name in sorted({own, *shown}.difference(choices)):
        raise InputError(f"There is no algorithm named {name!r}. Choose from: {', '.join(choices)}.")
    places = dict.fromkeys(set(choices).difference(shown), Place.HIDDEN) | {own: Place.OWN}
    with transaction.atomic():
        if release:
            study.releases.filter(name=release).update(lineup=places)
        else:
            study.releases.filter(lineup__isnull=True).update(lineup=_places(study))  # they keep what they have shown
            study.algorithm_choices.all().delete()
            rows = [AlgorithmChoice(study=study, name=name, place=place) for name, place in places.items()]
            AlgorithmChoice.objects.bulk_create(rows, ignore_conflicts=True)
        where = f", for release {release}" * bool(release)
        audit(access, "chose algorithms", ", ".join(dict.fromkeys([own, *shown])) + where)
