"""Making a release: freezing its evidence, and then storing the main views of its report."""

from django.urls import reverse

from annotator.adjudication.freezing import check_release, freeze
from annotator.adjudication.models import Release
from annotator.common.garbage import fewer_collections
from annotator.common.progress import Progress, no_progress
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.jobs.running import start_job
from annotator.reports.keeping import page_of, report_json
from annotator.reports.reporting import Options, Report
from annotator.reports.tabs import TABS
from annotator.reports.writing import EVERYTHING, text_report, whole_report, write_up
from annotator.studies.access import RIGHTS, Access, Right


def start_freezing(access: Access, name: str) -> Job:
    check_release(access, name)
    return start_job(access, f"Freezing release {name}", freeze_job, name=name)


@job_named("freeze")
def freeze_job(access: Access, progress: Progress, name: str) -> dict[str, str]:
    # The release is there already if an earlier try was killed after making it.
    release = access.study.releases.filter(name=name).first() or freeze(access, name, progress)
    store_report(release, progress)
    return {
        "message": f"Froze {release.mention_count:,} mentions in {release.item_count:,} items.",
        "url": reverse("releases", args=[access.study.slug]),
    }


@fewer_collections()
def store_report(release: Release, progress: Progress = no_progress) -> None:
    """Every tab as it first opens, the two documents and the JSON, for each role that may read reports."""
    roles = [role for role, rights in RIGHTS.items() if Right.REPORT in rights]
    first = Report(Access(release.study), Options(release=release.name), progress)
    for done, role in enumerate(roles):
        progress(done, len(roles))
        access = Access(release.study, role=role)
        for tab in TABS.values():
            page_of(tab, tab.opened(first.read_by(access, quoting=tab.quotes)))
        for document in report_json, whole_report, write_up:
            document(first.read_by(access, quoting=False))
    for page in *TABS, EVERYTHING:  # `pertinent report` names every concept, but quotes no terms
        text_report(first.read_by(Access(release.study), quoting=False), page)
