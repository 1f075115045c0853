"""The 2012 paper's experiment on a study's gold."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from annotator.audit.recording import audit
from annotator.common.errors import Conflict
from annotator.common.progress import Progress
from annotator.corpus.models import Split
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.reports.exhibits import files
from annotator.studies.access import Access, Right
from annotator.workbench.models import Experiment
from annotator.workbench.sampling import GROUP, SAMPLE, explaining_lack, read_part, withheld_gold
from annotator.workbench.starting import start_once
from assertion import learning
from assertion.papers.grounding.tables import all_exhibits


def experiments_of(access: Access) -> QuerySet[Experiment]:
    """Newest first. Someone with gold withheld gets only their own, since others' runs used that gold."""
    found = access.require(Right.MANAGE).study.experiments.select_related("author").order_by("-pk")
    return found.filter(author=access.user) if withheld_gold(access) else found


def start_experiment(access: Access) -> Job:
    """Too little gold is refused here, before any job."""
    with explaining_lack(access):
        learning.check_experiment(read_part(access, most=SAMPLE).documents(), group_by=GROUP)
    return start_once(access, "Comparing classifiers with rules", run)


@job_named("run-experiment")
def run(access: Access, progress: Progress) -> dict[str, Any]:
    development, test = (read_part(access, split, SAMPLE) for split in (Split.DEVELOPMENT, Split.TEST))
    result = learning.run_experiment(
        development.documents(),
        test_documents=test.documents(),
        group_by=GROUP,
        progress=progress,
        seed=access.study.seed,
    )
    # The same gold gives the same result, so a job that runs twice stores one.
    stored = experiments_of(access).first()
    if not stored or (stored.author, stored.result) != (access.user, result):
        stored = access.study.experiments.create(
            author=access.user, mentions=development.size, sampled=development.sampled or test.sampled, result=result
        )
    return {"message": f"Ran on {development.size:,} mentions.", "experiment": stored.pk}


@contextmanager
def showing_result() -> Iterator[None]:
    """Turn a failure to display a stored result into a message. Results imported from archives are unchecked."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Conflict("This experiment's stored result is damaged. Run the experiment again.") from error


def exhibit_file(access: Access, experiment: int, key: str, suffix: str) -> HttpResponse:
    result = get_object_or_404(experiments_of(access), pk=experiment).result
    with showing_result():
        if not (exhibit := next((each for each in all_exhibits(result) if each.key == key), None)):
            raise Http404("The experiment has no such table or chart.")
        response = files.download(exhibit, suffix, f"{access.study.slug} experiment {experiment}")
    audit(access, "exported figures", f"{key}.{suffix} of experiment {experiment}")
    return response
