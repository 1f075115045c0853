"""Try it: the built-in algorithms side by side on a pasted text."""

from annotator.accounts.models import User
from annotator.corpus import labelling
from annotator.corpus.engines import labeler
from annotator.jobs.models import Job
from annotator.jobs.names import name_of_job
from annotator.jobs.watching import jobs_of
from assertion import DEFAULT_ALGORITHM, Mention

SLOW = "neural"
DESCRIPTIONS = {
    "pertinent": "our own rules, and the default",
    "neural": "our rules and a small language model; slower, with fewer mistakes",
    "context": "ConText, as the 2012 paper uses it",
    "negex": "NegEx, as published in 2001; status only",
    "baseline": "the 2001 paper's baseline; status only",
}


def ask_slow(user: User, text: str) -> Job:
    return labelling.start_labelling(user, labelling.LabelerChoice(SLOW), [(text, None)])


def find_slow_job(user: User, key: int | None) -> Job | None:
    return jobs_of(user).filter(pk=key or 0, name=name_of_job(labelling.labelling_job)).first()


def compare_algorithms(user: User, text: str, job: Job | None) -> dict[str, list[Mention]]:
    """Each one's labels on the same mentions, ours first. The slow one joins them once its `job` is done."""
    labelling.check_texts(user, labeler(), [(text, None)])
    results = {DEFAULT_ALGORITHM: labeler().label(text)}
    spans = [mention.span for mention in results[DEFAULT_ALGORITHM]]
    if job and job.state == Job.State.DONE:
        for mentions in labelling.labelled(user, job.arguments["token"]):
            if [mention.span for mention in mentions] == spans:  # or the job was for another text
                results[SLOW] = mentions
    return results | {name: labeler(name).label(text, spans) for name in DESCRIPTIONS if name not in (*results, SLOW)}
