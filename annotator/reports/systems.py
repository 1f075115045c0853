"""Whatever can be scored against a study's gold."""

from typing import NamedTuple

from django.db.models import Count, Max

from annotator.corpus.engines import labeler
from annotator.corpus.models import Algorithm, Run
from annotator.corpus.runs import runs_of
from annotator.studies.models import Study
from assertion import ALGORITHMS


class System(NamedTuple):
    """A built-in algorithm, a rule set or model that was made in the study, or another system's imported run."""

    name: str
    source: str | Algorithm | Run
    fingerprint: str
    listed: bool = True  # earlier versions of a rule set or model are scored only when asked for

    @property
    def imported(self) -> bool:
        return isinstance(self.source, Run)

    @property
    def tuned(self) -> bool:
        """It has seen the development part, so only the test part can judge it."""
        return isinstance(self.source, Algorithm)


def systems_of(study: Study) -> dict[str, System]:
    """By name."""
    systems = {name: System(name, name, labeler(name).fingerprint) for name in ALGORITHMS}
    own = list(study.algorithms.defer("content", "details").order_by("name", "version"))
    latest = {algorithm.name: algorithm for algorithm in own}
    suggesting = suggesting_run(study) if own else None
    for algorithm in own:
        listed = latest[algorithm.name] == algorithm or bool(suggesting and suggesting.algorithm == algorithm)
        systems[str(algorithm)] = System(str(algorithm), algorithm, algorithm.fingerprint, listed)
    # Importing again replaces a run's outputs with new rows, so their number and last key tell its versions apart.
    imported = study.runs.filter(imported=True).annotate(size=Count("outputs"), last=Max("outputs__pk"))
    for run in imported.order_by("name"):
        name = f"{run.name} (imported)" if run.name in systems else run.name
        systems[name] = System(name, run, f"{run.pk} {run.size} {run.last}")
    return systems


def suggesting_run(study: Study) -> Run | None:
    """The pre-annotator as it is stored. Unlike `preannotator`, this never starts a run."""
    return runs_of(study).filter(suggests=True).first()
