"""Looking for cues that would fix a rule set's errors on the development part."""

from typing import Any

from django.shortcuts import get_object_or_404

from annotator.common.garbage import fewer_collections
from annotator.common.progress import Progress
from annotator.common.wording import counted
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.studies.access import Access
from annotator.workbench.editing import parse_rules
from annotator.workbench.sampling import GROUP, SAMPLE, read_part
from annotator.workbench.starting import start_once
from assertion.learning import propose_cues

JOB = "propose-cues"


def start_proposing(access: Access, source: str) -> Job:
    parse_rules(source)  # a fault in the rules is refused before any job, with its line
    return start_once(access, "Proposing cues", propose, source=source)


def proposals_job(access: Access, key: int | None) -> Job | None:
    return get_object_or_404(access.study.jobs, pk=key, user=access.user, name=JOB) if key else None


@job_named(JOB)
@fewer_collections()
def propose(access: Access, progress: Progress, source: str) -> dict[str, Any]:
    """The greatest net gain comes first."""
    proposals = propose_cues(
        read_part(access, most=SAMPLE).documents(), parse_rules(source), group_by=GROUP, progress=progress
    )
    return {
        "message": f"Found {counted(len(proposals), 'cue')} to propose.",
        "proposals": [{**each._asdict(), "gain": each.gain} for each in proposals],
    }
