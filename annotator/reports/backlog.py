"""When there is more to work out than a request should wait for."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotator.adjudication.models import Release
from annotator.common.progress import Progress
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.studies.access import Access
from annotator.studies.models import Study

TITLE = "Bringing the figures up to date"


class Backlog(Exception):
    """The figures for this release, or for the live study, need a job first."""

    def __init__(self, release: Release | None) -> None:
        self.release = release


def start_catching_up(study: Study, backlog: Backlog, options: Mapping[str, Any]) -> Job:
    """Everyone who asks shares one job. It belongs to nobody, since viewers watch it too and it quotes no note."""
    algorithms = sorted(set(map(str, study.algorithms.defer("content"))).intersection(options.values()))
    arguments: dict[str, Any] = {"release": backlog.release and backlog.release.pk, "algorithms": algorithms}
    with transaction.atomic():
        for job in study.jobs.filter(title=TITLE, user=None, state__in=ACTIVE):
            if job.arguments == arguments:
                return job
        study.jobs.filter(title=TITLE, user=None, state=Job.State.FAILED).delete()
        return start_job(Access(study), TITLE, catch_up_job, cancellable=False, **arguments)


@job_named("update-reports")
def catch_up_job(access: Access, progress: Progress, release: int | None, algorithms: list[str]) -> None:
    """For every page at once. `algorithms` names any earlier versions that are wanted as well."""
    from annotator.reports.derived.ledger import catch_up
    from annotator.reports.report import EVERYTHING, kinds_for
    from annotator.reports.systems import systems_of

    study = access.study
    frozen = study.releases.filter(pk=release or 0).first()
    systems = [system for system in systems_of(study).values() if system.listed or system.name in algorithms]
    kinds = kinds_for(study, EVERYTHING, systems)
    catch_up(study, frozen, [kind for kind in kinds if not (frozen and kind.live)], progress)
