"""Training a model on the development part."""

from typing import Any

from annotator.common.progress import Progress
from annotator.corpus.models import Algorithm
from annotator.jobs.models import Job
from annotator.jobs.names import job_named
from annotator.studies.access import Access
from annotator.workbench.sampling import GROUP, SAMPLE, explaining_lack, read_part
from annotator.workbench.starting import start_once
from annotator.workbench.versioning import checked_name, rules_named, save_model
from assertion import learning
from assertion.learning.neural import NEURAL


def start_training(access: Access, name: str, base: str) -> Job:
    """`base` names `neural`, or the rules to build on. Too little gold is refused here, before any job."""
    name, built_on = checked_name(access, name, Algorithm.Kind.MODEL), _built_on(access, base)
    with explaining_lack(access):
        learning.check_training(read_part(access, most=SAMPLE).documents(), group_by=GROUP, **built_on)
    return start_once(access, f"Training “{name}”", train, name=name, base=base)


def _built_on(access: Access, base: str) -> dict[str, Any]:
    return {"algorithm": NEURAL} if base == NEURAL else {"rules": rules_named(access, base)}


@job_named("train-model")
def train(access: Access, progress: Progress, name: str, base: str) -> dict[str, Any]:
    documents, built_on = read_part(access).documents(), _built_on(access, base)
    model = learning.train(documents, group_by=GROUP, progress=progress, seed=access.study.seed, **built_on)
    saved = save_model(access, name, model, base)
    return {"message": f"Trained {saved} on {model.report['mentions']:,} mentions.", "algorithm": saved.pk}
